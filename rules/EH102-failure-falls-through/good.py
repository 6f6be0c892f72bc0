import contextlib
import logging

log = logging.getLogger(__name__)


def second_attempt(cache, db):
    try:
        return cache.fetch_rows()
    except ConnectionError:
        log.info("the cache is down")
    rows = db.query()
    if not rows:
        return []
    return rows


def fallback_when_empty(primary, mirror):
    rows = []
    with contextlib.suppress(OSError):
        rows = primary.search()
    if not rows:
        rows = mirror.search()
    return rows


def retries_then_raises(api):
    for attempt in range(3):
        try:
            return api.search()
        except TimeoutError:
            if attempt == 2:
                raise
    return []


def raises_after_the_loop(api):
    rows, last = [], None
    for _ in range(3):
        try:
            rows = api.search()
            break
        except TimeoutError as error:
            last = error
    else:
        raise last
    return rows


def remembers_and_raises(api):
    rows, problem = [], None
    try:
        rows = api.search()
    except OSError as error:
        problem = error
    if problem is not None:
        raise RuntimeError("search failed") from problem
    return rows


def says_so(api):
    rows, ok = [], True
    try:
        rows = api.search()
    except OSError:
        ok = False
    return {"rows": rows, "ok": ok}


def side_effect_only(api, audit, term):
    try:
        audit.post(term)
    except OSError:
        pass
    if not term:
        return []
    return api.search(term)


def cleanup_in_a_handler(api):
    try:
        return api.search()
    except OSError:
        try:
            api.session.close()
        except OSError:
            pass
        raise


def yields_the_error(api):
    try:
        yield from api.search()
    except OSError as error:
        yield {"error": str(error)}
