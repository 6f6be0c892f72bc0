"""What users wrote and stored under an earlier release keeps working.

Each folder is named for a release's commit. That release wrote the stored files, as follows, and
they are never edited or made again:

    emptyhanded check --write-baseline
    emptyhanded eval suite.py --repeats 2 --output report.json
    INTERRUPT_AT=5 emptyhanded eval suite.py --output interrupted.json
    python program.py > program.txt
    python ../surface.py > surface.txt
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from emptyhanded.evals import Report

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/program.py"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "project"))


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def text(name):
    return Path(name).read_text(encoding="utf-8")


def holds(new, old):
    """Whether every stored value is still there. New fields may stand beside them."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_the_program_prints_the_same_and_its_stored_report_gates_a_new_run():
    assert python("program.py") == text("program.txt")


def test_no_name_argument_flag_rule_or_json_field_is_gone():
    today = python(HERE / "surface.py").splitlines()
    assert sorted(set(text("surface.txt").splitlines()) - set(today)) == []


def test_the_report_opens_whole():
    stored, report = json.loads(text("report.json")), Report.load("report.json")
    opened = json.loads(report.render("json"))
    for part in ("suite", "status", "lock", "repeats", "cases", "summary"):
        assert holds(opened[part], stored[part]), part
    for output_format in ("text", "markdown", "html", "junit"):
        assert "orders" in report.render(output_format)


def test_the_journal_resumes_without_repeating_its_trials():
    done = len(text("interrupted.json.journal").splitlines()) - 1
    cases = len(Report.load("report.json").cases)
    # The agent stops the run if it is asked once more than the cases that are left.
    command = ["-m", "emptyhanded", "eval", "suite.py", "--output", "interrupted.json", "--resume"]
    python(*command, INTERRUPT_AT=str(cases - done + 1))
    assert done == 4
    assert Report.load("interrupted.json").status == "PASSED"


def test_the_baseline_hides_its_findings_and_holds_no_stale_one():
    stored = text("emptyhanded-baseline.json")
    output = python("-m", "emptyhanded", "check", "--locked-baseline", "--no-cache")
    assert f"the baseline hides {len(json.loads(stored)['findings'])}" in output
    assert text("emptyhanded-baseline.json") == stored
