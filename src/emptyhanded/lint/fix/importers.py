"""Which files can run in one program, going by their text. Nothing is parsed for this."""

import re
from collections import defaultdict
from functools import cache, cached_property

from emptyhanded.lint.index.resolve import Package
from emptyhanded.lint.project.call_graph import is_test
from emptyhanded.lint.project.queries import ProjectIndex
from emptyhanded.lint.project.workspace import File

_WORDS = re.compile(rb"\w+")
_IMPORT = re.compile(rb"^[ \t]*(?:from (\.*)([\w.]*) )?import (\([^)]*|.*)", re.MULTILINE)
_TEST = re.compile(rb"^\s*(async def test|def test|class \w*Test)", re.MULTILINE)


class Importers:
    def __init__(self, index: ProjectIndex) -> None:
        self._index = index
        self.is_test = cache(self._is_test)
        self._imported_by = cache(self._imports_of)
        self._programs = cache(self._above)

    def naming(self, name: str) -> list[File]:
        """Return the files that hold this word."""
        if name.isascii():
            return self._by_word.get(name.encode(), [])
        return [file for file in self._index.numbers if name in file.source.text]

    def can_meet(self, user: File, home: File) -> bool:
        """Whether an object from `home` can get to `user`: some file leads to them both."""
        if self.is_test(user):
            fixtures = (each for each in self._programs(home) if each.path.name == "conftest.py")
            return user in self._programs(home) or any(
                user.path.is_relative_to(each.path.parent) for each in fixtures
            )
        return any(not self.is_test(each) for each in self._programs(user) & self._programs(home))

    def _is_test(self, file: File) -> bool:
        """A name such as `ab_test.py` is not enough: it must hold tests, or stand among them."""
        if file.path.name == "conftest.py" or file.path.parent.name in ("tests", "test"):
            return True
        if not (is_test(file.path) and _TEST.search(file.data or b"")):
            return False
        return all(is_test(each.path) for each in self._importers(file))

    def _above(self, file: File) -> set[File]:
        """Return the file, and all that import it, directly or not."""
        found, pending = {file}, [file]
        while pending:
            fresh = set(self._importers(pending.pop())) - found
            found |= fresh
            pending += fresh
        return found

    def _importers(self, file: File) -> list[File]:
        is_package = file.path.stem == "__init__"
        candidates = self.naming(file.path.parent.name if is_package else file.path.stem)
        if is_package:  # `from . import name` does not spell it.
            candidates = [
                *candidates,
                *(f for f in self._index.numbers if f.path.is_relative_to(file.path.parent)),
            ]
        return [each for each in candidates if file in self._imported_by(each)]

    def _imports_of(self, file: File) -> set[File]:
        layout, found = self._index.layout, set()
        for dots, module, names in _IMPORT.findall(file.data or b""):
            for name in re.findall(rb"[\w.]+|\*", names):
                steps = b".".join(filter(None, [module, name])).decode().split(".")
                packages: list[Package] = layout.top_level(
                    file.path, len(dots), "" if dots else steps.pop(0)
                )
                for step in (*steps, ""):
                    found |= {self._index.files[p.file] for p in packages if p.file is not None}
                    packages = [
                        child for p in packages if step and (child := layout.child(p, step))
                    ]
        return found

    @cached_property
    def _by_word(self) -> dict[bytes, list[File]]:
        found = defaultdict(list)
        for file in self._index.numbers:
            for word in set(_WORDS.findall(file.data or b"")):
                found[word].append(file)
        return found
