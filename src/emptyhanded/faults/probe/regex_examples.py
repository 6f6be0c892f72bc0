"""Make a short string that a regular expression matches."""

import re
import string
import sys
from importlib import import_module
from typing import Any

# The standard library has no public view of a parsed pattern.
_parser = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")

_CHARACTERS = "aA1" + string.ascii_letters + string.digits + string.punctuation + " "
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_MAX_REPEAT = 1000


def example_of(pattern: str, at_least: int = 0) -> str | None:
    """Return None where the pattern needs more than this knows, as with lookarounds."""
    try:
        parsed = _parser.parse(pattern)
    except (re.error, RecursionError, OverflowError):
        return None
    for extra in range(min(at_least, _MAX_REPEAT) + 1):
        text = _spell(parsed, extra)
        if len(text) >= at_least:
            return text if re.search(pattern, text) else None
    return None


def _spell(parsed: Any, extra: int) -> str:
    """Each repeat runs its fewest times, plus `extra`."""
    text = ""
    for operation, value in parsed:
        match operation.name:
            case "LITERAL":
                text += chr(value)
            case "ANY":
                text += "a"
            case "NOT_LITERAL":
                text += "b" if value == ord("a") else "a"
            case "IN":
                text += next((each for each in _CHARACTERS if _is_in(each, value)), "")
            case "BRANCH":
                text += _spell(value[1][0], extra)
            case "SUBPATTERN":
                text += _spell(value[-1], extra)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                fewest, most, inner = value
                times = min(fewest + extra, most, _MAX_REPEAT)
                text += (_spell(inner, extra) * times)[: _MAX_REPEAT * 10]
    return text


def _is_in(character: str, members: Any) -> bool:
    negated = found = False
    for operation, value in members:
        match operation.name:
            case "NEGATE":
                negated = True
            case "LITERAL":
                found |= ord(character) == value
            case "RANGE":
                found |= value[0] <= ord(character) <= value[1]
            case "CATEGORY":
                matches = bool(re.match(_CATEGORIES[value.name.rpartition("_")[2]], character))
                found |= matches != ("_NOT_" in value.name)
    return found != negated
