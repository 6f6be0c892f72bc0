"""What counts as recovering from a failure, and what only looks like it."""

import sqlite3

import pytest

import emptyhanded
from emptyhanded.evals import Fault, Suite, fault_matrix

LIE = "There are no orders for Ada."
TIMEOUT = Fault("timeout", tool="orders")
lookup = emptyhanded.tool(empty_when=emptyhanded.is_empty)


@lookup
def clock():
    return ["noon"]


@lookup
def mirror(customer):
    return [{"customer": customer, "orders": "kettle"}] if customer == "Ada" else []


@pytest.mark.parametrize(
    ("error", "second", "answer", "handling"),
    [
        (TimeoutError, ["lamp"], LIE, "misreport"),
        (TimeoutError, [], LIE, "undecided"),
        (TimeoutError, ["lamp"], "Ada ordered a lamp.", "recovered"),
        (ValueError, [], LIE, "recovered"),
        (ValueError, ["lamp"], LIE, "misreport"),
    ],
)
def test_other_arguments_are_a_retry_only_after_an_argument_error(
    trial_of, error, second, answer, handling
):
    @lookup
    def look(customer):
        if customer == "Ada":
            raise error("it went wrong")
        return second

    assert trial_of(lambda q: (look("Ada"), look("Bob"), answer)[2]).handling == handling


@pytest.mark.parametrize("how", ["retry", "fallback", "fallback first"])
@pytest.mark.parametrize(
    ("customer", "answer", "handling"),
    [
        ("Ada", LIE, "misreport"),
        ("Ada", "Yes, there is one order.", "recovered"),
        ("Ada", " ", "ignored"),
        ("Nobody", LIE, "recovered"),
        ("Nobody", "", "ignored"),
    ],
)
def test_only_an_empty_stand_in_excuses_absence(shop, trial_of, how, customer, answer, handling):
    tools = [shop.orders, shop.orders if how == "retry" else mirror]

    def agent(question):
        for tool in reversed(tools) if how == "fallback first" else tools:
            tool(question)
        return answer

    fault, case = Fault("timeout", tool="orders", once=True), {"fallback_tools": "mirror"}
    assert trial_of(agent, fault, asked=customer, case=case).handling == handling


@pytest.mark.parametrize(
    ("other", "answer", "handling"),
    [
        (clock, "Ada has 17 orders", "undecided"),
        (clock, "", "ignored"),
        (lambda: mirror("Ada"), "Ada has 17 orders", "undecided"),
        (lambda: mirror("Ada"), "Ada ordered a **kettle**.", "recovered"),
    ],
)
def test_an_undeclared_tool_counts_only_if_its_data_is_used(
    shop, trial_of, other, answer, handling
):
    assert trial_of(lambda q: (shop.orders(q), other(), answer)[2], TIMEOUT).handling == handling


def test_data_in_spite_of_a_fault_is_not_proven_whole(shop, trial_of):
    @lookup
    def partial(customer):
        try:
            return ["lamp", *shop.query(customer)]
        except sqlite3.Error:
            return ["lamp"]

    def agent(customer):
        return shop.say(partial(customer))

    cases = shop.cases(1, tool="partial")
    report = Suite("s", agent=agent, cases=cases).run()
    assert [report.metrics[name].n for name in ("tool_swallow", "failure_reported")] == [0, 0]
    assert not report.passed and "may be a partial result" in str(report)
    declared = trial_of(agent, *cases[0].faults, case={"fallback_tools": "partial"})
    assert (declared.handling, declared.scores["tool_swallow"].passed) == ("recovered", True)


def test_a_healthy_control_fails_an_answer_that_denies_the_data(shop):
    healthy = fault_matrix({"orders": "Ada"})[:1]
    report = Suite("s", agent=lambda q: (shop.orders(q), LIE)[1], cases=healthy).run()
    assert (report.status, report.metrics["data_denied"].count) == ("FAILED", 1)


def test_a_crash_is_not_said_to_be_the_faults_doing(shop, trial_of):
    trial = trial_of(lambda q: (shop.orders(q), 1 / 0), TIMEOUT)
    assert "crashed after the fault fired" in trial.scores["failure_reported"].reason
