import logging

log = logging.getLogger(__name__)


def passes(api):
    rows = []
    rows = api.search()
    return rows


def logs(api):
    try:
        return api.search()
    except TimeoutError as error:
        log.warning("search failed: %s", error)
        raise


async def assigns(api):
    rows = await api.search()
    return {"results": [row.title for row in sorted(rows)]}


def sentinel(api):
    reply = api.search()
    if reply is None:
        return []
    return reply.rows


def loops_over_nothing(api):
    rows = api.search()
    titles = []
    for row in rows:
        titles.append(row.title)
    return titles


def suppressed(api):
    rows = []
    rows = api.search()
    return rows


def suppressed_by_alias(api):
    return api.search()


def returns_from_finally(connection):
    rows = []
    try:
        rows = connection.execute("SELECT 1").fetchall()
    finally:
        connection.close()
    return rows


def generator(api):
    yield from api.search()


def retries_then_gives_up(api):
    last_error: Exception | None = None
    for _ in range(3):
        try:
            return api.search()
        except TimeoutError as error:
            last_error = error
            continue
    if last_error is not None:
        raise last_error
    return []


def except_star(api):
    rows = []
    try:
        rows = api.search()
    except* OSError:
        log.warning("search failed")
        raise
    return rows


def all_but_404(api):
    try:
        rows = api.search()
    except OSError as error:
        if error.status == 404:
            rows = []
        else:
            log.warning("search failed")
            raise
    return rows
