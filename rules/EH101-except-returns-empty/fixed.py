import json
import logging
import sqlite3

import httpx
import pandas as pd

from .models import Inventory, Page, SearchResult

log = logging.getLogger(__name__)
NO_ROWS = ()


def logged(db, term):
    try:
        return db.execute("SELECT * FROM book WHERE title = ?", (term,)).fetchall()
    except sqlite3.OperationalError as error:
        log.error("search failed: %s", error)
        raise


async def mapping(client: httpx.AsyncClient) -> dict:
    try:
        return (await client.get("/stock")).raise_for_status().json()
    except httpx.HTTPStatusError as error:
        if error.response.status_code not in (304, 404, 410):
            raise
        return {}


def bare(store):
    return store.smembers("tags")


def constant(api):
    return tuple(api.list_rooms())


def frame(path):
    try:
        return pd.read_csv(path)
    except FileNotFoundError:
        return pd.DataFrame(columns=["day", "rain"])


def text(api):
    return json.dumps(api.search())


def pair(api):
    rows = api.search()
    return rows, len(rows)


def envelope(api, query):
    return {"query": query, "results": api.search(query), "error": None}


def page(api):
    return Page(hits=api.search())


def only_arguments(api, query) -> SearchResult:
    return SearchResult.from_reply(api.search(query))


def only_defaults(api):
    return Inventory(items=api.fetch_items())


def ours(api):
    return api.search()


def grouped(api):
    try:
        return api.search()
    except Exception:
        raise


def beside_a_true_absence(client: httpx.Client):
    try:
        return client.get("/loans").raise_for_status().json()
    except httpx.HTTPStatusError as error:
        if error.response.status_code == 404:
            return []
        log.warning("no loans to show")
        raise
