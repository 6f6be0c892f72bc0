"""Each verdict and exit status through the real command, with an agent and a judge that count."""

import json
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "evals"
HEADER = """
from emptyhanded.evals import *
from sibling import agent

def make(*cases, **options):
    return Suite("s", agent=agent, cases=cases, **options)

def case(id="a", grader=Contains("Paris"), reference="It is Paris."):
    return Case(id=id, input="France?", graders=[grader], reference_output=reference)
"""


@pytest.fixture
def validate(folder):
    folder.write("evals/sibling.py", "def agent(question): open('agent-called', 'a').close()")

    def run(source, *flags):
        folder.write("evals/suite.py", HEADER + source)
        done = folder.run("validate", "evals/suite.py", "--output", "v.json", *flags)
        assert not (folder.path / "agent-called").exists()
        saved = folder.path / "v.json"
        done.data = json.loads(saved.read_text()) if saved.exists() else None
        suites = done.data["suites"] if done.data else []
        done.verdicts = [case["verdict"] for suite in suites for case in suite["cases"]]
        return done

    return run


WARNINGS = "suite = make(case(), case('b', Regex('.*')), case('c', reference=None))"


@pytest.mark.parametrize(
    ("source", "flags", "verdicts", "status", "text"),
    [
        ("suite = make(case())", [], ["OK"], "PASSED", "informative cases: 1/1 validated"),
        (
            "suite = make(case(reference='Lyon'))",
            [],
            ["BROKEN_TASK_OR_GRADER"],
            "FAILED",
            'the answer lacks "Paris"',
        ),
        (WARNINGS, [], ["OK", "NO_DISCRIMINATION", "UNVALIDATABLE"], "PASSED", "cases: 1/2 valid"),
        (
            WARNINGS,
            ["--strict"],
            ["OK", "NO_DISCRIMINATION", "UNVALIDATABLE"],
            "FAILED",
            "strict: 2",
        ),
        (
            WARNINGS,
            ["--no-contrast", "--min-coverage", "70%"],
            ["OK", "OK", "UNVALIDATABLE"],
            "FAILED",
            "2 of 3 cases have a reference",
        ),
        (
            "suite = make(case(reference=None))",
            [],
            ["UNVALIDATABLE"],
            "NOTHING_VALIDATED",
            "Add reference_output",
        ),
        ("suite = make()", [], [], "NOTHING_VALIDATED", "the suite has no cases"),
        ("one, two = make(case()), make()", [], ["OK"], "FAILED", "NOTHING_VALIDATED"),
    ],
)
def test_verdicts_and_exit_statuses(validate, source, flags, verdicts, status, text):
    done = validate(source, *flags)
    assert (done.verdicts, done.data["status"], done.data["schema_version"]) == (
        verdicts,
        status,
        1,
    )
    assert done.returncode == (status != "PASSED")
    assert text in done.stdout


def test_a_reference_that_raises_shows_its_whole_traceback(validate):
    done = validate(
        "def deep(n): return deep(n - 1) if n else {}['the cause']\n"
        "suite = make(case(reference=lambda case: deep(50)))"
    )
    assert (done.returncode, done.verdicts) == (1, ["BROKEN_TASK_OR_GRADER"])
    assert "its reference_output raised" in done.stdout
    assert "in <lambda>" in done.stdout and "| KeyError: 'the cause'" in done.stdout
    assert "references.py" not in done.stdout


def test_an_unguarded_run_is_stopped_before_the_agent(validate):
    done = validate("suite = make(case())\nsuite.run(repeats=3)")
    assert done.returncode == 2 and 'if __name__ == "__main__":' in done.stderr


def judged(server):
    judge = f"Judge('m', base_url={server.url!r}, prices=(10, 0))"
    return f"suite = make(case('a', Rubric('It names Paris.')), judge={judge})"


def test_by_default_the_judge_is_not_called_and_its_graders_are_named(validate, judge_server):
    done = validate(judged(judge_server))
    assert (done.returncode, done.verdicts, judge_server.requests) == (1, ["UNVALIDATABLE"], [])
    assert 'skipped without --judges: rubric "It names Paris."' in done.stdout


def test_with_judges_they_take_part_and_the_spend_is_printed(validate, judge_server):
    judge_server.reply = lambda data: "pass" if "Paris" in data["answer"] else "fail"
    done = validate(judged(judge_server), "--judges")
    assert (done.returncode, done.verdicts, len(judge_server.requests)) == (0, ["OK"], 3)
    assert "judge: 3 calls, 300 tokens in, 30 out, $0.0030" in done.stdout


@pytest.mark.parametrize("trouble", ["down", "nonsense"])
def test_an_outage_never_indicts_a_task(validate, judge_server, trouble):
    judge_server.reply = lambda data: "As a large language model, I fail to see the point."
    if trouble == "down":
        judge_server.stop()
    done = validate(judged(judge_server), "--judges")
    assert (done.verdicts, done.data["status"]) == (["UNVALIDATABLE"], "NOTHING_VALIDATED")
    assert ("unreachable" if trouble == "down" else "no verdict") in done.stdout


def test_the_bundled_example_validates_clean(folder):
    done = folder.run("validate", EXAMPLE / "suite.py", "--strict", "--output-format", "json")
    (suite,) = json.loads(done.stdout)["suites"]
    assert done.returncode == 0
    assert suite["summary"]["effective_informative_cases"] == suite["summary"]["cases"] == 22
