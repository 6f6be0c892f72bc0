"""mypy and pyright both see a tool's parameters and its `Result[T]`."""

import subprocess
import sys
from pathlib import Path

import pytest

USAGE = Path(__file__).parents[1] / "runtime" / "typed_usage.py"


@pytest.mark.parametrize(
    "checker",
    [["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable]],
    ids=["mypy", "pyright"],
)
def test_the_usage_file_checks(checker, tmp_path):
    command = [sys.executable, "-m", *checker, USAGE]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
