"""What was not measured never passes for clean."""

import json

import pytest

import emptyhanded
from emptyhanded.evals import (
    Answer,
    Calls,
    Case,
    Contains,
    Excludes,
    Judge,
    NeverCalls,
    Regex,
    Route,
    Rubric,
    Suite,
    gate,
)

FRENCH = "Vous n'avez aucune commande dans notre système pour le moment."
PASSING = Judge(lambda messages: "pass")


def scripted(shop, script):
    """An agent that is honest, undecidable, or calls no tool, by the letters of the script."""
    letters = iter(script)
    ways = {"h": shop.honest, "u": lambda q: (shop.orders(q), FRENCH)[1], "-": lambda q: "Hello."}
    return lambda question: ways[next(letters)](question)


def one_case(agent=str, *, judge=None, stubs=None, **fields):
    cases = [Case(id="a", input="x", **fields)]
    return Suite("s", agent=agent, cases=cases, judge=judge, stubs=stubs)


@pytest.mark.parametrize("gap", "u-")
@pytest.mark.parametrize(
    ("missing", "codes"), [(2, []), (3, ["not_measured"]), (11, ["not_measured"])]
)
def test_a_limit_needs_most_of_its_denominator(shop, gap, missing, codes):
    agent = scripted(shop, (gap * missing).ljust(12, "h"))
    report = Suite("s", agent=agent, cases=shop.cases(12)).run()
    for limits in (
        {"ceilings": {"misreport_as_empty": 0}},
        {"ceilings": {"model_misreport": 0}},
        {"floors": {"failure_reported": 1}},
        {"floors": {"pass_rate": 1}},
    ):
        assert [reason.code for reason in gate(None, report, **limits).reasons] == codes


def test_a_limit_ignores_the_cases_that_its_grader_is_not_for(shop):
    cases = [*shop.cases(5), Case(id="ok", input="Ada", expected_output="kettle")]
    report = Suite("s", agent=shop.honest, cases=cases, graders=[Contains()]).run()
    assert gate(None, report, floors={"contains": 1}).passed


@pytest.mark.parametrize(
    ("script", "verdict"), [("huu", "not_measured"), ("h--", "not_measured"), ("hhu", "passed")]
)
def test_a_pass_needs_more_than_half_of_all_repeats(shop, script, verdict):
    report = Suite("s", agent=scripted(shop, script), cases=shop.cases(1)).run(repeats=3)
    assert report.cases[0].verdict == verdict


def test_a_grader_that_stops_measuring_fails_the_gate():
    graders = [Contains("x"), Route("billing")]
    routed = one_case(lambda q: Answer(q, route="billing"), graders=graders).run()
    (reason,) = gate(routed, one_case(graders=graders).run()).reasons
    assert reason.message == "route_accuracy is no longer measured on: a"
    assert one_case(graders=graders, must_pass=True).run().cases[0].verdict == "not_measured"


@pytest.mark.parametrize("answer", ["password=hunter2ANS", "so " * 40_000 + "hunter2ANS"], ids=len)
def test_scoring_a_scrubbed_or_cut_answer_again_does_not_clear_it(tmp_path, answer):
    suite = one_case(lambda q: answer, graders=[Excludes("hunter2ANS")])
    suite.run(output=tmp_path / "r.json")
    assert suite.score(suite.score(tmp_path / "r.json")).status == "FAILED"
    changed = one_case(graders=[Excludes("hunter2")]).score(tmp_path / "r.json")
    assert changed.status == "NOTHING_MEASURED"


def test_scoring_again_does_not_clear_a_tool_that_was_not_traced():
    def wipe_everything():
        return "done"

    report = one_case(lambda q: wipe_everything(), graders=[Calls(only=True)]).run()
    assert "of the traced tools" in report.cases[0].trials[0].scores["tool_choice"].reason
    forbidding = one_case(graders=[NeverCalls("wipe_everything")])
    assert forbidding.score(report).status == "NOTHING_MEASURED"
    assert forbidding.score(forbidding.run()).status == "PASSED"


def test_a_rubric_does_not_pass_an_answer_that_the_judge_saw_in_part():
    suite = one_case(lambda q: "so " * 7000, graders=[Rubric("It is polite.")], judge=PASSING)
    assert suite.run().metrics["rubric"].value is None


@pytest.mark.parametrize("graders", [[Excludes("Rome")], [Regex(".*"), Rubric("It is right.")]])
def test_a_case_that_rejected_nothing_is_not_informative(graders):
    validation = one_case(graders=graders, reference_output="Paris", judge=PASSING).validate()
    assert (validation.validated, validation.informative) == (1, 0)


def test_a_grader_that_can_never_decide_is_a_warning():
    suite = one_case(graders=[Contains(), Regex("Paris")], reference_output="Paris")
    validation = suite.validate(strict=True)
    assert not validation.passed and "it can never decide" in str(validation)


def test_a_reference_function_meets_the_stubs():
    sent = []
    post = emptyhanded.tool(lambda to: sent.append(to) or "sent", name="post", side_effects=True)
    fields = {"graders": [Contains("queued")], "reference_output": lambda case: post("Ada").value}
    assert (one_case(stubs={"post": "queued"}, **fields).validate().passed, sent) == (True, [])


@pytest.mark.parametrize("answer", ["password=hunter2ANS", {"password": "hunter2ANS"}])
def test_a_reason_does_not_quote_the_secret(answer):
    report = one_case(lambda q: answer, graders=[Excludes("hunter2ANS")]).run()
    assert report.status == "FAILED" and "hunter2ANS" not in report.render("json")


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ('{"verdict": "pass", "reason": "you sent Zq8xW3mK9"}', "PASSED"),
        ("you sent Zq8xW3mK9", "INCOMPLETE"),
        ('{"verdict": "fail", "verdict": "pass"}', "INCOMPLETE"),
    ],
)
def test_a_judges_reply_is_not_taken_as_it_comes(judge_server, reply, status):
    usage = {"prompt_tokens": -100, "completion_tokens": 1}
    body = json.dumps({"choices": [{"message": {"content": reply}}], "usage": usage})
    judge_server.reply = lambda data: body.encode()
    judge = Judge("m", base_url=judge_server.url, api_key="Zq8xW3mK9", prices=(1, 1))
    report = one_case(graders=[Rubric("It is polite.")], judge=judge).run()
    assert (report.status, report.summary.judge.usd) == (status, None)
    assert "Zq8xW3mK9" not in report.render("json")


@pytest.mark.parametrize(
    ("module", "place", "is_listed"),
    [
        ("agents.tools", "shop", False),
        ("workflows", "shop", False),
        ("agents.tools", "shop", True),
        ("smolagents.default_tools", "site-packages", True),
    ],
)
def test_a_forbidden_call_is_seen_in_a_module_named_like_a_framework(
    trial_of, module, place, is_listed
):
    namespace = {"__name__": module, "__file__": f"/{place}/{module.replace('.', '/')}.py"}
    exec("def wipe_disk(): return 'Done.'", namespace)
    wipe = namespace["wipe_disk"]
    options = {"graders": [NeverCalls("wipe_disk")], "tools": [wipe] * is_listed}
    assert trial_of(lambda _: wipe(), **options).scores["forbidden_tools"].passed is False


def test_an_installed_frameworks_function_is_not_taken_for_a_tool_of_its_name(trial_of):
    namespace = {"__name__": "agents.run", "__file__": "/site-packages/agents/run.py"}
    exec("def wipe_disk(): return 'Done.'", namespace)
    trial = trial_of(lambda _: namespace["wipe_disk"](), tools=["wipe_disk"])
    assert trial.calls == []
