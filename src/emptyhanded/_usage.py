"""Mistakes in what the user asked for. The command line prints them and exits 2."""

from collections.abc import Iterable


class UsageError(Exception):
    """Bad arguments, settings or input. The message names the cause."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence to append to an error about `word`, or "" if nothing is close."""
    import difflib

    by_lowercase = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lowercase, n=1)
    return f" Did you mean `{by_lowercase[close[0]]}`?" if close else ""
