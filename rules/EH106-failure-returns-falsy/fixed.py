import logging

import requests

log = logging.getLogger(__name__)


def find_user(db, name):
    return db.execute("SELECT * FROM user WHERE name = ?", (name,)).fetchone()


def get_balance(bank):
    try:
        return bank.fetch_balance()
    except TimeoutError:
        log.warning("the bank is slow")
        raise


def read_notes(path):
    try:
        return path.read_text()
    except FileNotFoundError:
        return ""


def count_orders(db):
    return db.execute("SELECT count(*) FROM orders").fetchone()[0]


def user_exists(url):
    try:
        return requests.get(url, timeout=5).raise_for_status() is None
    except requests.HTTPError as error:
        if error.response.status_code not in (404, 410):
            raise
        return False


def fetch_profile(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code != 200:
        if reply.status_code not in (204, 304, 404, 410):
            raise RuntimeError(f"fetch_profile failed with status {reply.status_code}")
        return None
    return reply.json()
