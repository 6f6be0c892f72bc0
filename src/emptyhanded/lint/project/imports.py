"""Which indexed file an import means, worked out from the paths alone."""

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from emptyhanded.knowledge.frameworks import framework_of
from emptyhanded.knowledge.libraries import IO_PACKAGES
from emptyhanded.lint.index.resolve import Package
from emptyhanded.lint.source.reading import is_notebook

Location = tuple[str, ...]  # The parts of a path, without `.py` or `__init__.py`.


class Layout:
    def __init__(self, paths: Mapping[int, Path], consult: Callable[[str], None]) -> None:
        """`consult` is told each name on whose state an answer depends."""
        self.paths = paths
        self._consult = consult
        self._found: dict[tuple[Location, str], list[Package]] = {}

    def top_level(self, importer: Path, level: int, name: str) -> list[Package]:
        folder = importer.parts[:-1]
        if level:
            package = self._at(folder[: max(len(folder) - level + 1, 1)])
            return [package] if package else []
        self._consult(name)
        if (folder, name) not in self._found:
            self._found[folder, name] = self._nearest(folder, name)
        return self._found[folder, name]

    def child(self, package: Package, name: str) -> Package | None:
        # Whether it is a folder is in its own state, which was consulted on the way to it.
        return self._at((*package.location, name)) if package.location in self._folders else None

    def _at(self, location: Location) -> Package | None:
        self._consult(_short_name(location))
        return self._packages.get(location)

    @cached_property
    def states(self) -> dict[str, str]:
        """By each name that may be consulted, all that a search for it learns from the paths."""
        found: dict[str, str] = defaultdict(str)
        for location in self._packages:
            found[_short_name(location)] += self._state(location)
        for name, locations in self._top_levels.items():
            found[name] += "".join(map(self._state, locations))
        return found

    def _state(self, location: Location) -> str:
        return f"({self._packages[location].file or location} {location in self._folders})"

    @cached_property
    def _packages(self) -> dict[Location, Package]:
        found: dict[Location, Package] = {}
        for number, path in self.paths.items():
            *folder, name = path.parts
            if name == "__init__.py":
                found[(*folder,)] = Package((*folder,), number)
            elif not is_notebook(path):
                found.setdefault((*folder, path.stem), Package((*folder, path.stem), number))
        for location in sorted(self._folders):
            found.setdefault(location, Package(location, None))
        return found

    @cached_property
    def _folders(self) -> set[Location]:
        direct = {path.parts[:-1] for path in self.paths.values()}
        return {parts[:end] for parts in direct for end in range(1, len(parts) + 1)}

    @cached_property
    def _regular(self) -> set[Location]:
        return {path.parts[:-1] for path in self.paths.values() if path.name == "__init__.py"}

    @cached_property
    def _top_levels(self) -> dict[str, list[Location]]:
        found = defaultdict(list)
        for location in self._packages:
            if location[:-1] not in self._regular:
                found[location[-1]].append(location)
        return found

    def _nearest(self, folder: Location, name: str) -> list[Package]:
        """Prefer what lies beside the importer or above it, then a package elsewhere."""
        if name == "emptyhanded":
            return []  # Our own names are known by their spelling, even in our own checkout.
        candidates = self._top_levels.get(name, [])
        # As in Python, a bare folder gives way to an installed package of the same name.
        reachable = [
            each
            for each in candidates
            if folder[: len(each) - 1] == each[:-1]
            and (self._has_code(each) or not _is_known(name))
        ]
        installed = [
            each for each in candidates if each in self._regular or each[-2:-1] == ("src",)
        ]
        found = self._best(reachable or ([] if _is_known(name) else installed), folder)
        if found and not self._has_code(bare := found[0].location):
            # It may be a namespace package, or only the checkout of the package of its name.
            within = [each for each in installed if each[:-1][: len(bare)] == bare]
            found += self._best(within, folder)
        return found

    def _best(self, options: list[Location], folder: Location) -> list[Package]:
        """Return one, or none if it is a tie."""
        ranked = sorted(
            ((self._has_code(p), _shared(p[:-1], folder), p) for p in options),
            reverse=True,
        )
        is_tie = len(ranked) > 1 and ranked[0][:2] == ranked[1][:2]
        return [self._packages[ranked[0][2]]] if ranked and not is_tie else []

    def _has_code(self, location: Location) -> bool:
        return self._packages[location].file is not None


def _short_name(location: Location) -> str:
    """With its folder, since so many modules are called `base` or `utils`."""
    return "/".join(location[-2:])


def _shared(first: Location, second: Location) -> int:
    return sum(first[:end] == second[:end] for end in range(1, len(first) + 1))


def _is_known(name: str) -> bool:
    is_framework = framework_of(name) is not None and name != "agents"
    return is_framework or name in sys.stdlib_module_names or name in IO_PACKAGES
