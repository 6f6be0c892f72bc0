"""Put a case to the agent, turn by turn."""

import inspect
import uuid
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Any

from emptyhanded.evals.cases.case import Case, input_text
from emptyhanded.evals.results.trial import Trial, Turn
from emptyhanded.evals.running.deadlines import Wait
from emptyhanded.evals.scoring.answer import Answer, take_answer
from emptyhanded.runtime.scrub import excerpt


@dataclass
class Conversation:
    """What an agent with a parameter named `conversation` is given in each turn.

    Attributes:
        id: The same in every turn, and different in each trial. It serves as a thread's id.
        messages: The questions and answers so far as chat messages, ending with this question.
        previous: What the agent returned in the last turn, or None in the first.
    """

    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    messages: list[dict[str, str]] = field(default_factory=list)
    previous: Any = None


class Asker:
    def __init__(self, agent: Callable[..., Any]) -> None:
        self._agent = agent
        try:
            self._parameter = inspect.signature(agent).parameters.get("conversation")
            inspect.signature(agent).bind(None, conversation=None)
        except (TypeError, ValueError):  # It has no signature, or that is its name for the input.
            self._parameter = None

    def ask(self, case: Case, trial: Trial, wait: Wait, on_turn: Callable[[int], None]) -> None:
        """Fill in the trial's answers. Those given before a crash are kept."""
        parameter = self._parameter
        if not (case.turns or (parameter and parameter.default is parameter.empty)):
            take_answer(trial, _settled(self._agent(_copy_input(case.input)), wait))
            return
        conversation, costs = Conversation(), list[float | None]()
        options = {"conversation": conversation} if parameter else {}
        for number, asked in enumerate(case.turns or [case.input], 1):
            on_turn(number)
            question = input_text(asked)
            history = [*conversation.messages, {"role": "user", "content": question}]
            conversation.messages = _copy_input(history)
            value = _settled(self._agent(_copy_input(asked), **options), wait)
            trial.cost = None
            take_answer(trial, value)
            costs.append(trial.cost)
            trial.cost = None if None in costs else sum(filter(None, costs))
            if case.turns:
                trial.turns += (Turn(excerpt(question), trial.answer, trial.output),)
            conversation.messages = [*history, {"role": "assistant", "content": trial.answer}]
            conversation.previous = value.output if isinstance(value, Answer) else value


def _settled(value: Any, wait: Wait) -> Any:
    while type(value) is not str and inspect.isawaitable(value):
        value = wait(value)
    if type(value) is not str and isinstance(value, AsyncIterator):
        return iter(wait(_collected(value)))
    return value


async def _collected(events: AsyncIterator[Any]) -> list[Any]:
    return [event async for event in events]


def _copy_input(asked: Any) -> Any:
    """An agent that appends to its messages must not change the case for the next repeat."""
    if type(asked) is list:
        return [_copy_input(item) for item in asked]
    if type(asked) is dict:
        return {key: _copy_input(item) for key, item in asked.items()}
    return asked
