"""docs/api.md is the promise. A name, argument or member that it does not list fails here."""

import dataclasses
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pydantic
import pytest

from emptyhanded import evals
from emptyhanded.evals.classifier import Classification
from emptyhanded.evals.comparing.gate_result import Comparison, GateResult, Reason
from emptyhanded.evals.results.case_result import CaseResult, DeclaredFault, Lock
from emptyhanded.evals.results.summary import Cost, FaultCounts, Metric, Summary
from emptyhanded.evals.results.trial import Place, Spend, ToolCall, Turn
from emptyhanded.evals.running.conversation import Conversation
from emptyhanded.evals.scoring.judge import Agreement
from emptyhanded.evals.validation.findings import CaseValidation, Finding, Validation
from emptyhanded.faults.fixture import FaultFixture
from emptyhanded.intercept.ledger import Call, Ledger
from emptyhanded.runtime.decorator import Options
from emptyhanded.runtime.watching import Failure

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
MODULES = ["emptyhanded", "emptyhanded.faults", "emptyhanded.evals", "emptyhanded.codemod"]
RETURNED = [
    *(Agreement, Call, CaseResult, CaseValidation, Classification, Comparison),
    *(Conversation, Cost),
    *(DeclaredFault, Failure, FaultCounts, FaultFixture, Finding, GateResult, Ledger, Lock),
    *(Metric, Place, Reason, Spend, Summary, ToolCall, Turn, Validation),
]
NOT_BUILT_BY_USERS = {"Report", "Trial", "FixCommand", "UsageError", "AmbiguousEmptyError"}
INTERNAL = {"CaseResult.collapsed", "CaseResult.unmeasured", "Metric.of", "Report.nothing_measured"}
# Their attributes show only on an instance.
INSTANCES = [
    *(evals.Suite("s", agent=str, cases=[]), evals.Judge(str), Ledger(()), FaultFixture()),
    *(evals.Grader(lambda case, trial: True), evals.Arguments("t", a=1), evals.Calls("t")),
    *(evals.Contains(), evals.Exact(), evals.Excludes("x"), evals.NeverCalls("t")),
    *(evals.Regex("x"), evals.Route("x"), evals.Rubric("x"), evals.Grounded()),
]


def arguments(function):
    parameters = [
        each.replace(annotation=each.empty, default=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters))


def members(kind):
    names = {name for base in kind.__mro__ if is_ours(base) for name in vars(base)}
    names.update(name for each in INSTANCES if type(each) is kind for name in vars(each))
    if dataclasses.is_dataclass(kind):
        names.update(field.name for field in dataclasses.fields(kind))
    if issubclass(kind, pydantic.BaseModel):
        names = (names - set(dir(pydantic.BaseModel))) | set(kind.model_fields)
    return [
        name + (arguments(value) if callable(value := getattr(kind, name, None)) else "")
        for name in sorted(names)
        if not name.startswith("_") and f"{kind.__name__}.{name}" not in INTERNAL
    ]


def is_ours(kind):
    return kind.__module__.startswith("emptyhanded.")


def entry(name, value):
    if name == "tool":
        return f"tool(function, /, *, deliver, {', '.join(Options.__annotations__)})"
    if not inspect.isclass(value):
        return name + (arguments(value) if inspect.isfunction(value) else "")
    listed = [] if name == "FixCommand" else members(value)  # Its members are libcst's protocol.
    if name not in NOT_BUILT_BY_USERS and value not in RETURNED:
        name += arguments(value.__init__)
        if dataclasses.is_dataclass(value):
            fields = [field.name for field in dataclasses.fields(value)]
            listed = [each for each in listed if each not in fields]
    return f"{name}: {', '.join(listed)}" if listed else name


def documented(heading):
    block = re.search(rf"^## `?{re.escape(heading)}`?\n.*?^```text\n(.*?)^```", PAGE, re.M | re.S)
    return re.sub(r"\n +", " ", block[1]).splitlines()


@pytest.mark.parametrize("name", MODULES)
def test_a_public_module_holds_what_the_page_lists(name):
    module = importlib.import_module(name)
    assert [entry(each, getattr(module, each)) for each in module.__all__] == documented(name)


def test_the_classifiers_version_is_where_the_page_says():
    place = re.search(r"`([\w.]+\.VERSION)`", PAGE)[1]
    assert pkgutil.resolve_name(place) == evals.classify("None.").version


def test_what_is_returned_holds_what_the_page_lists():
    entries = [entry(kind.__name__, kind) for kind in RETURNED if members(kind)]
    assert entries == documented("What they return")
