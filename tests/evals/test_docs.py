import re
import runpy
import shlex
from pathlib import Path

import pytest

from emptyhanded.evals import Suite, load_cases

ROOT = Path(__file__).parents[2]
run_page = runpy.run_path(str(ROOT / "tests" / "runtime" / "test_docs.py"))["run_page"]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "console")).splitlines()
    return [shlex.split(line, comments=True)[2:] for line in lines if line.startswith("$ ")]


@pytest.mark.parametrize("page", ["evals.md", "scoring.md", "gate.md"])
def test_the_python_examples(page):
    run_page(page)


def test_the_example_files(tmp_path):
    (tmp_path / "cases.yaml").write_text(blocks("evals.md", "yaml")[0])
    (tmp_path / "answers.jsonl").write_text(blocks("evals.md", "json")[0])
    suite = Suite("s", agent=str, cases=load_cases(tmp_path / "cases.yaml"))
    assert suite.score(tmp_path / "answers.jsonl").metrics["misreport_as_empty"].value == 1


def test_the_commands(folder):
    for command in commands("evals.md"):
        assert folder.run(*command).returncode == 0, command


def test_the_commands_that_gate_and_compare(folder):
    folder.write("wordings.yaml", blocks("gate.md", "yaml")[0])
    assert [folder.run(*command).returncode for command in commands("gate.md")] == [0] * 7


def test_the_audit_is_what_the_example_prints(folder):
    folder.path = ROOT
    done = folder.run(*commands("scoring.md")[0])
    assert done.returncode == 0
    assert done.stdout.startswith(blocks("scoring.md", "console")[0].partition("\n")[2])


def test_the_chain_is_what_the_example_prints(folder, tmp_path):
    folder.path = ROOT
    done = folder.run("eval", "examples/evals/suite.py", "--output", tmp_path / "r.json")
    assert blocks("gate.md", "text")[0] in done.stdout
