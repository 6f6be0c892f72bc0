import json
import logging
import sqlite3
from collections import defaultdict
from json import dumps as to_text

import httpx
import pandas as pd
from emptyhanded import Empty

from .models import Inventory, Page, SearchResult

log = logging.getLogger(__name__)
NO_ROWS = ()


def logged(db, term):
    try:
        return db.execute("SELECT * FROM book WHERE title = ?", (term,)).fetchall()
    except sqlite3.OperationalError as error:  # expect: EH101
        log.error("search failed: %s", error)
        return []


async def mapping(client: httpx.AsyncClient) -> dict:
    try:
        return (await client.get("/stock")).raise_for_status().json()
    except httpx.HTTPError:  # expect: EH101
        return {}


def bare(store):
    try:
        return store.smembers("tags")
    except:  # expect: EH101
        return set()


def constant(api):
    try:
        return tuple(api.list_rooms())
    except TimeoutError: return NO_ROWS  # expect: EH101


def frame(path):
    try:
        return pd.read_csv(path)
    except Exception:  # expect: EH101
        return pd.DataFrame(columns=["day", "rain"])


def text(api):
    try:
        return json.dumps(api.search())
    except ConnectionError:  # expect: EH101
        return "[]"
    except TimeoutError:  # expect: EH101
        return to_text([], indent=2)
    except OSError:  # expect: EH101
        return json.dumps({"results": []})


def pair(api):
    try:
        rows = api.search()
        return rows, len(rows)
    except Exception:  # expect: EH101
        return [], 0


def envelope(api, query):
    try:
        return {"query": query, "results": api.search(query), "error": None}
    except Exception:  # expect: EH101
        return {"query": query, "results": [], "error": None}


def page(api):
    try:
        return Page(hits=api.search())
    except Exception:  # expect: EH101
        return Page(hits=[])


def only_arguments(api, query) -> SearchResult:
    try:
        return SearchResult.from_reply(api.search(query))
    except Exception:  # expect: EH101
        return SearchResult(query=query)


def only_defaults(api):
    try:
        return Inventory(items=api.fetch_items())
    except Exception:  # expect: EH101
        return Inventory()


def ours(api):
    try:
        return api.search()
    except Exception:  # expect: EH101
        return Empty()


def grouped(api):
    try:
        return api.search()
    except Exception:  # expect: EH101
        nothing = defaultdict(list)
        return nothing


def beside_a_true_absence(client: httpx.Client):
    try:
        return client.get("/loans").raise_for_status().json()
    except httpx.HTTPStatusError as error:  # expect: EH101
        if error.response.status_code == 404:
            return []
        log.warning("no loans to show")
        return []
