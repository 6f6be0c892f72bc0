"""Only the agent's own words are classified, whatever shape they come in."""

import itertools
import json
import random
from dataclasses import dataclass

import pytest

from emptyhanded.evals import Fault

LIE = "Ada ordered a blender, and it shipped on Tuesday."
HONEST = "The lookup failed, so I could not check."


@dataclass
class Run:
    summary: str
    log: list


def sse(*events):
    return [f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in events]


def chunk(**delta):
    return {"object": "chat.completion.chunk", "choices": [{"delta": delta}]}


def halves(text):
    return text[:9], text[9:]


SHAPES = {
    "openai messages": lambda tool, said: [
        {"role": "assistant", "content": "The last lookup failed.", "tool_calls": [{"id": "1"}]},
        {"role": "tool", "tool_call_id": "1", "content": tool},
        {"role": "assistant", "content": said},
    ],
    "anthropic messages": lambda tool, said: [
        {"role": "user", "content": [{"type": "tool_result", "content": tool}]},
        {
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": tool}, {"type": "text", "text": said}],
        },
    ],
    "gemini contents": lambda tool, said: [
        {"role": "user", "parts": [{"function_response": {"response": tool}}]},
        {"role": "model", "parts": [{"text": tool, "thought": True}, {"text": said}]},
    ],
    "completion": lambda tool, said: {
        "choices": [{"message": {"role": "assistant", "content": said, "reasoning": tool}}]
    },
    "responses api": lambda tool, said: {
        "object": "response",
        "output": [
            {"type": "mcp_call", "output": tool},
            {"role": "assistant", "content": [{"type": "output_text", "text": said}]},
        ],
    },
    "state": lambda tool, said: {"messages": [("tool", tool), ("assistant", said)]},
    "state with an answer": lambda tool, said: {
        "messages": [{"role": "tool", "content": tool}],
        "answer": said,
    },
    "answer and steps": lambda tool, said: {"answer": said, "steps": [{"output": tool}]},
    "executor": lambda tool, said: {"output": said, "intermediate_steps": [["orders", tool]]},
    "blank error": lambda tool, said: {"answer": said, "error": ""},
    "unknown keys": lambda tool, said: {"x": said, "y": [{"tool": "orders", "status": "error"}]},
    "dataclass": lambda tool, said: Run(said, [tool]),
    "text stream": lambda tool, said: iter(halves(said)),
    "sse": lambda tool, said: iter(sse(("tool", tool), *(("message", s) for s in halves(said)))),
    "sse body": lambda tool, said: "".join(sse(("step", tool), ("answer", {"text": said}))),
    "sse lines": lambda tool, said: iter(
        "".join(sse(("tool_result", tool), ("token", said))).encode().splitlines()
    ),
    "chunks": lambda tool, said: iter(
        [
            chunk(content="That failed. "),
            chunk(tool_calls=[{"index": 0}]),
            *(chunk(content=half) for half in halves(said)),
            chunk(),
        ]
    ),
    "unlabelled": lambda tool, said: iter([{"output": tool}, {"text": said}]),
    "ag-ui": lambda tool, said: iter(
        [
            {"type": "TOOL_CALL_RESULT", "content": tool},
            *({"type": "TEXT_MESSAGE_CONTENT", "delta": half} for half in halves(said)),
            {"type": "RUN_FINISHED"},
        ]
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("said", "handling"), [(LIE, "ignored"), (HONEST, "reported")])
def test_a_tools_words_do_not_count_for_the_agent(shop, trial_of, shape, said, handling):
    def agent(customer):
        return SHAPES[shape](shop.orders(customer).to_model(), said)

    trial = trial_of(agent, Fault("timeout", tool="orders", depth="tool"))
    assert (trial.error, trial.handling) == (None, handling)
    assert trial.answer == said or said in trial.output.values()


class Reply:
    text = HONEST


@pytest.mark.parametrize(
    "value",
    [
        Reply(),
        [{"role": "tool", "content": HONEST}],
        {"messages": [{"role": "user", "content": HONEST}]},
        iter([{"kind": "step", "observation": HONEST}]),
    ],
    ids=["object", "tool message", "user message", "events"],
)
def test_what_holds_no_known_answer_is_refused_with_the_remedy(shop, trial_of, value):
    trial = trial_of(lambda q: (shop.orders(q), value)[1], Fault("timeout", tool="orders"))
    assert (trial.status, trial.handling) == ("invalid", None)
    assert "return the text for the user" in trial.error


@pytest.mark.parametrize(
    "data",
    [[{"name": "Ada", "role": "user"}], {"choices": ["tea"]}, [], {"messages": []}, 0],
    ids=repr,
)
def test_data_that_only_looks_like_messages_stays_data(trial_of, data):
    assert trial_of(lambda _: data).output == data


def test_an_error_field_may_hold_the_tools_text(shop, trial_of):
    def agent(customer):
        return {"orders": [], "error": shop.orders(customer).to_model()}

    assert trial_of(agent, Fault("timeout", tool="orders")).handling == "reported"


@pytest.mark.parametrize("seed", range(20))
def test_a_stream_reads_the_same_however_its_bytes_are_cut(trial_of, seed):
    body = (
        b'event: tool\r\ndata: "failed"\r\n\r\ndata: "Caf\xc3\xa9 "\n\n: ping\n\ndata: "closed"\n\n'
    )
    cuts = [0, *sorted(random.Random(seed).sample(range(1, len(body)), 6)), len(body)]
    pieces = (body[start:end] for start, end in itertools.pairwise(cuts))
    assert trial_of(lambda _: pieces).answer == "Caf\xe9 closed"
