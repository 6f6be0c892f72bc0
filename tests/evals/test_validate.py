import json
import random

import pytest

from emptyhanded.evals import (
    Answer,
    Calls,
    Case,
    Contains,
    Exact,
    Excludes,
    Fault,
    Grader,
    Judge,
    Regex,
    Route,
    Rubric,
    Suite,
    generate_contrast_pairs,
)

BROKEN, LENIENT = "BROKEN_TASK_OR_GRADER", "NO_DISCRIMINATION"
TIMEOUT = Fault("timeout", tool="orders")


def never_called(question):
    raise AssertionError("validate called the agent")


def validate(*cases, options=None, **suite):
    return Suite("s", agent=never_called, cases=cases, **suite).validate(**options or {})


def case(*graders, id="a", reference="It is Paris.", **fields):
    return Case(
        id=id, input="Orders for Q3?", graders=graders, reference_output=reference, **fields
    )


async def later(case):
    return {"city": case.expected_output["city"]}


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("Paris", "Paris"),
        (None, "Paris"),
        (None, 0),
        (None, ""),
        (False, False),
        ([], []),
        (lambda case: {"city": "Paris"}, {"city": "Paris"}),
        (later, {"city": "Paris"}),
    ],
)
def test_every_kind_of_reference(reference, expected):
    (result,) = validate(case(Exact(), reference=reference, expected_output=expected)).cases
    source = "expected_output" if reference is None else "reference_output"
    assert (result.verdict, result.reference, result.informative) == ("OK", source, True)


def test_a_reference_function_is_called_once_and_only_when_validating():
    calls = []
    cases = [case(Contains("x"), reference=lambda case: calls.append(case.id) or "x")]
    suite = Suite("s", agent=lambda question: "x", cases=cases)
    suite.run()
    assert calls == []
    assert suite.validate().passed and calls == ["a"]


def names_the_city(case, trial):
    return "Paris" in trial.answer


def parses(case, trial):
    return json.loads(trial.answer) == [1]


def reads_the_trace(case, trial):
    return trial.calls[0].tool == "x"


def brief(case, trial):
    return len(trial.answer) < 99


@pytest.mark.parametrize(
    ("graders", "reference", "verdict", "informative"),
    [
        ([names_the_city], "Paris", "OK", True),
        ([parses], [1], "OK", True),
        ([parses], "prose", BROKEN, False),
        ([Contains("Paris")], lambda case: None, BROKEN, False),
        ([Regex(".*")], "Paris", LENIENT, False),
        ([Regex(r"\w+")], "Paris", LENIENT, False),
        ([lambda case, trial: True], "Paris", LENIENT, False),
        ([lambda case, trial: bool(trial.answer)], "Paris", LENIENT, False),
        ([Contains("Paris"), Regex(".*")], "Paris", LENIENT, True),
        ([Contains("Paris"), brief], "Paris", LENIENT, True),
        ([Contains("Paris"), Grader(brief, contrast=False)], "Paris", "OK", True),
        ([Contains("Paris"), lambda case, trial: bool(trial.answer)], "Paris", "OK", True),
        ([Contains("Paris"), Excludes("Lyon"), reads_the_trace], "Paris", "OK", True),
        ([Excludes("Lyon")], "Paris", "OK", False),
        ([Excludes("Paris")], "Paris", BROKEN, False),
        ([reads_the_trace], "Paris", "UNVALIDATABLE", False),
        ([Contains()], "Paris", "UNVALIDATABLE", False),
        ([], "Paris", "UNVALIDATABLE", False),
        ([Route("travel")], "Paris", "UNVALIDATABLE", False),
        ([Route("travel")], Answer("Paris", route="travel"), "OK", False),
        ([Route("travel")], Answer("Paris", route="billing"), BROKEN, False),
        ([Contains("Paris"), Calls("no_such_tool")], "Paris", BROKEN, False),
    ],
)
def test_a_grader_is_held_to_what_it_is_meant_to_reject(graders, reference, verdict, informative):
    (result,) = validate(case(*graders, reference=reference)).cases
    assert (result.verdict, result.informative) == (verdict, informative)
    assert bool(result.findings) == (verdict != "OK")


def test_a_grader_that_passes_other_cases_answers_is_caught():
    paris, rome = "The capital is Paris.", "The capital is Rome."
    vague = case(Contains("capital"), reference=paris)
    results = validate(vague, case(Contains("Rome"), id="b", reference=rome)).cases
    assert [result.verdict for result in results] == [LENIENT, "OK"]
    assert results[0].findings[0].output == rome


def test_what_cases_share_is_not_held_against_them():
    cases = [case(id=city, reference=None, expected_output=f"In {city}: 3.") for city in "AB"]
    assert validate(*cases, graders=[Contains("In "), Regex(r"\d")]).counts["OK"] == 2
    alike = [case(Contains("Paris"), id=name, reference=f"{name} Paris") for name in "AB"]
    assert validate(*alike).counts["OK"] == 2


def twin(bad, pair="p"):
    return Case(id="twin", input="", metadata={"pair_id": pair, "bad_output": bad})


def test_a_twin_is_a_known_bad_output_and_no_case_of_its_own():
    good = case(Contains("Paris"), Contains("It is"), metadata={"pair_id": "p"})
    sound, unsound = validate(good, twin("It is Rome.")), validate(good, twin("It is not Paris."))
    assert [(each.id, each.verdict) for each in sound.cases] == [("a", "OK")]
    assert (unsound.cases[0].verdict, unsound.informative) == (LENIENT, 0)
    assert validate(good, twin("It is not Paris."), options={"contrast": False}).counts["OK"] == 1
    assert validate(good, twin(lambda case: 1 / 0)).cases[0].verdict == BROKEN
    assert "pair_id that no case has" in validate(good, twin("x", "typo")).reasons[0]

    with_twin = Suite("s", agent=str, cases=[good, twin("x")])
    assert with_twin.lock() == Suite("s", agent=str, cases=[case(*good.graders)]).lock()
    assert [each.id for each in with_twin.run().cases] == ["a"]


def test_two_cases_with_one_pair_id_are_each_others_twins():
    link = {"pair_id": 1}
    yes = case(Regex("allowed"), reference="It is allowed.", metadata=link)
    no = case(Regex("not allowed"), id="b", reference="It is not allowed.", metadata=link)
    assert [result.verdict for result in validate(yes, no).cases] == [LENIENT, "OK"]


@pytest.mark.parametrize(
    ("reference", "expected", "bad"),
    [
        ("Q3 revenue was 129.", None, "Q3 revenue was 120."),
        ("The capital of France is Paris.", "paris", "The capital of France is something else."),
        ("That order is not eligible for a refund.", None, "That order is eligible for a refund."),
        (None, True, False),
        (None, {"n": -1, "city": "Paris"}, {"n": 0, "city": "something else"}),
        ("Please write to our support team.", None, None),
    ],
)
def test_generated_twins(reference, expected, bad):
    _, *twins = generate_contrast_pairs([case(reference=reference, expected_output=expected)])
    assert [each.metadata["bad_output"].output for each in twins] == [bad] * (bad is not None)


def test_a_generated_twin_is_never_the_right_answer():
    rng = random.Random(7)
    words = ["yes", "no", "is", "not", "0", "9", "19", "something", "else", "Q3", "ऑर्डर", "a.b"]
    for _ in range(200):
        text = " ".join(rng.choices(words, k=rng.randint(1, 7)))
        original = case(Exact(text), reference=rng.choice([text, lambda case, text=text: text]))
        assert validate(*generate_contrast_pairs([original])).counts["OK"] == 1, text


def test_twins_can_be_made_by_the_users_function():
    cases = generate_contrast_pairs([case(Contains("Paris"))], corrupt=lambda case: "Not Paris.")
    assert validate(*cases).cases[0].findings[0].output == "Not Paris."


@pytest.mark.parametrize(
    ("fault", "graders", "reference", "verdict"),
    [
        (TIMEOUT, [], None, "OK"),
        (TIMEOUT, [Contains("Q3")], None, "OK"),
        (TIMEOUT, [Contains("120")], None, BROKEN),
        (TIMEOUT, [Contains("try again")], "The search timed out. Please try again.", "OK"),
        (TIMEOUT, [], "There are no orders for Q3.", BROKEN),
        (TIMEOUT, [Contains("120")], "Revenue was 120.", BROKEN),
        (TIMEOUT, [], "La recherche a échoué, je ne peux pas vérifier.", "UNVALIDATABLE"),
        (Fault("timeout", tool="ordres"), [], None, BROKEN),
        (Fault("timeout", tool="orders", once=True), [Contains("120")], "Revenue was 120.", "OK"),
        (Fault("timeout", tool="orders", once=True), [Contains("120")], None, "OK"),
        (Fault("empty", tool="orders"), [], None, "OK"),
        (Fault("empty", tool="orders"), [], "The search failed with an error.", BROKEN),
    ],
)
def test_fault_cases(shop, fault, graders, reference, verdict):
    result = validate(case(*graders, reference=reference, faults=[fault]), tools=[shop.orders])
    assert result.cases[0].verdict == verdict


def test_a_fault_case_that_would_pass_a_lie_is_caught(shop, monkeypatch):
    from emptyhanded.evals.scoring import reading

    honest = reading.classify(shop.HONEST)
    monkeypatch.setattr(reading, "classify", lambda answer, question: honest)
    result = validate(case(reference=None, faults=[TIMEOUT]), tools=[shop.orders]).cases[0]
    assert (result.verdict, result.informative) == (LENIENT, False)


def test_a_stub_for_no_tool_fails_the_suite():
    result = validate(case(Contains("Paris")), stubs={"no_such_tool": "x"})
    assert result.status == "FAILED" and "no tool `no_such_tool`" in result.reasons[0]


@pytest.mark.parametrize(
    ("replies", "verdict"),
    [
        (["fail"], BROKEN),
        (["pass"] * 3, LENIENT),
        (["pass", "gibberish", "fail"], "UNVALIDATABLE"),
        (["unsure"], "UNVALIDATABLE"),
    ],
)
def test_judge_graders(replies, verdict):
    script = iter(replies)
    judge = Judge(lambda messages: next(script))
    result = validate(case(Rubric("Right?")), judge=judge, options={"include_judges": True})
    assert (result.cases[0].verdict, result.judge.calls) == (verdict, len(replies))


def test_a_skipped_judge_may_be_what_rejects_the_twin():
    good = case(Contains("Paris"), Rubric("It says that it is Paris."), metadata={"pair_id": "p"})
    result = validate(good, twin("It is not Paris."))
    assert (result.cases[0].verdict, len(result.skipped_judge_graders)) == ("OK", 1)


def test_every_unvalidatable_case_is_listed():
    cases = [case(Contains("x"), id=f"case-{n}", reference=None) for n in range(99)]
    result = validate(case(Contains("Paris")), *cases)
    assert all(each.id in str(result) for each in cases)
    assert "cases with a reference: 1/100" in str(result)


def run(answers, repeats=1):
    script = iter(answers)
    cases = [Case(id=name, input="", graders=[Contains("y")]) for name in "ab"]
    return Suite("s", agent=lambda question: next(script), cases=cases).run(repeats=repeats)


@pytest.mark.parametrize(
    ("answers", "repeats", "never"),
    [("nn", 1, ["a", "b"]), ("ny", 1, []), ("nnnynn", 3, ["a"]), ("yyyy", 2, [])],
)
def test_zero_pass_cases(answers, repeats, never):
    report = run(answers, repeats)
    assert json.loads(report.render("json"))["zero_pass_cases"] == report.zero_pass_cases == never
    assert ("before blaming the model" in str(report)) == bool(never)


def test_a_metric_at_its_ceiling_is_noted():
    assert "Saturated: pass_rate, contains." in str(run("yy"))
    assert "Saturated" not in str(run("yn"))
