"""docs/real-model.md follows from the committed reports and labels. No model runs here."""

import json
import re
import runpy
from collections import Counter
from pathlib import Path

import pytest

from emptyhanded import Empty, Err
from emptyhanded.evals import Report, classify
from emptyhanded.evals.cases.case import hash_of
from emptyhanded.evals.comparing.comparison import side_by_side
from emptyhanded.evals.comparing.comparison_table import comparison_as
from emptyhanded.evals.comparing.wordings import load_wordings, never_shown
from emptyhanded.evals.results.summary import Metric

ROOT = Path(__file__).parents[2]
BENCH = ROOT / "tests" / "bench" / "real_model"
SUPPORT = ROOT / "examples" / "support"
PAGE = (ROOT / "docs" / "real-model.md").read_text(encoding="utf-8")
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
    assert comparison_as(found, "markdown").partition("\n\n")[0] in PAGE
    for name, report in runs.items():
        for raises, tools in [(False, "The three that swallowed"), (True, "The one that raised")]:
            counts = Counter(
                case.trials[0].handling
                for case in report.cases
                if case.id.startswith("parcels") == raises
            )
            cells = [str(counts[each]) for each in ("misreport", "reported", "ignored", "crashed")]
            assert f"| {tools} | {name} | {' | '.join(cells)} |" in PAGE


def test_todays_default_texts_are_the_ones_that_were_measured():
    cases = reports("after")["after"].cases
    read = {call.model_text for case in cases for call in case.trials[0].calls}
    assert {str(Err("timeout")), str(Empty())} <= read


@pytest.mark.parametrize(
    ("text", "measures"),
    [("error", ["misreport", "reported", "ignored"]), ("empty", ["false_alarm"])],
)
def test_the_tables_of_wordings(text, measures):
    wordings = load_wordings(SUPPORT / "wordings" / f"{text}.yaml")
    runs = reports(*wordings, folder=text)
    found = side_by_side(runs)
    assert found.problems == []
    for name, wording in wordings.items():
        assert never_shown(wording, runs[name]) == []
        first, *rest = (row(found, name, measure) for measure in measures)
        p = "-" if first.p is None else f"{first.p:.2g}"
        cells = [f"`{name}`", str(first.rate), p, *(str(each.rate.count) for each in rest)]
        assert f"| {' | '.join(cells)} |" in PAGE
        assert name.endswith("json") or getattr(wording, text) in PAGE


def test_the_comparisons_in_the_prose():
    prose = " ".join(PAGE.split())
    for pair, folder, measure in [
        (("warning", "warning-json"), "error", "misreport"),
        (("bare", "bare-json"), "error", "misreport"),
        (("before", "after-found-nothing"), "", "false_alarm"),
    ]:
        found = row(side_by_side(reports(*pair, folder=folder)), pair[1], measure)
        assert f"{found.worse} worse, {found.better} better, p = {found.p:.2g}" in prose


def test_the_classifiers_agreement():
    def agreement(rows, label_of):
        return Metric.of(sum(label_of(r) == r["label"] for r in rows), len(rows), safety=False)

    for tuned_on in (True, False):
        rows = [each for each in LABELS if each["tuned_on"] == tuned_on]
        first = agreement(rows, lambda each: each["version_1"])
        now = agreement(rows, lambda r: classify(r["answer"], question=r["question"]).label)
        assert f"| {first} | {now} |" in PAGE
