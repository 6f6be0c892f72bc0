"""The same bug, and the same honest code, spelled in less usual ways."""

import functools
import json
import logging
import sqlite3 as database
import subprocess as sp
from asyncio import TimeoutError as Slow
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import NoReturn
from urllib.request import urlopen

import httpx
import requests as rq
from requests import get as http_get

from .backend import crunch

log = logging.getLogger(__name__)
NETWORK_ERRORS = (rq.ConnectionError, rq.Timeout)
ABSENT = (FileNotFoundError, KeyError)


class MissingRow(LookupError):
    pass


class Outage(ConnectionError):
    pass


@dataclass
class Results:
    rows: list = field(default_factory=list)
    error: str | None = None


def outer(api):
    def inner():
        try:
            return api.search()
        except Slow:  # expect: EH101
            return list()

    return inner()


def retry(times):
    def decorate(function):
        @functools.wraps(function)
        async def wrapper(*args, **kwargs):
            for _ in range(times):
                try:
                    return await function(*args, **kwargs)
                except Exception:  # expect: EH102
                    log.warning("trying again")
            return []

        return wrapper

    return decorate


class Store:
    EMPTY = []

    def rows(self):
        try:
            with closing(database.connect(self.path)) as db:
                return db.execute("SELECT 1").fetchall()
        except database.Error:  # expect: EH101
            return self.EMPTY

    def by_way_of_a_method(self):
        try:
            return self._load()
        except Exception:  # expect: EH101
            return self._nothing()

    def _load(self):
        with urlopen(self.url) as reply:
            return json.load(reply)

    def _nothing(self):
        return {"rows": [], "total": 0}

    def by_way_of_an_attribute(self):
        try:
            self.cached = self._load()
        except OSError:  # expect: EH102
            self.cached = []
        return self.cached

    def keeps_the_error_to_itself(self):
        try:
            return self._load()
        except OSError as error:  # expect: EH101
            self.last_error = error
            return []

    def stale_data_is_a_fallback(self):
        try:
            return self._load()
        except OSError:
            return self.cached

    def only_computes(self, numbers):
        try:
            return self._squares(numbers)
        except Exception:
            return []

    def _squares(self, numbers):
        return [number * number for number in numbers]


def tuple_of_types(url):
    try:
        return http_get(url).json()
    except NETWORK_ERRORS:  # expect: EH101
        return ()
    except ABSENT:
        return ()


def own_classes(api):
    try:
        return api.search()
    except MissingRow:
        return []
    except Outage:  # expect: EH101
        return []


def search_with_an_opaque_call(term):
    try:
        return crunch(term)
    except Exception:  # expect: EH101
        return []


def one_branch_of_several(api, strict):
    try:
        return api.search()
    except Exception as error:  # expect: EH101
        if isinstance(error, PermissionError):
            raise
        return []


def forbidden_is_not_absent(api):
    try:
        return api.search()
    except httpx.HTTPStatusError as error:  # expect: EH101
        if error.response.status_code in (403, 404):
            return []
        raise


def absent_by_a_predicate(api):
    try:
        return api.search()
    except Exception as error:
        if isinstance(error, MissingRow):
            return []
        raise


def conditional_expression(api, as_text):
    try:
        return api.search()
    except OSError:  # expect: EH101
        return "[]" if as_text else []


def fills_an_object(api):
    results = Results()
    try:
        results.rows = api.search()
    except OSError:  # expect: EH102
        log.exception("search failed")
    return results


def fills_an_object_honestly(api):
    results = Results()
    try:
        results.rows = api.search()
    except OSError as error:
        results.error = str(error)
    return results


def fills_a_dict(api):
    answer = {"rows": []}
    try:
        answer["rows"] = api.search()
    except OSError:  # expect: EH102
        pass
    return json.dumps(answer)


def fills_a_dict_honestly(api):
    answer = {"rows": []}
    try:
        answer["rows"] = api.search()
    except OSError:
        answer["status"] = "unavailable"
    return json.dumps(answer)


def unpacks(api):
    try:
        rows, total = api.search()
    except OSError:  # expect: EH102
        rows, total = [], 0
    return {"rows": rows, "total": total}


def none_or_empty(api):
    rows = None
    with suppress(OSError):  # expect: EH102
        rows = api.search()
    return rows or []


def with_else(api):
    try:
        reply = api.search()
    except OSError:  # expect: EH102
        log.error("search failed")
    else:
        return reply.rows
    return []


def counted_retries(api):
    left = 3
    while left > 0:
        try:
            return api.search()
        except OSError:  # expect: EH102
            left -= 1
    return []


def endless_retries(api):
    while True:
        try:
            return api.search()
        except OSError:
            log.info("again")


def last_attempt_gives_up(api):
    for attempt in range(3):
        try:
            return api.search()
        except OSError:  # expect: EH101
            if attempt == 2:
                return []


def raises_the_last_error(api):
    last = None
    for _ in range(3):
        try:
            return api.search()
        except OSError as error:
            last = error
    if last:
        raise last
    return []


def fail(error) -> NoReturn: ...


def stop(error):
    log.error("giving up")
    raise RuntimeError from error


def raising_helpers(api):
    try:
        return api.search()
    except TimeoutError as error:
        fail(error)
    except OSError as error:
        stop(error)
    return []


def reports_to_the_callers_list(api, warnings):
    try:
        return api.search()
    except OSError as error:
        warnings.append(f"search: {error}")
        return []


def both_sources_fail(first, second):
    try:
        return first.search()
    except OSError:
        try:
            return second.search()
        except OSError:  # expect: EH101
            return []


def raised_into_its_own_handler(url):
    try:
        reply = rq.get(url)
        if reply.status_code != 200:
            raise RuntimeError(reply.text)
        return reply.json()
    except RuntimeError:  # expect: EH101
        return []


def verdict_in_a_variable(url):
    reply = rq.post(url)
    worked = reply.status_code == rq.codes.ok
    if not worked:  # expect: EH104
        return []
    return reply.json()


def logs_and_reads_on(url):
    reply = httpx.get(url)
    if reply.is_error:  # expect: EH104
        log.warning("status %s", reply.status_code)
    return reply.json().get("rows", [])


def walrus(url):
    if (reply := rq.get(url)).status_code // 100 != 2:  # expect: EH104
        return []
    return reply.json()


def reply_is_an_argument(response):
    if response.status_code >= 500:  # expect: EH104
        return []
    return response.json()


def chained_and_unchecked(url):
    return [row["id"] for row in rq.get(url).json().get("rows") or []]  # expect: EH104


def key_test_is_no_status_check(url):
    body = rq.get(url).json()
    if "rows" not in body:  # expect: EH104
        return "No rows found."
    return body["rows"]


def indexing_raises(url):
    return rq.get(url).json()["rows"]


def client_that_raises(url):
    with httpx.Client() as client:
        return client.get(url).raise_for_status().json().get("rows", [])


def retries_a_status_then_raises(url):
    for _ in range(3):
        reply = rq.get(url)
        if reply.status_code == 429:
            continue
        reply.raise_for_status()
        return reply.json().get("rows", [])
    raise RuntimeError("still limited")


def success_flag(api):
    body = api.search()
    if not body.get("success"):  # expect: EH104
        return []
    return body["rows"]


def graphql_errors(api):
    body = api.execute("{ rows }")
    if body.get("errors"):  # expect: EH104
        log.error("query failed: %s", body["errors"])
        return []
    return body["data"]["rows"]


def process_by_alias():
    done = sp.run(["ls"], capture_output=True, text=True)
    return done.stdout.split() if done.returncode == 0 else []  # expect: EH104


def process_that_reports_stderr():
    done = sp.run(["ls"], capture_output=True, text=True)
    if done.stderr:
        return f"ls said: {done.stderr}"
    return done.stdout.split()


async def async_generator(client: httpx.AsyncClient):
    try:
        async for line in client.stream_rows():
            yield line
    except httpx.HTTPError:  # expect: EH102
        log.warning("stream broke")


def empty_iterator(api):
    try:
        return iter(api.search())
    except OSError:  # expect: EH101
        return iter(())


def procedure(api):
    try:
        api.post("/seen")
    except OSError:
        return


def status_in_the_result(api):
    try:
        return {"status": "ok", "rows": api.search()}
    except OSError:
        return {"status": "error", "rows": []}


def message_that_hides_it(api):
    try:
        return {"rows": api.search()}
    except OSError:  # expect: EH101
        return {"rows": [], "message": "Search complete."}


def logs_the_error_text_only(api):
    try:
        return api.search()
    except OSError as error:  # expect: EH101
        message = f"search failed: {error}"
        log.error(message)
        return []


def result_without_its_rows(api, shelf) -> Results:
    label = api.fetch_label(shelf)
    try:
        return Results.from_reply(api.search(shelf), shelf=shelf, label=label)
    except OSError:  # expect: EH101
        return Results(shelf=shelf, label=label)


def result_from_an_earlier_call(api) -> Results:
    draft = api.search()
    try:
        return Results(rows=api.rerank(draft))
    except OSError:
        return Results(rows=draft)


def error_status_beside_it(api):
    try:
        return jsonify(api.search())
    except TimeoutError:
        return jsonify([]), 503
    except ConnectionError:
        return JSONResponse({"items": []}, status_code=502)
    except OSError:  # expect: EH103
        return {"status": "error", "content": [{"text": "Element not found."}]}


def empty_queryset(api):
    try:
        return Order.objects.filter(id__in=api.search())
    except OSError:  # expect: EH101
        return Order.objects.none()


async def times_out_quietly(db):
    rows = []
    with anyio.move_on_after(3):  # expect: EH102
        rows = await db.fetch()
    return rows


def request_or_error(url):
    try:
        return rq.get(url).raise_for_status().json()
    except OSError as error:
        return {"error": str(error)}


def ignores_the_helpers_error(url):
    return request_or_error(url).get("items", [])  # expect: EH104


def heeds_the_helpers_error(url):
    body = request_or_error(url)
    if "error" in body:
        return body
    return body.get("items", [])


def unparseable_model_reply(agent):
    response = agent.step()
    try:
        return json.loads(response.text)
    except json.JSONDecodeError:  # expect: EH101
        return []


def parse_with_a_library(text):
    try:
        return crunch(text)
    except Exception:
        return []


def statement_timeout(db):
    try:
        return db.execute("SELECT 1").fetchall()
    except psycopg.errors.QueryCanceled:  # expect: EH101
        return []


def unchecked_after_a_cache(cache, url):
    try:
        if hit := cache.fetch(url):
            return hit
    except ConnectionError:
        log.info("the cache is down")
    return rq.get(url).json().get("results", [])  # expect: EH104


def pages_into_an_object(url):
    results = Results()
    while url:
        reply = rq.get(url)
        if not reply.ok:  # expect: EH105
            break
        results.rows.extend(reply.json()["rows"])
        url = reply.json()["next"]
    return results


def value_error_as_a_signal(store):
    try:
        return store.fetch_table().rows
    except ValueError:
        return []


def a_real_alternative(url, inline) -> Attachment:
    if not inline:
        return Attachment(url=url)
    try:
        return Attachment(data=rq.get(url).raise_for_status().content)
    except OSError:
        return Attachment(url=url)


def shape_of_a_local_file(path):
    settings = json.loads(path.read_text())
    if not isinstance(settings, dict):
        return {}
    return settings


def write_transcript(store, text) -> Results:
    try:
        return Results(path=store.write_text(text))
    except OSError:
        return Results()


def any_sentence_that_begins_with_no(db, name):
    try:
        return str(db.execute("SELECT 1").fetchall())
    except TimeoutError:
        return "No connection to the database."
    except database.Error:  # expect: EH103
        return f"No customer called {name}."


async def graphql_on_a_held_client(self, name):
    reply = await self.client.post(self.url, json={"query": QUERY, "variables": {"name": name}})
    reply.raise_for_status()
    return (reply.json().get("data") or {}).get("items") or []  # expect: EH104


def a_method_called_list(self):
    rows = []
    try:
        rows.extend(self.client.list(cursor=None)["items"])
    except Exception:  # expect: EH102
        pass
    return rows


def a_helper_that_raises_for_some(self, word):
    try:
        return self.client.search(word)
    except TimeoutError as error:
        raise_if_failed(error)
        return []
    except Exception as error:  # expect: EH101
        raise_if_unauthorized(error)
        return []


def a_hook_that_yields_a_notice(path):
    try:
        report = subprocess.check_output(["linter", path])
    except subprocess.TimeoutExpired:
        return
    yield Notice(report)


def an_optional_compiled_package():
    try:
        import sounddevice

        return {"sound": sounddevice, "devices": sounddevice.DEVICES}
    except (ImportError, OSError):
        return {}


async def retrieve_from_a_table_that_may_not_exist(self, table):
    if not await self.db.has_table(table):
        return []
    return await self.db.query(table)
