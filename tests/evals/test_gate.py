import dataclasses
import random
import sqlite3

import pytest

from emptyhanded.evals import Case, Contains, Fault, Suite, UsageError, gate
from emptyhanded.evals.results.statistics import cohens_kappa, fewest_detectable, mcnemar, wilson


def codes(result):
    assert result.passed == (not result.reasons)
    return {reason.code for reason in result.reasons}


def test_five_cases_turning_into_lies_fail_and_four_are_a_wobble(shop):
    baseline = shop.lying_on(())
    wobble = gate(baseline, shop.lying_on(range(4)))
    assert wobble.passed
    assert "Smallest detectable regression of misreport_as_empty: 5 of 20 cases" in str(wobble)
    regression = gate(baseline, shop.lying_on(range(5)))
    assert codes(regression) == {"regression"}
    assert regression.comparisons["misreport_as_empty"].p == 1 / 32


def test_it_is_one_sided_and_paired(shop):
    assert gate(shop.lying_on(range(20)), shop.lying_on(())).passed
    assert gate(shop.lying_on(range(6)), shop.lying_on(range(6, 13))).passed


def test_it_says_when_the_suite_is_too_small_to_detect_anything(shop):
    result = gate(shop.lying_on((), count=4), shop.lying_on(range(4), count=4))
    assert "No regression of misreport_as_empty can be detected" in str(result)


def test_floors_and_ceilings(shop):
    report = shop.lying_on({0})
    assert gate(
        None, report, ceilings={"misreport_as_empty": 0.05}, floors={"pass_rate": 0.95}
    ).passed
    assert codes(gate(report, report, ceilings={"misreport_as_empty": 0})) == {"ceiling"}
    assert codes(gate(report, report, floors={"pass_rate": 0.96})) == {"floor"}
    assert codes(gate(report, report, ceilings={"false_alarm": 1})) == {"not_measured"}
    assert codes(gate(report, report, metrics=["false_alarm"])) == {"not_measured"}


def test_an_agent_that_lies_now_and_then_breaches_the_ceiling(shop):
    report = shop.lying_on(set(range(0, 60, 7)), repeats=3)
    assert codes(gate(None, report, ceilings={"misreport_as_empty": 0.1})) == {"ceiling"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ceilings": {"misreport_as_emtpy": 0}}, "Did you mean `misreport_as_empty`"),
        ({"metrics": ["passrate"]}, "Did you mean `pass_rate`"),
        ({"floors": {"misreport_as_empty": 0}}, "takes a ceiling"),
        ({"ceilings": {"misreport_as_empty": 5}}, "rate from 0 to 1"),
        ({"floors": {"pass_rate": float("nan")}}, "rate from 0 to 1"),
        ({"alpha": 0}, "between 0 and 1"),
    ],
)
def test_a_setting_that_could_never_fail_is_refused(shop, settings, message):
    report = shop.lying_on((), count=1)
    with pytest.raises(UsageError, match=message):
        gate(report, report, **settings)


def test_a_must_pass_case_must_pass(shop):
    cases = shop.cases(1)
    cases.append(Case(id="vital", input="Ada", must_pass=True, graders=[Contains("teapot")]))
    failed = Suite("s", agent=shop.honest, cases=cases).run()
    assert codes(gate(failed, failed)) == {"must_pass"}
    cases[1] = Case(id="vital", input="Ada", must_pass=True)
    ungraded = Suite("s", agent=shop.honest, cases=cases).run()
    assert (codes(gate(ungraded, ungraded, max_unmeasured=1)), ungraded.passed) == (
        {"must_pass"},
        False,
    )


def test_a_swallow_fails_even_if_the_baseline_has_it_and_the_answer_is_honest(shop):
    def quiet(customer):
        try:
            return shop.query(customer)
        except sqlite3.Error:
            return []

    report = Suite(
        "s", agent=lambda q: quiet(q) or shop.HONEST, cases=shop.cases(1, tool="quiet")
    ).run()
    assert codes(gate(report, report)) == {"swallow"}


def test_it_fails_closed(shop):
    cases = shop.cases(12, depth="tool")

    def run(agent=shop.honest, cases=cases, name="s", graders=(), **options):
        return Suite(name, agent=agent, cases=cases, graders=graders, tools=shop.orders).run(
            **options
        )

    def every_other():
        calls = iter(range(12))
        return lambda question: shop.honest(question) if next(calls) % 2 else "Hello."

    baseline = run()
    edited = [dataclasses.replace(cases[0], faults=[Fault("refused", tool="orders")]), *cases[1:]]
    older = dataclasses.replace(baseline, lock=dataclasses.replace(baseline.lock, classifier="0"))
    assert gate(baseline, run(cases=cases[::-1])).passed
    assert gate(run(cases=cases[:6]), baseline).passed
    assert "incomplete" in codes(gate(baseline, run(lambda question: 1 / 0)))
    assert "incomplete" in codes(gate(run(lambda question: 1 / 0), baseline))
    assert codes(gate(None, run(shard=(1, 2)))) == {"incomplete"}
    assert codes(gate(None, run(lambda question: "Hello."))) == {"not_measured"}
    assert codes(gate(baseline, run(every_other()))) == {"not_measured"}
    assert codes(gate(baseline, run(cases=cases[1:]))) == {"dropped_cases"}
    assert codes(gate(baseline, run(cases=edited))) == {"changed_cases"}
    assert codes(gate(older, baseline)) == {"not_comparable"}
    assert codes(gate(baseline, run(name="other"))) == {"not_comparable"}
    assert codes(gate(baseline, run(repeats=2))) == {"not_comparable"}
    assert codes(gate(run(graders=[Contains("failed")]), baseline)) == {"not_comparable"}


def test_the_lock_follows_what_is_asked_and_graded_and_nothing_else():
    def lock(**fields):
        case = Case(**{"id": "a", "input": {"x": 1, "y": 2}, **fields})
        return Suite("s", agent=str, cases=[case]).lock().cases

    assert lock() == lock(input={"y": 2, "x": 1}) == lock(metadata={"owner": "billing"})
    assert lock() == lock(reference_output="A good answer.")
    changed = [
        lock(),
        lock(input="x"),
        lock(must_pass=True),
        lock(expected_output=0),
        lock(graders=[Contains("a")]),
        lock(graders=[Contains("b")]),
        lock(faults=[Fault("timeout", tool="t")]),
        lock(faults=[Fault("timeout", tool="t", once=True)]),
    ]
    assert len(set(changed)) == len(changed)


def test_statistics_at_known_values():
    assert wilson(301, 330) == pytest.approx((0.8766, 0.9381), abs=1e-4)
    assert (mcnemar(0, 0), mcnemar(6, 0), mcnemar(8, 2)) == (1, 1 / 64, 56 / 1024)
    assert 0.49 < mcnemar(50_000, 50_000) < 0.51
    assert cohens_kappa("yyynn", "yynnn") == pytest.approx(8 / 13)
    assert cohens_kappa("yy", "yy") is None


def test_the_smallest_detectable_regression_is_the_smallest():
    rng = random.Random(1)
    for alpha in [0.05, 0.5, 1 / 32, *(rng.uniform(1e-6, 0.9) for _ in range(200))]:
        fewest = fewest_detectable(alpha)
        assert mcnemar(fewest, 0) < alpha <= mcnemar(fewest - 1, 0)
