"""What IPython cuts from the left of pasted code: `>>>` prompts, and a whole cell's indentation."""

import re
from difflib import SequenceMatcher

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_HEAD = re.compile(r"(?:\s*%%.*\n)?(?:[ \t]*\r?\n)*")  # A cell magic's line, and blank ones.
_INDENT = re.compile(r"[ \t]*")
_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.)(?: |(?=\r?$))")


class Margins:
    def __init__(self, cell: str) -> None:
        self._lines = _LINE.findall(cell)
        self._first = len(_LINE.findall(_start(_HEAD, cell)))
        body = self._lines[self._first :]
        self._has_prompts = bool(body) and ">>>" in _start(_PROMPT, body[0])
        self._indent = _shared_indent([line for line in body if line.strip()])
        self._bare = self._lines[: self._first] + [self._cut(line) for line in body]

    @property
    def code(self) -> str:
        """The cell without them, line for line."""
        return "".join(self._bare)

    def width(self, row: int) -> int:
        is_within = row <= len(self._lines)
        return len(self._lines[row - 1]) - len(self._bare[row - 1]) if is_within else 0

    def around(self, code: str) -> str:
        """Put them back on an edited copy of `self.code`."""
        if not self._indent and not self._has_prompts:
            return code
        bare = _LINE.findall(code)
        lines = [self._like_the_rest(line) for line in bare]
        for old, new, count in SequenceMatcher(None, self._bare, bare).get_matching_blocks():
            lines[new : new + count] = self._lines[old : old + count]
        return "".join(lines)

    def _cut(self, line: str) -> str:
        prompt = _start(_PROMPT, line) if self._has_prompts else ""
        return line.removeprefix(prompt or self._indent)

    def _like_the_rest(self, line: str) -> str:
        if not line.strip() or line.lstrip().startswith("%%"):
            return line
        prompt = "... " if line[0].isspace() else ">>> "
        return self._indent + (prompt if self._has_prompts else "") + line


def _shared_indent(lines: list[str]) -> str:
    indent = min((_start(_INDENT, line) for line in lines), key=len, default="")
    return indent if all(line.startswith(indent) for line in lines) else ""


def _start(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""
