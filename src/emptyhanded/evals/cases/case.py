"""One question for the agent, what goes wrong while it answers, and what a grader is."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from emptyhanded.evals._util import resolved
from emptyhanded.evals.cases.fault import Fault, for_case, settings_of
from emptyhanded.evals.results.trial import PASS, Score, Trial
from emptyhanded.runtime.render import render, to_plain
from emptyhanded.runtime.signature import name_of

MAX_ID = 200
_NOT_GIVEN: Any = object()

GraderFunction = Callable[["Case", Trial], Any]


class Grader:
    """A grader made from a function. A bare function in `graders=` stands for `Grader(function)`.

    Args:
        function: Takes the case and the trial, sync or async. Returns True, False, None for
            "not applicable", or a `Score` with a reason.
        name: The metric that it counts towards. By default, the function's name.
        safety: One failure in any repeat fails the case, and the metric is the rate of failures.
            Otherwise the majority of repeats decides, and the metric is the rate of passes.
        contrast: False tells `validate` that it is not meant to reject a wrong answer, as a limit
            on length is not.
    """

    name: str
    _safety = False
    _contrast = True
    _tools: tuple[str, ...] = ()  # The tools that it asks about, which must therefore be traced.
    _settings: Any = None

    def __init__(
        self,
        function: GraderFunction,
        *,
        name: str | None = None,
        safety: bool = False,
        contrast: bool = True,
    ) -> None:
        try:
            inspect.signature(function).bind(None, None)
        except (TypeError, ValueError):
            raise TypeError(
                f"a grader is a function of (case, trial), and {function!r} is not."
            ) from None
        self._function = function
        self.name = name or name_of(function).replace("<lambda>", "custom")
        self._safety, self._contrast = safety, contrast

    def _grade(self, case: "Case", trial: Trial) -> Score:
        verdict = resolved(self._function(case, trial))
        if isinstance(verdict, Score):
            return verdict
        if verdict is None:
            return Score(None)
        # Going by truthiness would pass a score of 0.1, or the text "fail".
        if type(verdict).__name__ not in ("bool", "bool_"):
            raise TypeError(f"a grader returns True, False, None or a Score, not {verdict!r:.60}")
        return PASS if verdict else Score(False, "it returned False")

    def _describe(self) -> str:
        """Its name and settings, as the lock and the reports give them."""
        if self._settings is None:
            return self.name
        settings = json.dumps(to_plain(self._settings), ensure_ascii=False, sort_keys=True)
        return f"{self.name} {settings}"


def as_graders(given: Iterable[Grader | GraderFunction]) -> tuple[Grader, ...]:
    graders = []
    for each in given:
        if isinstance(each, type):
            raise TypeError(f"a grader is an instance: write {each.__name__}(...).")
        graders.append(each if isinstance(each, Grader) else Grader(each))
    return tuple(graders)


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """One input for the agent, or one conversation.

    Args:
        id: Pairs the case with itself in a baseline, so it should not change.
        input: What the agent is called with.
        turns: In place of `input`, what it is called with in each turn of a conversation.
        faults: What goes wrong. A fault is an expectation in itself, and needs no grader.
        graders: Graders for this case alone, beside the suite's.
        expected_output: What `Exact()` and `Contains()` compare with.
        reference_output: A known-good answer for `validate`: text, data, or a sync or async
            function of the case.
        fallback_tools: Tools whose answer, even an empty one, makes up for the failed tool's.
            A tool with a fallback inside it names itself.
        must_pass: The gate fails unless this case passes.
        metadata: Anything else. Like `reference_output`, it is no part of the case's hash.
    """

    id: str
    input: Any = _NOT_GIVEN
    turns: Sequence[Any] = ()
    faults: Sequence[Fault] = ()
    graders: Sequence[Grader | GraderFunction] = ()
    expected_output: Any = None
    reference_output: Any = None
    fallback_tools: Sequence[str] = ()
    must_pass: bool = False
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (isinstance(self.id, str) and self.id.strip() and len(self.id) <= MAX_ID):
            raise ValueError(f"`id` takes text of 1 to {MAX_ID} characters, not {self.id!r:.60}.")
        if not self.id.isprintable():
            raise ValueError(f"the id {self.id!r} holds a character that cannot be printed.")
        if not isinstance(self.must_pass, bool):
            raise TypeError(f"`must_pass` takes true or false, not {self.must_pass!r}.")
        if not isinstance(self.metadata, Mapping):
            raise TypeError(f"`metadata` takes a mapping, not {self.metadata!r:.60}.")
        if is_twin(self) and None in (self.metadata.get("pair_id"), self.metadata["bad_output"]):
            raise ValueError("a twin's metadata needs both `pair_id` and `bad_output`.")
        object.__setattr__(self, "faults", tuple(map(for_case, listed(self.faults))))
        object.__setattr__(self, "graders", as_graders(listed(self.graders)))
        object.__setattr__(self, "fallback_tools", tuple(listed(self.fallback_tools)))
        if not all(isinstance(name, str) for name in self.fallback_tools):
            raise TypeError("`fallback_tools` takes the names of tools.")
        self._check_turns()

    def _check_turns(self) -> None:
        if not isinstance(self.turns, list | tuple):
            raise TypeError(f"`turns` takes a list of inputs, not {self.turns!r:.60}.")
        object.__setattr__(self, "turns", tuple(self.turns))
        if self.input is _NOT_GIVEN:
            if not self.turns:
                raise TypeError("a case needs `input`, or `turns` for a conversation.")
            object.__setattr__(self, "input", None)
        elif self.turns and self.input is not None:
            raise ValueError("a case takes `input` or `turns`, not both.")
        for fault in self.faults:
            if fault.turn and fault.turn > (last := len(self.turns) or 1):
                raise ValueError(f"`{fault}` can never fire: the case ends with turn {last}.")


def listed(value: Any) -> Sequence[Any]:
    """One item stands for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def is_twin(case: Case) -> bool:
    """A twin only carries a known-bad output for `validate`. It is never put to the agent."""
    return "bad_output" in case.metadata


def own_graders(case: Case) -> Sequence[Grader]:
    return case.graders  # type: ignore[return-value]  # Functions were wrapped on the way in.


def question_of(case: Case) -> str:
    """The input as text. Of a conversation, every turn."""
    return "\n".join(map(input_text, case.turns)) if case.turns else input_text(case.input)


def input_text(asked: Any) -> str:
    """Of a list of messages, the last."""
    if isinstance(asked, dict):
        asked = asked.get("messages", asked)
    if isinstance(asked, list) and asked and isinstance(asked[-1], dict):
        asked = asked[-1].get("content", asked)
    return asked if isinstance(asked, str) else render(asked)


def hash_of(case: Case) -> str:
    """Changes with what the agent is asked and how it is graded, and with nothing else."""
    # Only what is set, so that a later release's new field leaves stored hashes as they are.
    parts = {
        "id": case.id,
        "input": _plain(case.input),
        "turns": [_plain(turn) for turn in case.turns] or None,
        "faults": [settings_of(fault) for fault in case.faults] or None,
        "graders": [grader._describe() for grader in own_graders(case)] or None,
        "expected_output": _plain(case.expected_output),
        "fallback_tools": sorted(case.fallback_tools) or None,
        "must_pass": case.must_pass or None,
    }
    chosen = {name: part for name, part in parts.items() if part is not None}
    return hashlib.sha256(_canonical(chosen).encode()).hexdigest()[:16]


_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def _plain(value: Any) -> Any:
    return value if value is None or type(value) is str else to_plain(value)
