"""`[tool.emptyhanded]` in pyproject.toml."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.lint.catalogue import DEFAULT_CODES, PROMOTABLE_CODES, Selection
from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.source.globs import Exclusions, Patterns

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_CONVENTIONS = ("tool-decorators", "raising-helpers", "absence-exceptions")
_LISTS = ("select", "extend-select", "ignore", "exclude", "extend-exclude", *_CONVENTIONS)
_KEYS = (*_LISTS, "per-file-ignores", "baseline", "wrap")


class Rules(NamedTuple):
    codes: frozenset[str]
    followed: frozenset[str]  # Those whose findings tools are traced to.
    promoted: frozenset[str]  # Those whose promoted findings are shown.

    def shows(self, finding: Finding) -> bool:
        return finding.code in (self.promoted if finding.is_promoted else self.codes)


@dataclass(frozen=True)
class Settings:
    selection: Selection = field(default_factory=Selection)
    exclude: Exclusions | None = None
    extend_exclude: Exclusions | None = None
    per_file_ignores: Sequence[tuple[Patterns, Sequence[str]]] = ()
    conventions: Conventions = field(default_factory=Conventions)
    baseline: Path | None = None
    wrap: bool = True  # Whether `fix` may add the wrapper.

    def rules_for(self, path: Path, flags: Selection) -> Rules:
        ignored = [c for files, codes in self.per_file_ignores if files.match(path) for c in codes]
        return _rules(self.selection, flags, tuple(ignored))


@lru_cache(maxsize=256)
def _rules(settings: Selection, flags: Selection, ignored: tuple[str, ...]) -> Rules:
    def chosen(defaults: frozenset[str]) -> frozenset[str]:
        return Selection(ignore=ignored).applied_to(flags.applied_to(settings.applied_to(defaults)))

    codes, promoted = chosen(DEFAULT_CODES), chosen(DEFAULT_CODES | PROMOTABLE_CODES)
    # `--select EH202` narrows what is shown, not which swallows the tools are traced to.
    unwanted = Selection(ignore=(*flags.ignore, *settings.ignore, *ignored))
    return Rules(codes, codes | unwanted.applied_to(DEFAULT_CODES), promoted)


class SettingsFinder:
    """The nearest pyproject.toml with a `[tool.emptyhanded]` table governs each file."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Settings] = {}

    def for_folder(self, folder: Path) -> Settings:
        return self._nearest(str(folder))

    def _nearest(self, folder: str) -> Settings:
        """This runs for each folder above each file, and `os.path` is far quicker than `Path`."""
        if folder not in self._by_folder:
            file, above = os.path.join(folder, "pyproject.toml"), os.path.dirname(folder)  # noqa: PTH118, PTH120
            settings = _load(Path(file)) if os.path.lexists(file) else None
            if settings is None:
                settings = self._nearest(above) if above != folder else Settings()
            self._by_folder[folder] = settings
        return self._by_folder[folder]


def _load(path: Path) -> Settings | None:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}") from error
    if b"emptyhanded" not in data.replace(b"\0", b""):
        return None  # Not ours, so it need not even be valid: it may be a project template.
    try:
        tools = tomllib.loads(data.decode("utf-8-sig")).get("tool")
        table = tools.get("emptyhanded") if isinstance(tools, dict) else None
        return None if table is None else _settings(table, path.parent)
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: is not UTF-8, which TOML requires") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: is not valid TOML: {error}") from error
    except UsageError as error:
        raise UsageError(f"{path}: [tool.emptyhanded]: {error}") from error


def _settings(table: object, root: Path) -> Settings:
    if not isinstance(table, Mapping):
        raise UsageError("must be a table")
    for key in table:
        if key not in _KEYS:
            hint = did_you_mean(key, _KEYS) or f" The settings are {', '.join(_KEYS)}."
            raise UsageError(f"unknown setting `{key}`.{hint}")
    lists = {key: _strings(key, table.get(key, [])) for key in _LISTS}
    per_file = table.get("per-file-ignores", {})
    if not isinstance(per_file, Mapping):
        raise UsageError('`per-file-ignores` must be a table, such as {"tests/*" = ["EH201"]}')
    ignores = [(Patterns(root, [files]), _strings(files, per_file[files])) for files in per_file]

    select = lists["select"] if "select" in table else None
    selection = Selection(select, lists["extend-select"], lists["ignore"])
    selection.applied_to(())  # Fails now on an unknown code, whichever files are checked.
    Selection(ignore=tuple(code for _, codes in ignores for code in codes)).applied_to(())
    exclude, extend = Exclusions(root, lists["exclude"]), Exclusions(root, lists["extend-exclude"])
    baseline = _path("baseline", table["baseline"], root) if "baseline" in table else None
    for key in _CONVENTIONS:
        for name in lists[key]:
            if not re.fullmatch(r"[\w*?]+(\.[\w*?]+)*", name):
                raise UsageError(f'`{key}` takes dotted names, such as "acme.name", not "{name}"')
    conventions = Conventions(*(lists[key] for key in _CONVENTIONS))
    wrap = table.get("wrap", True)
    if not isinstance(wrap, bool):
        raise UsageError("`wrap` must be true or false")
    return Settings(selection, exclude, extend, ignores, conventions, baseline, wrap)


def _path(key: str, value: object, root: Path) -> Path:
    if not isinstance(value, str) or not value or "\0" in value:
        raise UsageError(f"`{key}` must be a file's path, as a string")
    return Path(os.path.normpath(root / value))


def _strings(key: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise UsageError(f"`{key}` must be a list of strings")
    return tuple(value)
