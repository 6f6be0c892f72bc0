"""`# noqa` comments, read as flake8 reads them."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from emptyhanded.lint.findings import Finding
from emptyhanded.lint.source.text import Source

INLINE = re.compile(r"# noqa(?::\s?(?P<codes>(?:[A-Z]+\d+[,\s]*)+))?", re.IGNORECASE)
_WHOLE_FILE = re.compile(r"\s*# flake8[:=]\s*(?=noqa)", re.IGNORECASE)


class LogicalLine(NamedTuple):
    """A line, or the lines that backslashes and multi-line strings join. They share a comment."""

    first: int
    last: int
    comment: int | None  # The column at which it starts, on the last line.

    def text(self, lines: Sequence[str]) -> str:
        return "\n".join(lines[self.first - 1 : self.last])

    def column(self, lines: Sequence[str], offset: int) -> int:
        """Turn an offset in `text` into a column of the last line: negative, if it is above."""
        return offset - sum(len(line) + 1 for line in lines[self.first - 1 : self.last - 1])


def logical_lines(lines: Sequence[str]) -> Iterator[LogicalLine]:
    first = comment = None
    with suppress(tokenize.TokenError, SyntaxError):  # noqa: EH102 - lines then stand alone
        for token in tokenize.generate_tokens(io.StringIO("\n".join(lines) + "\n").readline):
            first = first or token.start[0]
            if token.type == tokenize.COMMENT:
                comment = token.start[1]
            elif token.type in (tokenize.NL, tokenize.NEWLINE):
                yield LogicalLine(first, token.end[0], comment)
                first = comment = None


class Suppressions:
    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _lines(self) -> list[str]:
        return self._source.lines if "noqa" in self._source.text.lower() else []

    def marked(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the findings in order of position, each saying whether it is suppressed."""
        ordered = sorted(findings, key=lambda finding: (finding.span.start, finding.code))
        return [replace(f, is_suppressed=self._cover(f.code, f.span.start.line)) for f in ordered]

    def _cover(self, code: str, line: int) -> bool:
        if code.startswith(self._everywhere):
            return True
        # Joining needs the tokenizer, which is slow, so first see whether any comment would do.
        if not code.startswith(self._anywhere):
            return False
        return code.startswith(_prefixes([self._joined.get(line) or self._lines[line - 1]]))

    @cached_property
    def _commented(self) -> list[str]:
        return [line for line in self._lines if "noqa" in line.lower()]

    @cached_property
    def _anywhere(self) -> tuple[str, ...]:
        return _prefixes(self._commented)

    @cached_property
    def _everywhere(self) -> tuple[str, ...]:
        """Unlike flake8, heed a whole-file comment's codes: E501 must not accept every swallow."""
        found = filter(None, map(_WHOLE_FILE.match, self._commented))
        return _prefixes(f"# {each.string[each.end() :]}" for each in found)

    @cached_property
    def _joined(self) -> dict[int, str]:
        joined: dict[int, str] = {}
        for logical in logical_lines(self._lines):
            if logical.last > logical.first:
                numbers = range(logical.first, logical.last + 1)
                joined.update(dict.fromkeys(numbers, logical.text(self._lines)))
        return joined


def _prefixes(texts: Iterable[str]) -> tuple[str, ...]:
    """Return how the codes start that these lines suppress. A comment that names none gives ""."""
    found: set[str] = set()
    for comment in filter(None, map(INLINE.search, texts)):
        found.update(re.findall(r"\w+", comment["codes"]) if comment["codes"] else [""])
    return tuple(found)
