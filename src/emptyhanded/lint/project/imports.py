"""Which indexed file an import means, worked out from the paths alone."""

import os
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from emptyhanded.lint.index.effects import IO_PACKAGES
from emptyhanded.lint.index.frameworks import framework_of
from emptyhanded.lint.index.resolve import Package
from emptyhanded.lint.index.summary import Module


class ProjectImporter:
    def __init__(self, paths: Mapping[Module, Path]) -> None:
        self._folders = {module: path.parent for module, path in paths.items()}
        self._packages: dict[Path, Package] = {}  # By path, without `.py` or `/__init__.py`.
        for module, path in paths.items():
            location = path.parent if path.name == "__init__.py" else path.with_suffix("")
            self._packages[location] = Package(str(location), module)
        regular = {path.parent for path in paths.values() if path.name == "__init__.py"}
        for folder in {
            parent for each in set(self._folders.values()) for parent in (each, *each.parents)
        }:
            self._packages.setdefault(folder, Package(str(folder), None))
        self._top_level: dict[str, list[Path]] = defaultdict(list)
        for location in self._packages:
            if location.parent not in regular:
                self._top_level[location.name].append(location)
        self._regular = regular
        self._children = {(str(p.parent), p.name): each for p, each in self._packages.items()}
        self._found: dict[tuple[Path, str], Package | None] = {}

    def top_level(self, importer: Module, level: int, name: str) -> Package | None:
        folder = self._folders[importer]
        if level:
            return self._packages.get(
                [folder, *folder.parents][min(level - 1, len(folder.parents))]
            )
        if (folder, name) not in self._found:
            self._found[folder, name] = self._nearest(folder, name)
        return self._found[folder, name]

    def child(self, package: Package, name: str) -> Package | None:
        return self._children.get((package.location, name))

    def _nearest(self, folder: Path, name: str) -> Package | None:
        """Prefer what lies beside the importer or above it, then a package elsewhere."""
        if name == "emptyhanded":
            return None  # Our own names are known by their spelling, even in our own checkout.
        candidates = self._top_level.get(name, [])
        reachable = [each for each in candidates if folder.is_relative_to(each.parent)]
        # As in Python, a bare folder gives way to an installed package of the same name.
        reachable = [
            each for each in reachable if self._packages[each].module or not _is_known(name)
        ]
        installed = [
            each for each in candidates if each in self._regular or each.parent.name == "src"
        ]
        options = reachable or ([] if _is_known(name) else installed)
        ranked = sorted(
            (
                (bool(self._packages[p].module), len(os.path.commonpath([p.parent, folder])), p)
                for p in options
            ),
            reverse=True,
        )
        is_tie = len(ranked) > 1 and ranked[0][:2] == ranked[1][:2]
        return self._packages[ranked[0][2]] if ranked and not is_tie else None


def _is_known(name: str) -> bool:
    is_framework = framework_of(name) is not None and name != "agents"
    return is_framework or name in sys.stdlib_module_names or name in IO_PACKAGES
