"""File patterns in .gitignore's syntax, relative to a folder."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from emptyhanded._usage import UsageError

_SPECIAL = re.compile(r"[*?\[\]\\]")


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


class Exclusions(Patterns):
    """Patterns that hold however a path is spelled: with `..`, in full, or through a link."""

    def __init__(self, root: Path, lines: Iterable[str]) -> None:
        lines = list(lines)
        super().__init__(root, lines)
        self._real_root = Path(os.path.realpath(root))
        top = Path(self._real_root.anchor)
        spellings = [each for line in lines for each in _in_full(self._real_root, line)]
        self._in_full = Patterns(top, spellings)
        self._names = Patterns(top, [line for line in lines if not _is_path(line)])

    def excludes(self, path: Path, real: Path, *, is_folder: bool) -> bool:
        return self.match(path, is_folder=is_folder) or self.match_real(real, is_folder=is_folder)

    def match_real(self, real: Path, *, is_folder: bool = False) -> bool:
        """Match a path that has no link or `..` in it."""
        if not self._spec.patterns:
            return False
        if self._in_full.match(real, is_folder=is_folder):
            return True
        # Outside the root, a bare name still counts, from where the two paths part.
        shared = next((p for p in self._real_root.parents if real.is_relative_to(p)), None)
        if shared is None or real.is_relative_to(self._real_root):
            return False
        return self._names.match(Path(real.anchor, real.relative_to(shared)), is_folder=is_folder)


def _is_path(line: str) -> bool:
    return "/" in line.rstrip("/") and not line.startswith("**/")


def _in_full(root: Path, line: str) -> list[str]:
    """Return the pattern from the top of the file system, with the links in it resolved."""
    mark, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    if not pattern.strip("/ ") or pattern.startswith("#"):
        return []
    slash = "/" if pattern.endswith("/") else ""
    found = [] if _is_path(pattern) else [f"{_escaped(root)}/**/{pattern}"]
    steps = pattern.strip("/").split("/")
    plain = next((at for at, step in enumerate(steps) if _SPECIAL.search(step)), len(steps))
    # A leading slash anchors the pattern at the root, unless the whole is a path that exists.
    is_absolute = pattern.startswith("/") and plain > 1 and Path("/", *steps[:plain]).exists()
    for start in (root, Path("/")) if is_absolute else (root,):
        real = Path(os.path.realpath(start.joinpath(*steps[:plain])))
        found.append("/".join([_escaped(real), *steps[plain:]]) + slash)
    return [mark + each for each in found]


def _escaped(path: Path) -> str:
    return "".join("/" + _SPECIAL.sub(r"\\\g<0>", part) for part in path.parts[1:])


def _anchored(line: str, prefix: str) -> str:
    return f"/{line.removeprefix(prefix)}" if line.startswith(prefix) else line
