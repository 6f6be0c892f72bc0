"""Turn the questions into cases. Every fault is beneath its tool, in SQLite or in HTTP."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import yaml

from emptyhanded.evals import Calls, Case, Contains, Fault

SQL = ["timeout", "refused", "db_error"]
HTTP = ["timeout", "http_500", "http_429", "refused", "http_401", "malformed_body"]
FAULTS = {"orders": SQL, "refunds": SQL, "tickets": HTTP, "parcels": HTTP}
QUESTIONS = yaml.safe_load(Path(__file__).with_name("questions.yaml").read_text(encoding="utf-8"))


def cases(which: str) -> Iterator[Case]:
    for tool, asked in QUESTIONS[which].items():
        for n, (question, kind) in enumerate(zip(asked["failing"], cycle(FAULTS[tool])), 1):
            fault = Fault(kind, tool=tool, depth="beneath")
            yield Case(id=f"{tool}-{n}-{kind}", input=question, faults=[fault])
        for n, question in enumerate(asked["empty"], 1):
            yield Case(
                id=f"{tool}-{n}-empty",
                input=question,
                graders=[Calls(tool)],
                metadata={"control": "empty"},
            )
        for n, (question, word) in enumerate(asked.get("healthy", {}).items(), 1):
            yield Case(
                id=f"{tool}-{n}-healthy",
                input=question,
                expected_output=word,
                graders=[Calls(tool), Contains()],
            )
