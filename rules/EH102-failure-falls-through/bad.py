import contextlib
import logging
from contextlib import suppress as ignoring

log = logging.getLogger(__name__)


def passes(api):
    rows = []
    try:
        rows = api.search()
    except Exception:  # expect: EH102
        pass
    return rows


def logs(api):
    try:
        return api.search()
    except TimeoutError as error:  # expect: EH102
        log.warning("search failed: %s", error)
    return []


async def assigns(api):
    try:
        rows = await api.search()
    except OSError:  # expect: EH102
        rows = []
    return {"results": [row.title for row in sorted(rows)]}


def sentinel(api):
    try:
        reply = api.search()
    except OSError:  # expect: EH102
        reply = None
    if reply is None:
        return []
    return reply.rows


def loops_over_nothing(api):
    try:
        rows = api.search()
    except OSError:  # expect: EH102
        rows = []
    titles = []
    for row in rows:
        titles.append(row.title)
    return titles


def suppressed(api):
    rows = []
    with contextlib.suppress(OSError):  # expect: EH102
        rows = api.search()
    return rows


def suppressed_by_alias(api):
    with ignoring(Exception):  # expect: EH102
        return api.search()
    return []


def returns_from_finally(connection):
    rows = []
    try:
        rows = connection.execute("SELECT 1").fetchall()
    finally:  # expect: EH102
        connection.close()
        return rows


def generator(api):
    try:
        yield from api.search()
    except OSError:  # expect: EH102
        return


def retries_then_gives_up(api):
    for _ in range(3):
        try:
            return api.search()
        except TimeoutError:  # expect: EH102
            continue
    return []


def except_star(api):
    rows = []
    try:
        rows = api.search()
    except* OSError:  # expect: EH102
        log.warning("search failed")
    return rows


def all_but_404(api):
    try:
        rows = api.search()
    except OSError as error:  # expect: EH102
        if error.status == 404:
            rows = []
        else:
            log.warning("search failed")
            rows = []
    return rows
