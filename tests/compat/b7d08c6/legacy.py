"""Swallows that the baseline records."""

import sqlite3
from urllib.request import urlopen

import emptyhanded


def find_notes(topic):
    try:
        return sqlite3.connect(":memory:").execute("select ?", (topic,)).fetchall()
    except sqlite3.Error:
        return []


def describe(url):
    try:
        return urlopen(url).read()
    except OSError:
        return "No description found."


def fetch_title(url):
    try:
        return urlopen(url).readline()
    except OSError:
        return None


@emptyhanded.tool(empty_when=emptyhanded.is_empty)
def notes(topic: str) -> list[tuple[str]]:
    return find_notes(topic)
