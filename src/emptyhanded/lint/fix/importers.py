"""Which files can run in one program, going by their text. Nothing is parsed for this."""

import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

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
        self._fixtures = cache(self._find_fixtures)
        self._programs = cache(self._above)

    def naming(self, name: str) -> list[File]:
        """Return the files that hold the name of a function or class."""
        if name.isascii():
            return self._by_word.get(name.encode(), [])
        return [file for file in self._index.numbers if name in file.source.text]

    def can_meet(self, user: File, home: File) -> bool:
        """Whether an object from `home` can get to `user`: some file leads to them both."""
        above = self._programs(home)
        if self.is_test(user):
            return user in above or any(user.path.is_relative_to(p) for p in self._fixtures(home))
        return any(each in above and not self.is_test(each) for each in self._programs(user))

    def _find_fixtures(self, home: File) -> list[Path]:
        """Return the folders whose tests can get an object from the file through a fixture."""
        return [f.path.parent for f in self._programs(home) if f.path.name == "conftest.py"]

    def _is_test(self, file: File) -> bool:
        """A name such as `ab_test.py` is not enough: it must hold tests, or stand among them."""
        if file.path.name == "conftest.py" or file.path.parent.name in ("tests", "test"):
            return True
        if not (is_test(file.path) and _TEST.search(file.data or b"")):
            return False
        return all(is_test(each.path) for each in self._importers[file])

    def _above(self, file: File) -> set[File]:
        """Return the file, and all that import it, directly or not."""
        found, pending = {file}, [file]
        while pending:
            fresh = self._importers[pending.pop()] - found
            found |= fresh
            pending += fresh
        return found

    @cached_property
    def _importers(self) -> dict[File, set[File]]:
        found = defaultdict(set)
        targets = cache(self._targets)
        for file in self._index.numbers:
            anywhere_there = file.path.with_name("_.py")  # A folder's files import alike.
            for statement in set(_IMPORT.findall(file.data or b"")):
                for target in targets(anywhere_there, *statement):
                    found[target].add(file)
        return found

    def _targets(self, importer: Path, dots: bytes, module: bytes, names: bytes) -> set[File]:
        """Return the files that an import statement runs."""
        layout, found = self._index.layout, set()
        for name in re.findall(rb"[\w.]+|\*", names):
            steps = b".".join(filter(None, [module, name])).decode().split(".")
            packages = layout.top_level(importer, len(dots), "" if dots else steps.pop(0))
            for step in (*steps, ""):
                found |= {self._index.files[p.file] for p in packages if p.file is not None}
                packages = [child for p in packages if step and (child := layout.child(p, step))]
        return found

    @cached_property
    def _by_word(self) -> dict[bytes, list[File]]:
        found = defaultdict(list)
        modules = map(self._index.module, self._index.files)
        names = {scope.name.encode() for module in modules for scope in module.scopes}
        for file in self._index.numbers:
            for word in names.intersection(_WORDS.findall(file.data or b"")):
                found[word].append(file)
        return found
