"""Queries on the shop's database."""

import logging
import sqlite3
from contextlib import closing

from backend import DATABASE

log = logging.getLogger(__name__)


def select(query: str, *parameters: str) -> list[dict[str, str]]:
    try:
        with closing(sqlite3.connect(DATABASE)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(query, parameters)]
    except sqlite3.Error as error:
        log.info("query failed: %s", error)
        raise
