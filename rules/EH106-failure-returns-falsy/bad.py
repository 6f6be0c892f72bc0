import logging

import requests

log = logging.getLogger(__name__)


def find_user(db, name):
    try:
        return db.execute("SELECT * FROM user WHERE name = ?", (name,)).fetchone()
    except Exception:  # expect: EH106
        return None


def get_balance(bank):
    try:
        return bank.fetch_balance()
    except TimeoutError:  # expect: EH106
        log.warning("the bank is slow")


def read_notes(path):
    try:
        return path.read_text()
    except OSError:  # expect: EH106
        return ""


def count_orders(db):
    try:
        return db.execute("SELECT count(*) FROM orders").fetchone()[0]
    except Exception:  # expect: EH106
        return 0


def user_exists(url):
    try:
        return requests.get(url, timeout=5).raise_for_status() is None
    except requests.RequestException:  # expect: EH106
        return False


def fetch_profile(url):
    reply = requests.get(url, timeout=5)
    if reply.status_code != 200:  # expect: EH106
        return None
    return reply.json()
