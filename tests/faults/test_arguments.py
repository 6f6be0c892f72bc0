"""Made-up arguments satisfy the schema that they were made from."""

import datetime
import enum
import random
import re
import uuid
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, HttpUrl

from emptyhanded.faults.probe.arguments import make_arguments, optional_extras, parse_argument
from emptyhanded.faults.probe.regex_examples import example_of
from emptyhanded.faults.tools.tool import from_function


class Colour(enum.Enum):
    RED = "red"


class Tree(BaseModel):
    label: str
    children: list["Tree"]


def made(annotation, name="value"):
    namespace = {"annotation": annotation}
    exec(f"def tool({name}: annotation, /, extra=3): return {name}", namespace)
    tool = from_function(namespace["tool"])
    return tool.call(make_arguments(tool.schema))


@pytest.mark.parametrize(
    "kind", [str, int, float, bool, Colour, Tree, datetime.date, datetime.datetime, uuid.UUID, Path]
)
def test_the_function_gets_the_type_that_it_asks_for(kind):
    assert isinstance(made(kind), kind)
    assert isinstance(made(list[kind] | None)[0], kind)


@pytest.mark.parametrize(
    ("annotation", "name", "expected"),
    [
        (Literal["a", "b"], "value", "a"),
        (tuple[int, str], "value", (1, "example")),
        (dict[str, int], "value", {"example": 1}),
        (str, "userId", "1"),
        (str, "start_date", "2025-01-15"),
        (Annotated[float, Field(gt=0, lt=1)], "value", 0.5),
        (Annotated[str, Field(description="The user's key (e.g., 'AB-1')")], "value", "AB-1"),
        (Annotated[str, Field(examples=["Oslo"])], "city", "Oslo"),
        (Annotated[str, Field(examples=["/etc/hosts"])], "path", "emptyhanded-example"),
        (Annotated[str, Field(pattern=r"^[A-Z]{2}-\d+$")], "value", "AA-1"),
    ],
)
def test_values_are_plausible(annotation, name, expected):
    assert made(annotation, name) == expected


def test_a_made_up_url_leads_to_a_port_of_our_own():
    assert made(HttpUrl).host == "127.0.0.1"
    assert made(str, "url") == str(made(HttpUrl))


def test_bounds_are_kept():
    chance = random.Random(3)
    for _ in range(60):
        low, step = chance.randint(-50, 50), chance.randint(1, 7)
        high = low + step + chance.randint(1, 9)
        assert low < made(Annotated[int, Field(gt=low, lt=high, multiple_of=step)]) < high
        size = abs(low)
        assert size <= len(made(Annotated[str, Field(min_length=size, max_length=size + step)]))


def test_patterns_are_matched():
    chance = random.Random(4)
    atoms = [r"\d", r"\w", r"\S", "[A-F]", "[^a-z]", "[^a]", "x", r"\.", ".", "(ab|c)", r"(?:-\d)"]
    for _ in range(300):
        repeats = ["", "+", "*", "?", "{3}", "{2,4}"]
        pattern = "".join(chance.choice(atoms) + chance.choice(repeats) for _ in range(4))
        assert re.fullmatch(pattern, example_of(f"^{pattern}$")), pattern
    assert example_of(r"^\d+$", at_least=4) == "1111"
    assert example_of("(") is example_of("(?=a)b") is None


def test_optional_text_is_offered_but_no_switch_is_turned_on():
    def tool(query: str, project: str | None = None, key: str = "", force: bool = False): ...

    schema = from_function(tool).schema
    assert make_arguments(schema) == {"query": "example"}
    assert [list(extra) for extra in optional_extras(schema)] == [
        *(["project"], ["key"], ["project", "key"])
    ]
    assert parse_argument("12", "project", schema) == "12"
    assert parse_argument("true", "force", schema) is True
