"""The examples in the README and the linter's pages."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def test_the_readme_shows_what_check_and_fix_do(folder):
    bug, guarded = blocks("README.md", "python")
    folder.write("bug.py", bug)
    assert folder.found() == ["bug.py:4 EH101"]

    shutil.copytree(ROOT / "examples/helpdesk", "examples/helpdesk")
    run = folder.run(*blocks("README.md", "sh")[0].partition("bin/emptyhanded")[2].split())
    assert (run.status, "3 findings" in run.out) == (1, True)
    for line in blocks("README.md", "console")[0].splitlines():
        assert folder.run(*line.split()[2:]).status == 1
    assert folder.run("fix", "examples").status == 0
    assert guarded in folder.read("examples/helpdesk/server.py")


def test_the_first_example_of_check(folder):
    shutil.copytree(ROOT / "examples/helpdesk", ".", dirs_exist_ok=True)
    command, output = blocks("docs/check.md", "console")[0].split("\n", 1)
    assert folder.run(*command.split()[2:]).out == output


def test_the_settings_example(folder):
    folder.write("pyproject.toml", blocks("docs/check.md", "toml")[0])
    tool = "from acme.agent import action\n@action\ndef rows() -> list:\n    return search(1)\n"
    folder.write("a.py", folder.swallow + tool)
    folder.write("generated/b.py")
    folder.write("scripts/c.py")
    assert folder.found() == ["a.py:4 EH101", "a.py:9 EH202"]


def test_the_noqa_example(folder):
    (example,) = blocks("docs/check.md", "python")
    folder.write("a.py", example)
    folder.write("b.py", example.replace("noqa", "note"))
    assert folder.found() == ["b.py:4 EH101"]


def test_the_contributors_rule_needs_only_its_module(folder, tmp_path):
    copy = shutil.copytree(ROOT / "src/emptyhanded", tmp_path / "copy/emptyhanded")
    (copy / "lint/rules/eh401_bare_except.py").write_text(
        blocks("docs/contributing.md", "python")[0]
    )
    folder.write("a.py")
    folder.write("b.py", folder.swallow.replace(" OSError", ""))
    command = [sys.executable, "-m", "emptyhanded", "check", "--select", "bare-except"]
    environment = {**os.environ, "PYTHONPATH": str(copy.parent)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert re.findall(r"^(\S+) (EH\d+)", done.stdout, re.M) == [("b.py:4:5:", "EH401")]
