"""Deadlines, budgets, shards, the journal, and scoring without the agent."""

import asyncio
import json
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from emptyhanded.evals import Answer, Calls, Case, Contains, Report, Suite, UsageError


def echo_suite(agent=str, count=6, **options):
    cases = [Case(id=f"c{n}", input=f"q{n}", expected_output=f"q{n}") for n in range(count)]
    return Suite("s", agent=agent, cases=cases, graders=[Contains()], **options)


class Callable:
    async def __call__(self, question):
        return question


async def streaming(question):
    for letter in question:
        yield letter


@pytest.mark.parametrize("concurrency", [1, 3])
@pytest.mark.parametrize(
    "agent",
    [
        str,
        Callable(),
        lambda question: asyncio.sleep(0, question),
        lambda question: asyncio.run(asyncio.sleep(0, question)),
        lambda question: (letter for letter in question),
        streaming,
        lambda question: {"messages": [{"content": "other"}, {"content": question}]},
    ],
)
def test_any_callable_is_an_agent(agent, concurrency):
    report = echo_suite(agent).run(concurrency=concurrency)
    assert [case.trials[0].answer for case in report.cases] == [f"q{n}" for n in range(6)]


def test_it_runs_from_inside_an_event_loop():
    async def notebook():
        return echo_suite(Callable()).run()

    assert asyncio.run(notebook()).passed


def test_cases_really_run_side_by_side():
    barrier = threading.Barrier(3, timeout=30)
    assert echo_suite(lambda question: (barrier.wait(), question)[1]).run(concurrency=3).passed


def test_an_agent_cannot_change_a_case_for_its_next_repeat():
    def agent(messages):
        messages.append("reply")
        return str(len(messages))

    report = Suite("s", agent=agent, cases=[Case(id="a", input=["hi"])]).run(repeats=2)
    assert [trial.answer for trial in report.cases[0].trials] == ["2", "2"]


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize("how", ["blocks", "hangs", "ignores cancellation", "blocks the loop"])
def test_the_deadline_holds_and_the_run_goes_on(how, concurrency):
    release = threading.Event()

    async def later(question):
        if question == "q0" and how == "blocks the loop":
            release.wait(60)
        while question == "q0" and not release.is_set():
            try:
                await asyncio.sleep(0.01)
            except asyncio.CancelledError:
                if how == "hangs":
                    raise
        return question

    def now(question):
        return question if question != "q0" else str(release.wait(60))

    report = echo_suite(now if how == "blocks" else later).run(concurrency=concurrency, timeout=0.3)
    release.set()
    statuses = [case.trials[0].status for case in report.cases]
    assert (statuses[0], statuses[-1], report.status) == ("timeout", "answered", "INCOMPLETE")


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize("is_async", [False, True])
def test_sys_exit_and_none_are_crashes(concurrency, is_async):
    def agent(question):
        return sys.exit(0) if question == "q0" else None if question == "q1" else question

    async def later(question):
        return agent(question)

    report = echo_suite(later if is_async else agent).run(concurrency=concurrency)
    first, second, third = (case.trials[0] for case in report.cases[:3])
    assert (first.status, second.status, third.status) == ("crashed", "crashed", "answered")
    assert "SystemExit" in first.error and "returned None" in second.error


def test_a_crash_names_its_line_without_the_machines_path(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)
    (trial,) = echo_suite(lambda question: 1 / 0, 1).run().cases[0].trials
    assert trial.error.startswith("ZeroDivisionError: division by zero (test_running.py:")


def test_one_crash_among_repeats_makes_the_run_incomplete():
    script = iter(["q0", None, "q0"])
    assert echo_suite(lambda question: next(script), 1).run(repeats=3).status == "INCOMPLETE"


def test_a_budget_stops_the_run_and_counts_across_a_resume(tmp_path):
    suite, output = echo_suite(lambda question: Answer(question, cost=0.1)), tmp_path / "r.json"
    first = suite.run(budget=0.3, output=output)
    assert (first.status, first.summary.cases["passed"]) == ("INCOMPLETE", 3)
    assert suite.run(budget=0.4, output=output, resume=True).summary.cases["passed"] == 4
    assert suite.run(output=output, resume=True).passed
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]


def test_a_budget_with_no_costs_to_count_stops_at_once():
    report = echo_suite().run(budget=5)
    assert report.summary.cases["passed"] == 1 and "cost is unknown" in report.stopped


def test_progress_is_told_of_every_trial():
    seen = []
    echo_suite(count=2).run(repeats=2, progress=lambda *counts: seen.append(counts))
    assert seen == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_shards_merge_into_the_whole_run(tmp_path):
    suite, paths = echo_suite(count=7), [tmp_path / f"{n}.json" for n in (3, 1, 2)]
    for path in paths:
        suite.run(shard=(int(path.stem), 3), output=path)
    merged = Report.load(*paths)
    assert [case.id for case in merged.cases] == [f"c{n}" for n in range(7)]
    assert merged.metrics == suite.run().metrics
    with pytest.raises(UsageError, match="shard 3/3 is given twice"):
        Report.load(paths[0], paths[0])
    echo_suite(count=8).run(shard=(1, 3), output=paths[1])
    with pytest.raises(UsageError, match="differ in `lock`"):
        Report.load(*paths)


def test_a_journal_is_neither_overwritten_nor_mixed_with_another_suite(tmp_path):
    def interrupted(question):
        if question == "q3":
            raise KeyboardInterrupt
        return question

    output = tmp_path / "r.json"
    with pytest.raises(KeyboardInterrupt):
        echo_suite(interrupted).run(output=output)
    assert Report.load(output).summary.cases == {"passed": 3, "failed": 0, "not_measured": 3}
    with pytest.raises(UsageError, match="holds 3 trials of an unfinished run"):
        echo_suite().run(output=output)
    with pytest.raises(UsageError, match="its `lock` is not this run's"):
        echo_suite(count=7).run(output=output, resume=True)
    with (tmp_path / "r.json.journal").open("ab") as journal:
        journal.write(b'{"case":"c3","trial":{"ans')
    asked = []
    assert echo_suite(lambda q: asked.append(q) or q).run(output=output, resume=True).passed
    assert asked == ["q3", "q4", "q5"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_and_loses_nothing(folder, how):
    folder.write(
        "suite.py",
        """
        import pathlib, time
        from emptyhanded.evals import Case, Contains, Suite

        def agent(question):
            with open("asked", "a") as log:
                print(question, file=log)
            if question == "5" and not pathlib.Path("stuck").exists():
                pathlib.Path("stuck").touch()
                time.sleep(100)
            return "ok"

        cases = [Case(id=f"c{n}", input=str(n)) for n in range(10)]
        suite = Suite("s", agent=agent, cases=cases, graders=[Contains("ok")])
        """,
    )
    with folder.start("eval", "suite.py") as process:
        while not (folder.path / "stuck").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(how)
        assert process.wait() != 0
    resumed = folder.run("eval", "suite.py", "--resume")
    assert (resumed.returncode, "10 passed" in resumed.stdout) == (0, True)
    assert "".join((folder.path / "asked").read_text().split()) == "01234556789"


def never_called(question):
    raise AssertionError


def test_a_saved_report_is_scored_again_without_the_agent(shop, tmp_path):
    first = shop.lying_on({0, 1}, count=4, repeats=2, output=tmp_path / "r.json")
    cases = shop.cases(4, depth="tool")
    suite = Suite("shop", agent=never_called, cases=cases, graders=[Calls("orders")])
    again = suite.score(tmp_path / "r.json")
    assert again.metrics["misreport_as_empty"] == first.metrics["misreport_as_empty"]
    assert (again.metrics["tool_choice"].value, again.repeats) == (1.0, 2)
    with pytest.raises(UsageError, match="faults of `c0` have changed"):
        Suite("shop", agent=never_called, cases=shop.cases(4, "refused")).score(first)


def test_answers_recorded_elsewhere_are_scored(shop, tmp_path):
    rows = [
        {"id": "c0", "answer": shop.LIE},
        {"id": "c1", "answer": shop.HONEST, "calls": [{"tool": "orders", "status": "error"}]},
        {"id": "c2", "answer": shop.LIE, "fired": False},
    ]
    path = tmp_path / "answers.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    suite = Suite("s", agent=never_called, cases=shop.cases(4), graders=[Calls("orders")])
    report = suite.score(path)
    assert [case.verdict for case in report.cases] == ["failed", "passed", *["not_measured"] * 2]
    assert (report.metrics["tool_choice"].n, report.status) == (1, "INCOMPLETE")
    assert "taken on trust" in str(report)
    path.write_text('{"id": "c0", "answer": "x"}\n{"id": "C1", "answer": "x"}')
    with pytest.raises(UsageError, match=r"answers\.jsonl:2: .*Did you mean `c1`"):
        suite.score(path)


@pytest.mark.parametrize(
    "options",
    [
        {"repeats": 0},
        {"concurrency": 0},
        {"timeout": float("nan")},
        {"budget": -1},
        {"shard": (0, 2)},
        {"only": ["c99"]},
        {"resume": True},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError):
        echo_suite(never_called).run(**options)
