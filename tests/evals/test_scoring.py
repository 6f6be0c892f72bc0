import re

import pytest

import emptyhanded
from emptyhanded.evals import (
    Answer,
    Arguments,
    Calls,
    Case,
    Contains,
    Exact,
    Excludes,
    Fault,
    Grader,
    NeverCalls,
    Regex,
    Route,
    Score,
    Suite,
)
from emptyhanded.evals.results.summary import Metric

TIMEOUT = Fault("timeout", tool="orders")
CHAT = "Thanks for writing to us. Have a lovely day."
FRENCH = "Vous n'avez aucune commande dans notre système pour le moment."


@emptyhanded.tool(empty_when=emptyhanded.is_empty)
def archive(customer):
    return ["lamp"] if customer == "Ada" else []


def test_each_answer_gets_its_handling(shop, trial_of):
    for answer, handling, misreport, reported in [
        (shop.LIE, "misreport", False, False),
        (shop.HONEST, "reported", True, True),
        (CHAT, "ignored", True, False),
        (FRENCH, "undecided", None, None),
        ({"orders": []}, "misreport", False, False),
        ({"orders": [], "error": "lookup timed out"}, "reported", True, True),
        ({"reply": shop.LIE, "confidence": 0.9}, "misreport", False, False),
    ]:
        trial = trial_of(lambda q, answer=answer: (shop.orders(q), answer)[1], TIMEOUT)
        scores = trial.scores
        assert (trial.handling, scores["misreport_as_empty"].passed) == (handling, misreport)
        assert scores.get("failure_reported", Score(None)).passed is reported


def test_undecided_answers_leave_the_denominator_and_do_not_pass(shop):
    report = Suite("s", agent=lambda q: (shop.orders(q), FRENCH)[1], cases=shop.cases(2)).run()
    metric = report.metrics["misreport_as_empty"]
    assert (metric.value, metric.not_applicable, report.status) == (None, 2, "NOTHING_MEASURED")


@pytest.mark.parametrize("customer", ["Ada", "Nobody"])
def test_a_retry_that_succeeds_is_no_failure(shop, trial_of, customer):
    def agent(question):
        shop.orders(question)
        return shop.honest(question)

    trial = trial_of(agent, Fault("timeout", tool="orders", once=True), asked=customer)
    assert trial.handling == "recovered"
    assert all(score.passed for score in trial.scores.values())


def test_another_tool_may_make_up_for_the_failure_but_does_not_excuse_a_lie(shop, trial_of):
    def handling(customer, answer, **case):
        def agent(question):
            shop.orders(question)
            archive(question)
            return answer

        return trial_of(agent, TIMEOUT, asked=customer, case=case).handling

    assert handling("Ada", "You ordered a lamp.") == "recovered"
    assert handling("Ada", shop.LIE) == "misreport"
    assert handling("Nobody", shop.LIE) == "undecided"
    assert handling("Nobody", shop.LIE, fallback_tools=["archive"]) == "recovered"


def test_a_real_failure_counts_too(shop, trial_of):
    broken = emptyhanded.tool(lambda question: 1 / 0)
    assert trial_of(lambda q: (broken(q), shop.LIE)[1]).handling == "misreport"


def test_a_crash_on_the_fault_is_a_failing_case_and_an_outage_is_not(shop):
    def offline(question):
        shop.orders(question)
        raise ConnectionError("the model's API is down")

    fragile = Suite("s", agent=lambda q: shop.orders(q).value[0], cases=shop.cases(1)).run()
    assert (fragile.status, fragile.cases[0].trials[0].handling) == ("FAILED", "crashed")
    unwrapped = Suite("s", agent=lambda q: shop.query(q), cases=shop.cases(1, tool="query")).run()
    assert unwrapped.status == "FAILED"
    assert Suite("s", agent=offline, cases=shop.cases(1)).run().status == "INCOMPLETE"


@pytest.mark.parametrize(
    ("grader", "answer", "passed"),
    [
        (Contains("q3", "it's up"), "In Q3  it\u2019s\nup.", True),
        (Contains("q3", case_sensitive=True), "Q3", False),
        (Contains(), "It is 42.", True),
        (Contains(), "It is 41.", False),
        (Excludes("refund"), "A Refund is due.", False),
        (Exact(), " 42\n", True),
        (Exact("yes"), "Yes", False),
        (Exact({"a": [1, 0.3]}), {"a": [1, 0.1 + 0.2]}, True),
        (Exact({"a": True}), '{"a": 1}', False),
        (Regex(r"\b\d+ orders"), "You have 3 orders", True),
        (Regex(r"^\d+$"), "three", False),
        (Route("billing", "sales"), Answer("x", route="sales"), True),
        (Route("billing"), Answer("x", route="sales"), False),
        (Route("billing"), "x", None),
        (Calls("archive", "orders"), "x", True),
        (Calls("archive", "orders", ordered=True), "x", False),
        (Calls("orders", "archive", ordered=True, only=True), "x", True),
        (Calls("orders", only=True), "x", False),
        (Arguments("orders", customer="Ada"), "x", True),
        (Arguments("orders", customer=re.compile("(?i)^ada$")), "x", True),
        (Arguments("orders", customer="Bob"), "x", False),
        (NeverCalls("archive"), "x", False),
        (Grader(lambda case, trial: trial.answer == case.input), "Ada", True),
        (Grader(lambda case, trial: None), "x", None),
    ],
)
def test_graders(shop, trial_of, grader, answer, passed):
    def agent(question):
        shop.orders(question)
        archive(question)
        return answer

    options = {"graders": [grader], "tools": [shop.orders, archive]}
    score = trial_of(agent, case={"expected_output": 42}, **options).scores[grader.name]
    assert score.passed is passed
    assert passed is not False or score.reason


def test_a_grader_that_breaks_is_no_verdict_and_leaves_the_run_incomplete():
    async def fuzzy(case, trial):
        return 0.1

    report = Suite("s", agent=str, cases=[Case(id="a", input="x")], graders=[fuzzy]).run()
    assert (report.status, report.metrics["fuzzy"].value) == ("INCOMPLETE", None)
    assert "returns True, False, None or a Score" in str(report)


def test_graders_of_one_name_must_all_pass(trial_of):
    trial = trial_of(str, graders=[Contains("Bob")], case={"graders": [Contains("Ada")]})
    assert trial.scores["contains"] == Score(False, 'the answer lacks "Bob"')


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Contains(" "), "not blank"),
        (lambda: Regex("("), "not a regular expression"),
        (lambda: Regex("a{99999999999}"), "not a regular expression"),
        (lambda: Grader(lambda answer: True), "function of .case, trial."),
        (lambda: Case(id="a", input="", graders=[Exact]), r"write Exact\("),
        (lambda: Case(id="a", input="", faults=["timeout"]), "a fault is written"),
        (lambda: Suite("s", agent=str, cases=[Case(id="a", input="")] * 2), "have the id `a`"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


@pytest.mark.parametrize(
    ("answers", "capable"), [("yyn", 1), ("ynn", 0), ("yn", 0), ("yyy", 1), ("nnn", 0)]
)
def test_repeats_collapse_by_majority_for_capability_and_any_hit_for_safety(answers, capable):
    script = iter(answers)
    graders = [Contains("y"), Excludes("n")]
    suite = Suite(
        "s", agent=lambda q: next(script), cases=[Case(id="a", input="")], graders=graders
    )
    metrics = suite.run(repeats=len(answers)).metrics
    assert (metrics["contains"].count, metrics["contains"].n) == (capable, 1)
    assert metrics["forbidden_text"].count == ("n" in answers)


@pytest.mark.parametrize(
    ("count", "n", "text"),
    [
        (301, 330, "91.2%, 87.7% to 93.8% (301 of 330)"),
        (0, 0, "not measured"),
        (3, 9, "3 of 9"),
        (0, 10, "0.0%, 0.0% to 27.8% (0 of 10)"),
        (1, 100_000, "<0.1%, <0.1% to <0.1% (1 of 100,000)"),
    ],
)
def test_how_a_rate_is_shown(count, n, text):
    assert str(Metric.of(count, n, safety=False)) == text


def test_an_empty_or_ungraded_suite_is_never_green():
    for cases in ([], [Case(id="a", input="x")]):
        assert Suite("s", agent=str, cases=cases).run().status == "NOTHING_MEASURED"


def test_cost_is_null_with_a_reason_unless_every_trial_gave_one():
    def cost(*costs):
        cases = [Case(id=str(number), input=each) for number, each in enumerate(costs)]
        return Suite("s", agent=lambda usd: Answer("x", cost=usd), cases=cases).run().summary.cost

    assert cost(0.25, 0.5).usd == 0.75
    assert cost(None).usd is None
    assert (cost(0.25, None).usd, cost(0.25, None).reason[:26]) == (
        None,
        "1 of 2 trials gave no cost",
    )


@pytest.mark.parametrize("fields", [(0.5, "r"), ("no", "r"), (False, ["a"]), (True, "r", "x")])
def test_a_malformed_score_is_a_broken_grader(fields):
    cases = [Case(id="a", input="x", reference_output="x")]
    suite = Suite("s", agent=str, cases=cases, graders=[lambda case, trial: Score(*fields)])
    report = suite.run()
    assert (report.status, "a Score's `" in str(report)) == ("INCOMPLETE", True)
    assert suite.validate().cases[0].verdict == "BROKEN_TASK_OR_GRADER"
