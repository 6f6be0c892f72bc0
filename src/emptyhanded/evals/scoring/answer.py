"""Read what an agent returned."""

import math
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

from emptyhanded.evals.results.trial import MAX_ANSWER, Trial
from emptyhanded.runtime.packages import lineage
from emptyhanded.runtime.render import render, to_plain

# A framework's result holds the whole conversation, where a tool's own words would pass for the
# agent's. These take the final answer out.
_FINAL: dict[str, Callable[[Any], Any]] = {
    "agents.RunResultBase": lambda result: result.final_output,
    "langchain_core.BaseMessage": lambda message: message.text,
    "llama_index.AgentOutput": str,
    "pydantic_ai.AgentRunResult": lambda result: result.output,
    "smolagents.RunResult": lambda result: result.output,
}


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
    if type(value) is not str:
        value = _final(value)
    if value is None:
        raise TypeError("the agent returned None, which is no answer.")
    if isinstance(value, str):
        trial.answer = str(value)
    else:
        trial.output = to_plain(value, MAX_ANSWER)
        trial.answer = render(trial.output, MAX_ANSWER)


def _final(value: Any) -> Any:
    if isinstance(value, Iterator):
        return joined(list(value))
    if isinstance(value, dict) and isinstance(value.get("messages"), list) and value["messages"]:
        last = value["messages"][-1]
        value = value.get("structured_response") or (
            last.get("content") if isinstance(last, dict) else last
        )
    kind = next((kind for kind in lineage(value) if kind in _FINAL), None)
    return _FINAL[kind](value) if kind else value


def joined(pieces: list[Any]) -> str:
    if not all(isinstance(piece, str) for piece in pieces):
        raise TypeError("an agent that streams must yield text.")
    return "".join(pieces)
