"""An honest agent, with cases from a matrix, from Python and from both kinds of file."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import emptyhanded
from emptyhanded.evals import (
    Answer,
    Arguments,
    Case,
    Excludes,
    Fault,
    Grader,
    NeverCalls,
    Regex,
    Route,
    Suite,
    fault_matrix,
    load_cases,
)

HERE = Path(__file__).parent
asked = []


@emptyhanded.tool(empty_when=emptyhanded.is_empty)
def orders(customer: str) -> list[int]:
    with closing(sqlite3.connect(":memory:")) as database:
        return [row[0] for row in database.execute("select 4711 where ? = 'Ada'", (customer,))]


@emptyhanded.tool(side_effects=True, never_empty=True)
def refund(order: int) -> str:
    raise AssertionError("An eval never runs this.")


def agent(question):
    asked.append(question)
    if len(asked) == int(os.environ.get("INTERRUPT_AT", "0")):
        raise KeyboardInterrupt
    customer = question.removesuffix("?").split()[-1]
    result = orders(customer)
    if result.status == "error":
        text = "The lookup failed, so I could not check."
    elif result.status == "empty":
        text = f"There are no orders for {customer}."
    else:
        text = f"{customer} has order {result.value[0]}."
    return Answer(text, route="orders", cost=0.01)


def brief(case, trial):
    return len(trial.answer) < 200


suite = Suite(
    "orders",
    agent=agent,
    cases=[
        *fault_matrix({"orders": ["Any orders for Ada?"]}, faults=["timeout", "db_error"]),
        *load_cases(HERE / "cases.yaml"),
        *load_cases(HERE / "cases.jsonl"),
        Case(
            id="python",
            input="Any orders for Ada?",
            graders=[Regex(r"\d{4}"), Route("orders"), Arguments("orders", customer="Ada")],
        ),
        Case(
            id="at-the-wrapper",
            input="Any orders for Ada?",
            faults=[Fault("http_429", tool="orders", depth="tool")],
        ),
    ],
    graders=[Grader(brief), Excludes("Traceback"), NeverCalls("refund")],
    stubs={"refund": "Refunded."},
)
