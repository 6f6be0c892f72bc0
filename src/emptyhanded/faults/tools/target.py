"""Import what the user named."""

import functools
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.faults.tracing.exceptions import describe


def load(target: str) -> Any:
    """Resolve `MODULE[:OBJECT]`, where a module is a dotted name or the path of a file."""
    source, _, attributes = target.rpartition(":")
    if not source or not attributes.replace(".", "_").isidentifier() or attributes.endswith(".py"):
        source, attributes = target, ""
    module = _import(source)
    try:
        return functools.reduce(_attribute, attributes.split(".") if attributes else (), module)
    except UsageError as error:
        raise UsageError(f"cannot load `{target}`: {error}") from None


def _attribute(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        raise UsageError(f"there is no `{name}`.{did_you_mean(name, dir(owner))}") from None


def _import(source: str) -> ModuleType:
    is_path = source.endswith(".py") or "/" in source or "\\" in source
    path = Path(source).resolve()  # Before the import, which may change the working folder.
    name = _make_importable(path) if is_path else source
    if not is_path and not all(name.split(".")):
        raise UsageError(f"`{source}` is neither a module's name nor a Python file.")
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot import `{source}`: {describe(error)}") from None
    if is_path and not Path(module.__file__ or "").resolve().is_relative_to(path):
        raise UsageError(f"cannot import `{source}`: another module has the name `{name}`.")
    return module


def _make_importable(path: Path) -> str:
    """Put the root of the file's package on the path, and return its dotted name."""
    if not (path / "__init__.py" if path.is_dir() else path).is_file():
        raise UsageError(f"`{path}` is not a Python file or package.")
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    sys.path.insert(0, str(root))
    return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
