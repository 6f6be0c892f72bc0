"""Judge a tool's whole reply: its error flag, and each view that a client may give the model."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.runtime.results import BaseResult
from emptyhanded.runtime.scrub import excerpt

_WORST_FIRST = ("swallowed", "masked", "surfaced")


@dataclass(frozen=True)
class Reply:
    """What a framework made of a tool's result.

    Attributes:
        other_views: What other kinds of client give the model instead, each with their name.
        disturbed: How the probe's own client may have changed the outcome.
    """

    value: Any
    text: str
    failed: bool = False
    other_views: tuple[tuple[str, "Reply"], ...] = ()
    disturbed: str | None = None


class Answer(BaseModel):
    """A reply, judged as if a failure had come before it."""

    text: str
    verdict: Literal["swallowed", "surfaced", "masked"]
    failed: bool = False
    reason: str | None = None
    disturbed: str | None = None


def judge_reply(reply: Reply, judge: ValueJudge) -> Answer:
    views = [(None, reply), *reply.other_views]
    answers = [_judge_view(view, client, judge) for client, view in views]
    worst = min(answers, key=lambda answer: _WORST_FIRST.index(answer.verdict))
    return worst.model_copy(update={"disturbed": reply.disturbed})


def _judge_view(view: Reply, client: str | None, judge: ValueJudge) -> Answer:
    verdict = "surfaced" if view.failed else judge.verdict(view.value)
    reason = client and f"this is what {client} gives the model"
    is_worded = view.failed or isinstance(view.value, BaseResult)
    if verdict == "surfaced" and judge.blames_absence(view.text if is_worded else view.value):
        verdict, reason = "swallowed", "it reports an error, but one that says the data is absent"
    return Answer(text=excerpt(view.text), verdict=verdict, failed=view.failed, reason=reason)


def from_mcp(result: dict[str, Any], disturbed: str | None = None) -> Reply:
    """Read a `CallToolResult`, in the protocol's own names."""
    failed = bool(result.get("isError"))
    blocks = result.get("content") or []
    views = {"a client that reads only text": _text_view(blocks, failed)}
    if (for_model := [block for block in blocks if _is_for_model(block)]) != blocks:
        views["a client that drops the blocks meant for the user"] = _text_view(for_model, failed)
    if (structured := result.get("structuredContent")) is not None and not failed:
        view = Reply(structured, json.dumps(structured, ensure_ascii=False))
        only = {"a client that reads structured content": view}
        views = views | only if blocks else only | views
    (_, first), *others = views.items()
    return Reply(first.value, first.text, failed, tuple(others), disturbed)


def _is_for_model(block: dict[str, Any]) -> bool:
    return "assistant" in ((block.get("annotations") or {}).get("audience") or ["assistant"])


def _text_view(blocks: list[dict[str, Any]], failed: bool) -> Reply:
    holders = (block.get("resource") or block for block in blocks)
    texts = [holder.get("text", f"<{holder.get('type', 'resource')}>") for holder in holders]
    return Reply(texts, "\n".join(texts), failed)
