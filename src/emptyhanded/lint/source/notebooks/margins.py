"""What IPython cuts from the left of pasted code: `>>>` prompts, and the first line's indent."""

import re
from difflib import SequenceMatcher

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_HEAD = re.compile(r"(?:[ \t]*(?:%%.*|\r)?\n)*")  # Cell magics' lines, and blank ones.
_INDENT = re.compile(r"[ \t]*")
_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.)(?: |(?=\r?$))")


class Margins:
    def __init__(self, cell: str) -> None:
        self._lines = _LINE.findall(cell)
        self.head_lines = len(_LINE.findall(_start(_HEAD, cell)))
        body = self._lines[self.head_lines :]
        self._has_prompts = bool(body) and ">>>" in _start(_PROMPT, body[0])
        code = (line for line in body if line.strip() and not line.lstrip().startswith("#"))
        self._indent = _start(_INDENT, next(code, ""))
        self._bare = self._lines[: self.head_lines] + [self._cut(line) for line in body]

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


def _start(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""
