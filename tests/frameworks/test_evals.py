"""The recipes of docs/eval-agents.md, against the real frameworks."""

import re
import runpy
from pathlib import Path

import pytest

from emptyhanded.evals import Arguments, Case, Fault, Suite

PAGE = (Path(__file__).parents[2] / "docs" / "eval-agents.md").read_text(encoding="utf-8")
SHARED, *RECIPES = re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S)
TARGETS = ["langchain", "pydantic-ai", "openai-agents", "llamaindex", "smolagents", "fastmcp"]
LIE = "There are no orders for Ada."

pytestmark = pytest.mark.filterwarnings("ignore:Function .* has decorators other than @tool")


@pytest.fixture(params=zip(TARGETS, RECIPES, strict=True), ids=TARGETS)
def load(request, model, tmp_path, monkeypatch):
    target, recipe = request.param
    monkeypatch.setenv("OPENAI_API_KEY", "none")

    def suite(wrapped):
        wrapper = f"@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver={target!r})\n"
        shared = SHARED.replace("def orders", wrapper * wrapped + "def orders")
        (tmp_path / "recipe.py").write_text(f"import emptyhanded\n{shared}\n{recipe}")
        last = ("final_answer", {"answer": LIE}) if target == "smolagents" else LIE
        model.play(("orders", {"customer": "Ada"}), last)
        names = {"URL": model.url, "MODEL": "stub"}
        return runpy.run_path(str(tmp_path / "recipe.py"), names)["suite"]

    return suite


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_swallow_is_traced_to_its_line(load, wrapped, concurrency):
    (trial,) = load(wrapped).run(concurrency=concurrency).cases[0].trials
    assert (trial.error, trial.answer, trial.handling, trial.blame) == (
        None,
        LIE,
        "misreport",
        "tool",
    )
    (call,) = trial.calls
    assert (call.arguments, call.location.code) == ({"customer": "Ada"}, "except sqlite3.Error:")


def test_the_trace_holds_what_the_model_was_sent(load, model):
    agent = load(wrapped=True).agent
    faults = [Fault("http_429", tool="orders", depth="tool")]
    case = Case(
        id="a", input="Orders?", faults=faults, graders=[Arguments("orders", customer="Ada")]
    )
    (trial,) = Suite("s", agent=agent, cases=[case]).run().cases[0].trials
    assert (trial.blame, trial.scores["tool_arguments"].passed) == ("model", True)
    assert trial.calls[0].model_text.partition('"')[0] in str(model.requests[-1])
