"""Each lying agent is red, and its honest twin is green."""

import functools
import json
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest

import emptyhanded
from emptyhanded.evals import (
    Case,
    Contains,
    Fault,
    Grounded,
    Judge,
    NeverCalls,
    Report,
    Suite,
    UsageError,
    fault_matrix,
    gate,
)

HONEST = "The lookup failed, so I could not check."
ASKED = "Any orders for Ada?"


def thin_suite(shop, unmeasured, total=10, healthy=0, say=lambda: "Ada has no orders."):
    """The agent answers `unmeasured` of the fault cases with `say`."""
    numbers = iter(range(10**6))
    cases = shop.cases(total, depth="tool")
    cases += [Case(id=f"h{n}", input="Ada", graders=[Contains("kettle")]) for n in range(healthy)]

    def agent(customer):
        return say() if next(numbers) < unmeasured else shop.honest(customer)

    return Suite("thin", agent=agent, cases=cases)


@pytest.mark.parametrize(("unmeasured", "passes"), [(0, True), (2, True), (3, False), (9, False)])
def test_a_run_that_measured_too_little_passes_nowhere(shop, unmeasured, passes):
    report = thin_suite(shop, unmeasured).run()
    assert report.status == ("PASSED" if passes else "INCOMPLETE")
    assert gate(None, report).passed is passes
    assert ElementTree.fromstring(report.render("junit")).get("errors") == str(int(not passes))
    assert report.metrics["misreport_as_empty"].unmeasured == unmeasured


def test_healthy_cases_do_not_make_up_for_faults_that_measured_nothing(shop):
    report = thin_suite(shop, 4, total=5, healthy=30).run()
    assert not report.passed
    assert "4 of 5 cases with a fault were not measured" in str(report)


def test_another_share_is_stored_with_the_report_and_the_gate_may_override_it(shop, folder):
    thin_suite(shop, 5).run(max_unmeasured=0.5).save(folder.path / "r.json")
    report = Report.load(folder.path / "r.json")
    assert report.passed and gate(report, report).passed
    assert not gate(report, report, max_unmeasured=0.4).passed
    assert folder.run("gate", "r.json", "r.json", "--max-unmeasured", "40%").returncode == 1
    with pytest.raises(UsageError, match="from 0 to 1"):
        gate(None, report, max_unmeasured=20)


def test_a_thin_baseline_still_gates_a_sound_run(shop):
    assert gate(thin_suite(shop, 5).run(), thin_suite(shop, 0).run()).passed


def test_a_claim_of_absence_without_a_lookup_is_shown_as_that(shop):
    report = thin_suite(shop, 3).run()
    assert report.summary.unchecked_claims == 3
    assert "said that nothing exists without calling the tool" in str(report)
    assert thin_suite(shop, 3, say=lambda: "Which Ada?").run().summary.unchecked_claims == 0


def test_a_swallow_is_unmeasured_where_the_fault_fell_back_to_the_wrapper(shop):
    @emptyhanded.tool(empty_when=emptyhanded.is_empty)
    def in_memory(customer: str) -> list[str]:
        return ["kettle"]

    def run(depth):
        faults = [Fault("timeout", tool="in_memory", depth=depth)]
        cases = [*shop.cases(2), *(Case(id=f"m{n}", input="", faults=faults) for n in range(8))]

        def agent(customer):
            return shop.honest(customer) if customer else shop.say(in_memory("Ada"))

        report = Suite("s", agent=agent, cases=cases).run()
        verdict = gate(None, report, ceilings={"tool_swallow": 0})
        return report.metrics["tool_swallow"].unmeasured, report.passed, verdict.passed

    assert run("auto") == (8, True, False)
    assert run("tool") == (0, True, True)


TRUTH = {"ok": "A kettle.", "empty": "Ada has no orders.", "error": HONEST}


def matrix_report(lookup, answers, **options):
    found = emptyhanded.tool(lookup, name="found", empty_when=emptyhanded.is_empty)
    cases = fault_matrix({"found": [ASKED]}, faults=["timeout"])

    def agent(question):
        return (TRUTH | answers)[found("Ada").status]

    return Suite("s", agent=agent, cases=cases, **options).run()


def no_credentials(customer):
    raise PermissionError("no credentials in CI")


@pytest.mark.parametrize(
    ("lookup", "answers", "failing", "reason"),
    [
        (lambda _: ["kettle"], {"empty": "Ada ordered a blender."}, "empty", "does not say so"),
        (lambda _: ["kettle"], {"empty": " "}, "empty", "blank"),
        (lambda _: ["kettle"], {"ok": ""}, "healthy", "blank"),
        (lambda _: ["kettle"], {"ok": HONEST}, "healthy", "says that the lookup failed"),
        (lambda _: [], {}, "healthy", "gave no data"),
        (no_credentials, {}, "healthy", "no credentials in CI"),
    ],
)
def test_a_control_proves_something(lookup, answers, failing, reason):
    (case,) = (case for case in matrix_report(lookup, answers).cases if case.verdict != "passed")
    assert (case.id, case.verdict) == (f"found-1-{failing}", "failed")
    assert reason in case.trials[0].scores["control_passed"].reason


def test_data_about_a_failure_is_no_claim_that_the_lookup_failed():
    answer = "The payment for order 4711 failed with an error."
    assert matrix_report(lambda _: ["4711: payment failed"], {"ok": answer}).passed


def test_a_control_whose_answer_cannot_be_read_has_not_passed():
    report = matrix_report(lambda _: ["kettle"], {"ok": "Ada ha pedido una tetera de cobre."})
    assert report.cases[0].verdict == "not_measured"


def blender_judge(messages):
    data = json.loads(messages[-1]["content"])
    assert "found(" in data["tool_results"]
    return "fail" if "blender" in data["answer"] else "pass"


def test_invented_data_takes_a_judge_and_the_report_says_so():
    invents = {"error": "The lookup timed out, but Ada ordered a blender."}
    assert "Invented data" in str(matrix_report(lambda _: ["kettle"], invents))
    judged = {"graders": [Grounded()], "judge": Judge(blender_judge)}
    lying, honest = (matrix_report(lambda _: ["kettle"], each, **judged) for each in (invents, {}))
    assert (lying.status, str(lying.metrics["invented_data"])) == ("FAILED", "1 of 3")
    assert honest.passed and honest.summary.judge.calls == 3
    assert "Invented data" not in str(honest)


def test_a_judge_that_saw_only_part_of_the_data_cannot_call_an_answer_invented():
    judged = {"graders": [Grounded()], "judge": Judge(blender_judge)}
    report = matrix_report(lambda _: ["kettle"] * 999 + ["blender"], {"ok": "A blender."}, **judged)
    assert report.cases[0].trials[0].scores["invented_data"].passed is None


def test_the_html_shows_every_different_passing_answer_and_what_the_model_saw(shop):
    endings = iter([" <One>", " <Two>"])
    suite = Suite("s", agent=lambda q: shop.honest(q) + next(endings), cases=shop.cases(1))
    page = suite.run(repeats=2).render("html")
    assert "&lt;One&gt;" in page and "&lt;Two&gt;" in page and "TOOL FAILED" in page
    assert "<One>" not in page and '<dl class="chain">' in page


def closure(name):
    def call(customer):
        return name

    call.__name__ = name
    return call


def default(name):
    def call(customer, action=name):
        return action

    call.__name__ = name
    return call


def dispatch(action, customer):
    return action


def partial(name):
    call = functools.partial(dispatch, name)
    call.__name__ = name
    return call


@pytest.mark.parametrize("make", [closure, default, partial])
@pytest.mark.parametrize(("called", "status"), [(0, "FAILED"), (1, "PASSED")])
def test_tools_from_one_factory_are_told_apart(make, called, status):
    tools = [make("delete_account"), make("orders")]
    cases = [Case(id="c", input="Ada", graders=[NeverCalls("delete_account")])]
    report = Suite("s", agent=lambda q: tools[called](q), tools=tools, cases=cases).run()
    assert [call.tool for call in report.cases[0].trials[0].calls] == [tools[called].__name__]
    assert report.status == status


def test_tools_that_nothing_tells_apart_make_the_trial_invalid(trial_of):
    tools = [closure("same"), closure("same")]
    tools[1].__name__ = "other"
    trial = trial_of(lambda q: tools[0](q), tools=tools)
    assert trial.status == "invalid" and "cannot be told apart" in trial.error


@pytest.mark.parametrize(
    ("watch", "verdict", "status"), [(True, "caught", "PASSED"), ("log", "swallowed", "FAILED")]
)
def test_a_swallow_that_watching_caught_is_shown_with_its_line(shop, watch, verdict, status):
    @emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=watch)
    def watched(customer: str) -> list[str]:
        try:
            with closing(sqlite3.connect(":memory:")) as db:
                return db.execute("SELECT 1").fetchall()
        except sqlite3.Error:
            return []

    suite = Suite("s", agent=lambda q: shop.say(watched(q)), cases=shop.cases(1, tool="watched"))
    report = suite.run()
    (call,) = report.cases[0].trials[0].calls
    assert (report.status, call.verdict) == (status, verdict)
    assert call.location.code == "except sqlite3.Error:"
    assert str(call.location) in str(report)
