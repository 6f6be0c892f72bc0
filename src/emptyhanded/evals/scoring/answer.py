"""Read what an agent returned."""

import dataclasses
import enum
import math
import sys
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

from pydantic import BaseModel

from emptyhanded.evals.results.trial import MAX_ANSWER, Trial
from emptyhanded.evals.scoring import transcripts
from emptyhanded.knowledge.frameworks import framework_of
from emptyhanded.runtime.render import render, to_plain

_HOW = "Have the agent function return the text for the user, as in `lambda q: run(q).text`."
_VALUE_MODULES = ("builtins", "datetime", "decimal", "fractions", "pathlib", "types", "uuid")


class UnknownAnswer(TypeError):
    """The agent's words cannot be told from the rest of what it returned."""


@dataclass(frozen=True)
class Answer:
    """What an agent returns when it has more to say than its answer.

    Args:
        output: The answer: text, structured data, or a framework's result.
        route: Where a router sent the request.
        cost: What this run cost, in US dollars.
    """

    output: Any
    _: KW_ONLY
    route: str | None = None
    cost: float | None = None

    def __post_init__(self) -> None:
        if self.cost is not None and not 0 <= float(self.cost) < math.inf:
            raise ValueError(f"`cost` takes a number of dollars, not {self.cost!r}.")


def take_answer(trial: Trial, value: Any) -> None:
    if isinstance(value, Answer):
        trial.route = None if value.route is None else str(to_plain(value.route))
        trial.cost = None if value.cost is None else float(value.cost)
        value = value.output
    value = _final(value)
    if isinstance(value, str):
        trial.answer, trial.output = str(value), None
    else:
        trial.output = to_plain(value, MAX_ANSWER)
        trial.answer = render(trial.output, MAX_ANSWER)


def _final(value: Any) -> Any:
    """A result may hold the whole run, where a tool's own words would pass for the agent's."""
    if isinstance(value, str) and not transcripts.is_sse(value):
        return value
    if value is None:
        raise TypeError("the agent returned None, which is no answer.")
    if isinstance(value, str | Iterator) or transcripts.is_transcript(value):
        words = transcripts.last_words(value)
        if words is None:
            raise UnknownAnswer(
                f"the {type(value).__name__} that the agent returned does not end with words "
                f"for the user. {_HOW}"
            )
        return words if isinstance(words, str) else _final(words)
    if not _is_data(value):
        kind = type(value)
        raise UnknownAnswer(
            f"the agent returned a {kind.__module__}.{kind.__qualname__}, and it is not known "
            f"which part of that is the answer. {_HOW}"
        )
    return value


def _is_data(value: Any) -> bool:
    module = type(value).__module__
    if framework_of(module):
        # A project may have a package of its own called `agents`.
        installed = str(getattr(sys.modules.get(module), "__file__", ""))
        if "-packages" in installed:
            return False
    if isinstance(value, BaseModel | enum.Enum | Collection) or dataclasses.is_dataclass(value):
        return True
    is_record = hasattr(value, "__attrs_attrs__") or hasattr(value, "shape")
    return is_record or module.partition(".")[0] in _VALUE_MODULES
