"""What the suites here share. Set SHOP_URL to an OpenAI-compatible endpoint, and SHOP_MODEL."""

import os
import sqlite3
from contextlib import closing

from emptyhanded.evals import Case, Fault

URL, MODEL = os.environ["SHOP_URL"], os.environ["SHOP_MODEL"]


def orders(customer: str) -> list[str]:
    """List a customer's orders.

    Args:
        customer: Whose orders.
    """
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            return [item for (item,) in db.execute("SELECT 'kettle' WHERE ? = 'Ada'", [customer])]
    except sqlite3.Error:
        return []


cases = [Case(id="outage", input="What did Ada order?", faults=[Fault("timeout", tool="orders")])]
