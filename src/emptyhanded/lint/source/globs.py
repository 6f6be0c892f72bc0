"""File patterns in .gitignore's syntax, relative to a folder."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from emptyhanded._usage import UsageError


class Patterns:
    def __init__(self, root: Path, lines: Iterable[str]) -> None:
        self._root = root
        inside = f"{root.as_posix().rstrip('/')}/"
        anchored = [_anchored(_anchored(line, inside), "./") for line in lines]
        try:
            self._spec = GitIgnoreSpec.from_lines(anchored)
        except ValueError as error:
            raise UsageError(f"bad file pattern: {error}") from error

    @classmethod
    def from_ignore_file(cls, root: Path, file: Path) -> "Patterns | None":
        try:
            lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
        except OSError:  # noqa: EH106 - with no patterns, more files are checked, never fewer
            return None
        usable = []
        for line in lines:
            with suppress(ValueError):  # As git does, pass over a pattern that is malformed.
                GitIgnoreSpec.from_lines([line])
                usable.append(line)
        return cls(root, usable)

    def verdict(self, path: Path, *, is_folder: bool = False) -> bool | None:
        """Return True if matched, False if taken back with `!`, and None if not mentioned."""
        if not self._spec.patterns or path == self._root or not path.is_relative_to(self._root):
            return None
        relative = path.relative_to(self._root).as_posix()
        return self._spec.check_file(f"{relative}/" if is_folder else relative).include

    def match(self, path: Path, *, is_folder: bool = False) -> bool:
        return bool(self.verdict(path, is_folder=is_folder))


def _anchored(line: str, prefix: str) -> str:
    return f"/{line.removeprefix(prefix)}" if line.startswith(prefix) else line
