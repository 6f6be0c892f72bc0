"""Find what a tool's author wrote in an exception's message, as against what a library said.

A message may quote a reply or another exception. So it is matched against the string literals
of the code that raised it, and what lies between those must come from the call's arguments or
from a constant.
"""

import datetime
import dis
import enum
import re
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from types import CodeType, TracebackType
from typing import Any

from pydantic import BaseModel

from emptyhanded.runtime import signature
from emptyhanded.runtime.render import render
from emptyhanded.runtime.scrub import is_secret_name

_LONGEST = 2000
_WORD = re.compile(r"[^\W_]+")
_RAISE = dis.opmap["RAISE_VARARGS"]
_INSTALLED = frozenset({"site-packages", "dist-packages"})
_VALUE_TYPES = (
    *(str, int, float, list, tuple, set, frozenset, dict),
    *(enum.Enum, datetime.date, uuid.UUID, PurePath, BaseModel),
)


def own_words(
    error: BaseException, message: str, tool: Callable[..., Any], arguments: Iterable[object]
) -> str | None:
    """The message with "…" for each part that came from elsewhere, or None if all of it did."""
    raised_at = _last(error.__traceback__)
    if raised_at is None or isinstance(error, AssertionError):
        return None
    code, namespace = raised_at.tb_frame.f_code, raised_at.tb_frame.f_globals
    # A builtin such as `int` raises in its caller's frame, but not at a `raise`.
    if code.co_code[raised_at.tb_lasti] != _RAISE or not _is_authors(namespace, tool):
        return None
    constants = [*_constants(code, namespace)]
    for name in ("__init__", "__str__"):  # The class may build its own message.
        method: Any = getattr(type(error), name)
        if hasattr(method, "__code__") and _is_authors(method.__globals__, tool):
            constants += _constants(method.__code__, method.__globals__)
    literals = _literals_in(message[:_LONGEST], constants)
    if not literals:
        return None
    known = _vocabulary([*constants, *arguments])
    parts = re.split(f"({'|'.join(map(re.escape, literals))})", message[:_LONGEST])
    return "".join(part if _is_known(part, known) else "…" for part in parts).strip()


def _last(traceback: TracebackType | None) -> TracebackType | None:
    while traceback and traceback.tb_next:
        traceback = traceback.tb_next
    return traceback


def _is_authors(namespace: dict[str, Any], tool: Callable[..., Any]) -> bool:
    """Whether a module is of the tool's package, or else not installed as a library is."""
    package = str(namespace.get("__name__")).partition(".")[0]
    if package in sys.stdlib_module_names or package == "emptyhanded":
        return False
    own = str(getattr(signature.underlying(tool), "__module__", None)).partition(".")[0]
    return package == own or _INSTALLED.isdisjoint(PurePath(str(namespace.get("__file__"))).parts)


def _constants(code: CodeType, namespace: dict[str, Any]) -> Iterator[object]:
    yield from code.co_consts
    for name in code.co_names:
        if name.isupper() and not is_secret_name(name) and not name.endswith("KEY"):
            yield namespace.get(name)


def _literals_in(message: str, constants: list[object]) -> list[str]:
    """Longest first. A template for `format` or `%` counts as the pieces between its fields."""
    texts = (each for each in constants if isinstance(each, str) and len(each) <= _LONGEST)
    pieces = {piece for text in texts for piece in re.split(r"\{[^{}]*\}|%[sdr]", text)}
    # One word alone is as likely a dictionary's key, which a stranger's text may hold by chance.
    phrases = (piece for piece in pieces if " " in piece or piece == message or not piece.isascii())
    found = [piece for piece in phrases if piece in message and _WORD.search(piece)]
    return sorted(found, key=len, reverse=True)


def _vocabulary(values: list[object]) -> set[str]:
    texts = (render(value, _LONGEST) for value in values if isinstance(value, _VALUE_TYPES))
    return {word for text in texts for word in _WORD.findall(text.casefold())}


def _is_known(text: str, known: set[str]) -> bool:
    words = _WORD.findall(text.casefold())
    return all(word in known or (word.isdigit() and len(word) <= 4) for word in words)
