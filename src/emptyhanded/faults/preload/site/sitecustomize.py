"""Python imports this at start-up when its folder is on PYTHONPATH.

Launchers and old interpreters import it too, so its syntax must suit any Python 3.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

_HERE = Path(__file__).parent
_OLDEST_PYTHON = (3, 10)


def _load(name, folders):  # type: ignore[no-untyped-def]
    spec = PathFinder.find_spec(name, folders)
    if spec and spec.loader:
        sys.modules[name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.path[:] = [folder for folder in sys.path if Path(folder) != _HERE]
if "EMPTYHANDED_CHANNEL" in os.environ and sys.version_info >= _OLDEST_PYTHON:
    # The parent's copy of this package, without the other packages that are installed beside it.
    _load("emptyhanded", [str(_HERE.parents[3])])  # type: ignore[no-untyped-call]
    from emptyhanded.faults.preload.link import start

    start()
# This file hides the interpreter's own, such as Debian's.
_load("sitecustomize", sys.path)  # type: ignore[no-untyped-call]
