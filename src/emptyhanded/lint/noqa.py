"""`# noqa` comments, read as flake8 reads them."""

import io
import re
import tokenize
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from emptyhanded.lint.findings import Finding
from emptyhanded.lint.source import Source

_INLINE = re.compile(r"# noqa(?::\s?(?P<codes>(?:[A-Z]+\d+[,\s]*)+))?", re.IGNORECASE)
_WHOLE_FILE = re.compile(r"\s*# flake8[:=]\s*noqa", re.IGNORECASE)  # With or without codes.


class Suppressions:
    def __init__(self, source: Source) -> None:
        self._lines = source.lines if "noqa" in source.text.lower() else []

    def marked(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the findings in order of position, each saying whether it is suppressed."""
        ordered = sorted(findings, key=lambda finding: (finding.span.start, finding.code))
        return [replace(f, is_suppressed=self._cover(f.code, f.span.start.line)) for f in ordered]

    def _cover(self, code: str, line: int) -> bool:
        if not self._lines:
            return False
        if self._covers_file:
            return True
        # Joining needs the tokenizer, which is slow, so first see whether any comment would do.
        if not any(_covers(text, code) for text in self._commented):
            return False
        return _covers(self._joined.get(line) or self._lines[line - 1], code)

    @cached_property
    def _commented(self) -> list[str]:
        return [line for line in self._lines if "noqa" in line.lower()]

    @cached_property
    def _covers_file(self) -> bool:
        return any(map(_WHOLE_FILE.match, self._commented))

    @cached_property
    def _joined(self) -> dict[int, str]:
        """Lines that a backslash or a multi-line string joins share their comment."""
        joined: dict[int, str] = {}
        first = None
        with suppress(tokenize.TokenError, SyntaxError):  # noqa: EH102 - lines then stand alone
            for token in tokenize.generate_tokens(io.StringIO("\n".join(self._lines)).readline):
                first = first or token.start[0]
                if token.type in (tokenize.NL, tokenize.NEWLINE):
                    last = token.end[0]
                    if last > first:
                        text = "\n".join(self._lines[first - 1 : last])
                        joined.update(dict.fromkeys(range(first, last + 1), text))
                    first = None
        return joined


def _covers(text: str, code: str) -> bool:
    comment = _INLINE.search(text)
    if comment is None or comment["codes"] is None:
        return comment is not None
    return code.startswith(tuple(re.findall(r"\w+", comment["codes"])))
