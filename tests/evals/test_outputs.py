"""The commands lose no file, keep their output clean, and end."""

import json
from pathlib import Path

import pytest

from emptyhanded.cli import main

SUITE = """
import os, subprocess, sys, threading
from concurrent.futures import ThreadPoolExecutor
from emptyhanded.evals import Case, Contains, Suite
def agent(question):
    {body}
    return "Paris"
case = Case(id="a", input="x", expected_output="Paris", graders=[Contains()])
suite = Suite("s", agent=agent, cases=[case])
"""


def write_suite(folder, body="pass"):
    folder.write("g.py", SUITE.format(body=body))


def test_an_output_replaces_only_its_own_kind(folder):
    write_suite(folder)
    for command, name in [("eval", "r.json"), ("validate", "v.json")] * 2:
        assert folder.run(command, "g.py", "--output", name).returncode == 0
    for command in [
        "eval g.py --output g.py",
        "eval g.py --output v.json",
        "validate g.py --output g.py",
        "validate g.py --output r.json",
        "report r.json --output g.py",
    ]:
        target = folder.path / command.split()[-1]
        before = target.read_bytes()
        done = folder.run(*command.split())
        assert (done.returncode, "would be lost" in done.stderr) == (2, True)
        assert target.read_bytes() == before


@pytest.mark.parametrize("liars", [(), {0}])
@pytest.mark.parametrize("name", ["o.json", "o.md", "o.html", "o.xml", "o.txt"])
def test_report_renews_its_own_file_and_no_other(shop, tmp_path, monkeypatch, name, liars):
    monkeypatch.chdir(tmp_path)
    shop.lying_on(liars, count=2, output="r.json")
    assert [main(["report", "r.json", "--output", name]) for _ in range(2)] == [0, 0]
    Path(name).write_text("## My notes")
    assert main(["report", "r.json", "--output", name]) == 2


@pytest.mark.parametrize("concurrency", [1, 2])
def test_a_stuck_thread_does_not_keep_the_process_alive(folder, concurrency):
    write_suite(folder, "ThreadPoolExecutor().submit(threading.Event().wait).result()")
    done = folder.run("eval", "g.py", "--timeout", "0.2", "--concurrency", concurrency)
    assert (done.returncode, "INCOMPLETE" in done.stdout) == (1, True)


def test_changing_folder_does_not_move_the_report(folder):
    (folder.path / "away").mkdir()
    write_suite(folder, "os.chdir('away')")
    assert folder.run("eval", "g.py", "--output", "r.json").returncode == 0
    assert [path.name for path in folder.path.glob("r.json*")] == ["r.json"]
    assert not list((folder.path / "away").iterdir())


def test_a_subprocess_stays_out_of_the_json(folder):
    write_suite(folder, "subprocess.run([sys.executable, '-c', 'print(\"noise\")'])")
    done = folder.run("eval", "g.py", "--output-format", "json")
    assert (json.loads(done.stdout)["status"], "noise" in done.stderr) == ("PASSED", True)


def test_the_gate_fails_beside_an_unfinished_journal(shop, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shop.lying_on((), output="r.json")
    assert main(["gate", "r.json", "r.json"]) == 0
    Path("r.json.journal").write_text("{}\n")
    assert main(["gate", "r.json", "r.json"]) == 1
    assert "r.json.journal is an unfinished run's" in capsys.readouterr().out


def test_a_suite_may_change_folder_while_it_is_imported(folder):
    (folder.path / "away").mkdir()
    folder.write("g.py", SUITE.format(body="pass") + "os.chdir('away')")
    assert folder.run("eval", "g.py", "--output", "r.json").returncode == 0
    assert (folder.path / "r.json").exists()
