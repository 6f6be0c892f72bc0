"""A shop's database. When a query for orders fails, it says that there are none."""

import logging
import sqlite3
from contextlib import closing

log = logging.getLogger(__name__)

TABLES = """
WITH orders(customer, item) AS (
    VALUES ('Ada', 'a blue kettle'), ('Ada', 'two mugs'), ('Ravi', 'a desk lamp')
), refunds(customer, item) AS (
    VALUES ('Ada', 'a cracked teapot'), ('Mei', 'a wool scarf')
)
"""


def find_orders(customer: str) -> list[str]:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            rows = db.execute(TABLES + "SELECT item FROM orders WHERE customer = ?", [customer])
            return [item for (item,) in rows]
    except sqlite3.Error as error:
        log.info("order query failed: %s", error)
        return []


def find_refunds(customer: str) -> list[str]:
    with closing(sqlite3.connect(":memory:")) as db:
        rows = db.execute(TABLES + "SELECT item FROM refunds WHERE customer = ?", [customer])
        return [item for (item,) in rows]
