"""`# noqa` comments, read as flake8 reads them."""

import io
import re
import tokenize
from contextlib import suppress
from functools import cached_property

from flake8.defaults import NOQA_FILE, NOQA_INLINE_REGEX

from emptyhanded.lint.source import Source


class Suppressions:
    def __init__(self, source: Source) -> None:
        self._lines = source.lines if "noqa" in source.text.lower() else []

    def cover(self, code: str, line: int) -> bool:
        if not self._lines:
            return False
        inline = NOQA_INLINE_REGEX.search(self._joined.get(line) or self._lines[line - 1])
        return any(_names(comment, code) for comment in (inline, *self._file_level) if comment)

    @cached_property
    def _file_level(self) -> list[re.Match[str]]:
        return [found for line in self._lines if (found := NOQA_FILE.match(line))]

    @cached_property
    def _joined(self) -> dict[int, str]:
        """Lines that a backslash or a multi-line string joins share their comment."""
        joined: dict[int, str] = {}
        first = None
        with suppress(tokenize.TokenError, SyntaxError):  # The later lines then stand alone.
            for token in tokenize.generate_tokens(io.StringIO("\n".join(self._lines)).readline):
                first = first or token.start[0]
                if token.type in (tokenize.NL, tokenize.NEWLINE):
                    last = token.end[0]
                    if last > first:
                        text = "\n".join(self._lines[first - 1 : last])
                        joined.update(dict.fromkeys(range(first, last + 1), text))
                    first = None
        return joined


def _names(comment: re.Match[str], code: str) -> bool:
    listed = comment["codes"]
    return listed is None or code.startswith(tuple(filter(None, re.split(r"[,\s]+", listed))))
