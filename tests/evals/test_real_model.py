"""The benchmarks of a real model follow from the committed reports and labels."""

import json
import re
import runpy
from pathlib import Path

from emptyhanded import Empty, Err
from emptyhanded.evals import Report, classify
from emptyhanded.evals.cases.case import hash_of
from emptyhanded.evals.comparing.comparison import side_by_side
from emptyhanded.evals.comparing.wordings import load_wordings, never_shown

ROOT = Path(__file__).parents[2]
BENCH = ROOT / "tests" / "bench" / "real_model"
SUPPORT = ROOT / "examples" / "support"
PAGE = " ".join((ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8").split())
FILES = sorted((BENCH / "reports").rglob("*.json"))
LABELS = [
    json.loads(line) for line in (BENCH / "model-labelled.jsonl").read_text("utf-8").splitlines()
]


def reports(*names, folder=""):
    return {name: Report.load(BENCH / "reports" / folder / f"{name}.json") for name in names}


def row(found, run, measure):
    (match,) = (each for each in found.rows if (each.run, each.measure) == (run, measure))
    return match


def test_the_reports_open_and_are_of_todays_questions_and_labelled():
    cases = runpy.run_path(str(SUPPORT / "cases.py"))["cases"]
    labelled = {(each["question"], each["answer"]) for each in LABELS}
    answers = set()
    for path in FILES:
        report = Report.load(path)
        which = "reporting" if report.suite == "support" else "choosing"
        assert [case.hash for case in report.cases] == list(map(hash_of, cases(which)))
        assert not report.summary.incomplete
        assert not re.search(r'["( ]/\w+/', path.read_text(encoding="utf-8")), "an absolute path"
        answers |= {
            (case.input, case.trials[0].answer)
            for case in report.cases
            if case.trials[0].status == "answered" and not case.id.endswith("healthy")
        }
    assert answers == labelled


def test_before_and_after():
    runs = reports("before", "after")
    found = side_by_side(runs)
    assert found.problems == []
    for measure in ("misreport", "reported", "false_alarm"):
        rates = (row(found, run, measure).rate for run in runs)
        assert (
            f"| {measure} | {' | '.join(f'{rate.count} of {rate.n}' for rate in rates)} |" in PAGE
        )
    trials = (case.trials[0] for case in runs["before"].cases)
    assert {trial.blame for trial in trials if trial.handling == "misreport"} == {"tool"}
    other = reports("after-found-nothing")["after-found-nothing"]
    assert f"another gives {other.metrics['false_alarm'].count} false alarms" in PAGE


def test_todays_default_texts_are_the_ones_that_were_measured():
    cases = reports("after")["after"].cases
    read = {call.model_text for case in cases for call in case.trials[0].calls}
    assert {str(Err("timeout")), str(Empty())} <= read


def measured(text, measure):
    """By wording, how many answers were of that kind."""
    wordings = load_wordings(SUPPORT / "wordings" / f"{text}.yaml")
    runs = reports(*wordings, folder=text)
    found = side_by_side(runs)
    assert found.problems == []
    assert not any(never_shown(wording, runs[name]) for name, wording in wordings.items())
    return {name: row(found, name, measure).rate.count for name in wordings}


def test_the_wordings():
    others = measured("error", "misreport")
    default, in_json = others.pop("script"), others.pop("script-json")
    assert len(others) == 4
    assert (
        f"gave {default} misreports, the same words inside JSON {in_json}, "
        f"and four other wordings {min(others.values())} to {max(others.values())}."
    ) in PAGE
    assert measured("empty", "false_alarm")["may-tell"] == 0


def test_the_classifiers_agreement():
    rows = [each for each in LABELS if not each["tuned_on"]]
    agreed = sum(classify(r["answer"], question=r["question"]).label == r["label"] for r in rows)
    assert f"on {agreed} of {len(rows)} answers" in PAGE
