"""`init`, `eval`, `gate` and `report`, as a user runs them."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from emptyhanded.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "evals"


def test_init_writes_a_suite_that_runs_at_once(folder):
    assert folder.run("init", "evals").returncode == 0
    done = folder.run("eval", "evals/suite.py", "--output-format", "json")
    assert done.returncode == 0
    assert json.loads(done.stdout)["summary"]["cases"] == {
        "passed": 5,
        "failed": 0,
        "not_measured": 0,
    }
    assert (folder.path / ".emptyhanded" / "orders.json").read_text() == done.stdout
    again = folder.run("init", "evals")
    assert again.returncode == 2 and "already exists" in again.stderr


def test_the_example_is_red_before_fix_and_green_after(folder):
    shutil.copytree(EXAMPLE, folder.path / "shop")
    red = folder.run("eval", "shop/suite.py", "--output", "red.json")
    assert red.returncode == 1
    assert "Swallowed at  shop/store.py:23 in find_orders" in red.stdout
    assert "6 on the tool, 0 on the model" in red.stdout

    rerun = next(line for line in red.stdout.splitlines() if "Rerun" in line)
    alone = folder.run(*shlex.split(rerun)[2:])
    assert (alone.returncode, "0 passed, 1 failed" in alone.stdout) == (1, True)

    folder.run("fix", "shop", "--unsafe-fixes")
    green = folder.run("eval", "shop/suite.py", "--output", "green.json", "--baseline", "red.json")
    assert (green.returncode, "22 passed" in green.stdout) == (0, True)
    assert green.stdout.endswith("Gate passed\n")
    back = folder.run("gate", "green.json", "red.json", "--output-format", "json")
    reasons = {reason["code"] for reason in json.loads(back.stdout)["reasons"]}
    assert (back.returncode, reasons) == (1, {"swallow", "regression"})


def test_a_file_that_runs_its_suite_on_import_is_stopped(folder):
    folder.write(
        "suite.py",
        """
        from emptyhanded.evals import Case, Suite
        suite = Suite("s", agent=lambda q: open("called", "w"), cases=[Case(id="a", input="x")])
        try:
            suite.run()
        except Exception:
            pass
        """,
    )
    done = folder.run("eval", "suite.py")
    assert done.returncode == 2
    assert "suite.py:5" in done.stderr and '__name__ == "__main__"' in done.stderr
    assert not (folder.path / "called").exists()


def test_one_of_several_suites_is_chosen_and_its_prints_stay_out_of_the_report(folder):
    folder.write(
        "suite.py",
        """
        import sys
        from emptyhanded.evals import Case, Suite
        print("loading")
        cases = [Case(id="a", input="x")]
        first = Suite("one", agent=lambda q: print("asked") or sys.exit(0), cases=cases)
        second = Suite("two", agent=str, cases=cases)
        """,
    )
    assert "suite.py:first, suite.py:second" in folder.run("eval", "suite.py").stderr
    done = folder.run("eval", "suite.py:first", "--output-format", "json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "INCOMPLETE")
    assert folder.run("eval", "suite.py:first", "--exit-zero").returncode == 0


def test_report_merges_shards_and_writes_each_format(shop, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for shard in (1, 2):
        shop.lying_on({0}, shard=(shard, 2), output=f"{shard}.json")
    for name, start in [
        ("all.json", "{"),
        ("r.html", "<!doc"),
        ("r.xml", "<?xml"),
        ("r.md", "## "),
    ]:
        assert main(["report", "1.json", "2.json", "--output", f"out/{name}"]) == 0
        assert Path("out", name).read_text(encoding="utf-8").startswith(start)
    assert main(["gate", "out/all.json", "2.json", "1.json", "--floor", "pass_rate=90%"]) == 0
    assert main(["gate", "out/all.json", "1.json", "--output-format", "markdown"]) == 1
    assert "missing shards: 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("eval missing.py", "is not a Python file"),
        ("eval cases.yaml", "has no agent in it"),
        ("eval s.py --output r.json --baseline r.json", "would be overwritten"),
        ("eval s.py --output r.html", "saves the JSON report"),
        ("eval s.py --floor pass_rate", "takes METRIC=RATE"),
        ("eval s.py --answers r.json --shard 1/2", "is for running the agent"),
        ("gate r.json missing.json", "cannot read missing.json"),
        ("gate r.json r.json --ceiling misreport=0", "there is no metric `misreport`"),
        ("report r.json --output r.json --output-format html", "would be lost"),
        ("report r.json --output r.json/x.md", "cannot write"),
    ],
)
def test_bad_usage_exits_2_and_says_why(shop, tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # So that the command's additions are undone.
    shop.lying_on((), count=1, output="r.json")
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err
