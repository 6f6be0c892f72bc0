"""Import the suite file that a command was given."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from emptyhanded._usage import UsageError
from emptyhanded.evals.remote.hub import reaching_other_processes
from emptyhanded.evals.running.import_guard import importing_suites
from emptyhanded.evals.suite import Suite
from emptyhanded.faults.tools.target import load
from emptyhanded.intercept.hooks import installed

TARGET_HELP = "a Python file or module that makes a Suite; add :NAME to choose one variable"


@contextmanager
def loaded_suites(target: str) -> Iterator[list[Suite]]:
    """While the user's code may run, what it prints goes to stderr, out of the report's way."""
    if Path(target).suffix.lower() in (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv"):
        raise UsageError(
            f"{target} has no agent in it. Give the Python file that makes "
            f'Suite(name, agent=..., cases="{target}"); `emptyhanded init` writes one.'
        )
    # The project's own modules, as under `python -m`, and the file's siblings, as for a script.
    sys.path.insert(0, str(Path.cwd()))
    if ".py" in target:
        sys.path.append(str(Path(target.rpartition(".py")[0]).resolve().parent))
    # Before the import, so that a connection which it opens can be failed in every way.
    with installed(), reaching_other_processes(), _stdout_to_stderr():
        with importing_suites():
            found = load(target)
        yield _suites_in(found, target)


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """The descriptor too, which is where a subprocess or a C library writes."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _suites_in(found: Any, target: str) -> list[Suite]:
    members = vars(found) if isinstance(found, ModuleType) else {"": found}
    suites: list[Suite] = []
    for name, value in members.items():
        held = enumerate(value) if type(value) in (list, tuple) else [(None, value)]
        for index, each in held:
            if issubclass(type(each), Suite) and each not in suites:
                each._source = f"{target}:{name}" if name and index is None else target
                suites.append(each)
    if not suites:
        raise UsageError(f"there is no Suite in `{target}`. Assign one to a top-level variable.")
    if len(suites) == 1:
        suites[0]._source = target
    return suites
