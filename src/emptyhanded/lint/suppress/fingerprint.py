"""Describing a finding's place by what the code says, and not by where or how it is laid out.

This reads a few lines from the finding on. Parsing each file would cost more than a cached run
does, and `ast.unparse` words the same code differently from one Python to the next.
"""

import keyword
import re
from collections.abc import Iterator
from itertools import pairwise

from emptyhanded.lint.source.text import Position, Source

_TOKEN = re.compile(
    r"""
      (?P<skipped> \#[^\r\n]* | \\(?:\r\n?|\n) )
    | (?P<string> [bfrtuBFRTU]{0,2} (?P<quote>"{3}|'{3}|"|') (?:\\.|[^\\])*? (?P=quote) )
    | (?P<newline> \r\n?|\n )
    | (?P<number> \.?\d[\w.]* )
    | \w+ | [=!<>:]= | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_HEADS = {"async", "elif", "else", "except", "finally", "for", "if", "try", "while", "with"}
_NEVER_IN_BRACKETS = {"class", "def", "except", "raise", "return", "try", "while", "with"}
_LONGEST_HEADING = 200


def heading(source: Source, start: Position) -> str:
    """Return a clause's words up to its colon, or the name that an expression starts with."""
    words = _words(source, start)
    first = next((word for word in words if word not in _DEPTH), "")
    kept = [first, *(_clause(words) if first in _HEADS else _attributes(words))]
    text = re.sub(r" as \w+", "", " ".join(kept)).replace(" . ", ".")
    return re.sub(r'""( "")+', '""', text)[:_LONGEST_HEADING]


def guarded_calls(source: Source, start: Position) -> frozenset[str]:
    """For an `except`, a `finally` or a `with`, return the names of the calls that it guards."""
    first = next(_words(source, start), "")
    if first in ("except", "finally"):
        opening = re.compile(rf"\s{{{start.column}}}try\s*[:\\]")
        above = (n for n in range(start.line - 1, 0, -1) if opening.match(source.lines[n - 1]))
        start = Position(next(above, start.line), start.column)
    elif first != "with":
        return frozenset()
    return frozenset(
        name
        for name, after in pairwise(_block(source, start))
        if after == "(" and name.isidentifier() and not keyword.iskeyword(name)
    )


def statement_end(source: Source, inside: Position) -> int:
    """Return the offset at which the logical line ends, from any depth of brackets within it."""
    depth = lowest = 0
    end = None
    for token in _tokens(source, inside):
        if token[0] in _NEVER_IN_BRACKETS:
            return end or token.start()
        depth += _DEPTH.get(token[0], 0)
        if depth < lowest:
            lowest, end = depth, None  # The line ends so far were inside this bracket.
        elif token["newline"] and depth == lowest:
            end = end or token.start()
    return end or len(source.text)


def _tokens(source: Source, start: Position) -> Iterator[re.Match[str]]:
    found = _TOKEN.finditer(source.text, source.offset(start))
    return (token for token in found if not token["skipped"])


def _words(source: Source, start: Position) -> Iterator[str]:
    """Formatters respell strings and numbers, so a string keeps no text and a number no case."""
    for token in _tokens(source, start):
        if token["string"]:
            yield '""'
        elif not token["newline"]:
            yield token[0].lower() if token["number"] else token[0]


def _clause(words: Iterator[str]) -> Iterator[str]:
    depth = 0
    for word in words:
        depth += _DEPTH.get(word, 0)
        if depth < 0 or (depth == 0 and word == ":"):
            return
        if word not in _DEPTH and word != ",":
            yield word


def _attributes(words: Iterator[str]) -> Iterator[str]:
    while next(words, "") == ".":
        yield from (".", next(words, ""))


def _block(source: Source, start: Position) -> Iterator[str]:
    """Yield the tokens of a clause and its body."""
    depth = 0
    line_start = None
    for token in _tokens(source, start):
        if token["newline"]:
            line_start = token.end() if depth == 0 else None
            continue
        if line_start is not None and token.start() - line_start <= start.column:
            return
        line_start = None
        depth += _DEPTH.get(token[0], 0)
        yield token[0]
