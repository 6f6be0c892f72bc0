"""Finding the files to check, and the project around them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from emptyhanded._usage import UsageError
from emptyhanded.lint.names import vocabulary
from emptyhanded.lint.settings import SettingsFinder
from emptyhanded.lint.source.globs import Exclusions, Patterns
from emptyhanded.lint.source.reading import SUFFIXES

_NEVER_SOURCE = vocabulary(
    ".bzr .direnv .eggs .git .hg .ipynb_checkpoints .mypy_cache .nox .pytest_cache .ruff_cache "
    ".svn .tox .venv __pycache__ __pypackages__ node_modules site-packages venv"
)
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")


def absolute(path: str | Path) -> Path:
    """Unlike `resolve`, this keeps a link's own name, which is the one that the user knows."""
    return Path(os.path.normpath(Path(path).absolute()))


@dataclass
class Discovery:
    settings: SettingsFinder = field(default_factory=SettingsFinder)
    exclude: Exclusions | None = None  # Takes the place of the `exclude` setting.
    extend_exclude: Exclusions | None = None
    force_exclude: bool = False
    _named_by: dict[Path, Path] = field(default_factory=dict)  # The path given for each file.

    def files(self, paths: Sequence[str]) -> list[Path]:
        """A file that is named is checked whatever its suffix. So is an unreadable folder."""
        found: dict[str, Path] = {}  # By what they lead to.
        for given in paths:
            path = absolute(given)
            if not os.path.lexists(path):
                raise UsageError(f"no such file or folder: {given}")
            if self.is_forced_out(path):
                continue
            real = os.path.realpath(path)
            for file in self._walk(path) if path.is_dir() else [path]:
                self._named_by[file] = path
                # A file and a link to it are one file, which must be counted and fixed once.
                if file.is_symlink():
                    found.setdefault(os.path.realpath(file), file)
                else:
                    found[real + str(file)[len(str(path)) :]] = file
        return sorted(found.values(), key=lambda file: file.parts)

    def is_forced_out(self, path: Path) -> bool:
        if not self.force_exclude:
            return False
        here = Path.cwd()
        steps = [p for p in (*reversed(path.parents), path) if p.is_relative_to(here) and p != here]
        # From the top, as a walk goes: an excluded folder's own settings have no say.
        is_excluded = any(map(_is_environment, steps)) or any(
            each.match(step, is_folder=step.is_dir())
            for step in steps or [path]
            for each in self._exclusions(step.parent)
        )
        return is_excluded or self._leads_to_excluded(path)

    def _leads_to_excluded(self, path: Path, overridden: Sequence[Exclusions] = ()) -> bool:
        real = Path(os.path.realpath(path))
        return any(
            each.match_real(real, is_folder=real.is_dir())
            for folder in (path.parent, *reversed(real.parents))
            for each in self._exclusions(folder)
            if each not in overridden
        )

    def project_files(self, files: Iterable[Path]) -> list[Path]:
        """Return the other files of the projects that `files` belong to, and perhaps these too."""
        named = {self._named_by.get(file, file) for file in files}
        walked = set(filter(Path.is_dir, named))
        roots = {_project_root(path if path in walked else path.parent) for path in named}
        roots = {(root, is_marked) for root, is_marked in roots if root not in walked}
        found: list[Path] = []
        for root, is_marked in sorted(roots):
            found += self._walk(root) if is_marked else self._beside(root)
        return list(dict.fromkeys(found))

    def _beside(self, folder: Path) -> Iterator[Path]:
        """With nothing to mark a project, take what a script in `folder` could import."""
        yield from sorted(folder.glob("*.py"))
        if folder.name != "site-packages":
            for marker in sorted(folder.glob("*/__init__.py")):
                yield from self._walk(marker.parent)

    def _exclusions(self, folder: Path) -> list[Exclusions]:
        settings = self.settings.for_folder(folder)
        layers = (self.exclude or settings.exclude, self.extend_exclude, settings.extend_exclude)
        return [each for each in layers if each is not None]

    def _walk(self, root: Path) -> Iterator[Path]:
        # Naming a folder overrides whatever would have kept us out of it.
        ignores = _ignores_above(root)
        ignores = [] if _is_ignored(root, ignores, is_folder=True) else ignores
        real_root = Path(os.path.realpath(root))
        overridden = [p for p in self._exclusions(root) if p.match_real(real_root, is_folder=True)]
        stack = [(root, ignores)]
        while stack:
            folder, ignores = stack.pop()
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            except OSError:  # noqa: EH105 - it is reported as unchecked when it is read
                yield folder
                continue
            names = {entry.name for entry in entries}
            if folder is not root and not names.isdisjoint(_ENVIRONMENT_MARKERS):
                continue
            if ".gitignore" in names:
                own = Patterns.from_ignore_file(folder, folder / ".gitignore")
                ignores = [*ignores, own] if own else ignores
            exclusions = [each for each in self._exclusions(folder) if each not in overridden]
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if not (is_folder or entry.name.lower().endswith(SUFFIXES)):
                    continue
                path = folder / entry.name
                real = path if real_root == root else real_root / path.relative_to(root)
                if ignores and _is_ignored(path, ignores, is_folder=is_folder):
                    continue
                if any(each.excludes(path, real, is_folder=is_folder) for each in exclusions):
                    continue
                if entry.is_symlink() and self._leads_to_excluded(path, overridden):
                    continue
                if not is_folder:
                    yield path
                elif entry.name not in _NEVER_SOURCE or not _is_environment(path):
                    stack.append((path, ignores))


def _is_environment(folder: Path) -> bool:
    if folder.name == "venv" and os.path.lexists(folder / "__init__.py"):
        return False
    is_marked = any(os.path.lexists(folder / name) for name in _ENVIRONMENT_MARKERS)
    return is_marked or folder.name in _NEVER_SOURCE


def _is_ignored(path: Path, ignores: Sequence[Patterns], *, is_folder: bool) -> bool:
    verdicts = (each.verdict(path, is_folder=is_folder) for each in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def repository(folder: Path) -> Path | None:
    return next((p for p in (folder, *folder.parents) if os.path.lexists(p / ".git")), None)


def _ignores_above(folder: Path) -> list[Patterns]:
    top = repository(folder)
    if top is None:
        return []
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(top)]
    files = [(top, top / ".git/info/exclude"), *((p, p / ".gitignore") for p in above)]
    return [found for root, file in files if (found := Patterns.from_ignore_file(root, file))]


def project_root(folder: Path) -> Path:
    return _project_root(folder)[0]


def _project_root(folder: Path) -> tuple[Path, bool]:
    """Return the folder to index for a file in `folder`, and whether it is a whole project."""
    package = None
    while os.path.lexists(folder / "__init__.py") and folder.parent != folder:
        package, folder = folder, folder.parent
    if "site-packages" in folder.parts:
        return (package, True) if package else (folder, False)
    above = (package or folder, folder, *folder.parents)
    marked = (p for p in above if any(os.path.lexists(p / name) for name in _PROJECT_FILES))
    root = repository(package or folder) or next(marked, None)
    return (root, True) if root else (folder, False)
