import collections
import contextlib
import dataclasses
import datetime
import decimal
import enum
import itertools
import json
import pathlib
import random
import sqlite3
import uuid

import pytest
from pydantic import BaseModel, Field, SecretStr

from emptyhanded import Empty, Err, Ok

CAP = 64_000


@dataclasses.dataclass
class Order:
    day: datetime.date
    token: str = dataclasses.field(default="hidden", repr=False)


class User(BaseModel):
    name: str = "Ada"
    password: SecretStr = SecretStr("hidden")
    internal: str = Field(default="hidden", exclude=True)


class Plain:
    def __init__(self):
        self.name, self.api_key, self._private = "Ada", "hidden", "hidden"


class Hostile:
    def __str__(self, *_):
        raise RuntimeError

    __repr__ = __getattribute__ = __str__


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Order(datetime.date(2026, 1, 2)), {"day": "2026-01-02"}),
        (datetime.datetime(2026, 1, 2, 3, 4), "2026-01-02T03:04:00"),
        (datetime.timedelta(minutes=90), "1:30:00"),
        (decimal.Decimal("1.10"), "1.10"),
        (uuid.UUID(int=0), "00000000-0000-0000-0000-000000000000"),
        (pathlib.PurePosixPath("/a"), "/a"),
        (enum.Enum("Colour", {"RED": "red"}).RED, "red"),
        ({"b", "a"}, ["a", "b"]),
        (b"text", "text"),
        (b"\xff\x00", "<2 bytes of binary data>"),
        ({"x": float("nan"), "y": float("inf")}, {"x": None, "y": "inf"}),
        ({1: "a", "1": "b", (2, 3): "c"}, {"1": "a", "1 (2)": "b", "[2,3]": "c"}),
        (collections.namedtuple("Point", "x y")(1, 2), {"x": 1, "y": 2}),
        (User(), {"name": "Ada", "password": "**********"}),
        (Plain(), {"name": "Ada", "api_key": "[redacted]"}),
        (TimeoutError("hidden"), "<failed: TimeoutError>"),
        (itertools.count(), "<unread count>"),
        ("नमस्ते", "नमस्ते"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_render_as_json(value, expected):
    assert json.loads(Ok([value]).to_model()) == [expected]
    assert json.loads(Ok([{"cell": value}]).to_model()) == [{"cell": expected}]


def test_flat_rows_render_as_they_do_when_nested():
    rng = random.Random(1)
    cells = [None, True, 0, -7, 2**70, 1.5, float("nan"), "", "NaN", 'é"\n', "\ud800"]
    for _ in range(300):
        rows = [{rng.choice(["a", "b", 1, "1"]): rng.choice(cells) for _ in range(3)}]
        assert f"[{Ok(rows).to_model()}]" == Ok([rows]).to_model()


def test_a_result_with_values_unknown_to_pydantic_still_serialises():
    assert json.loads(Ok([Plain()]).model_dump_json())["value"][0]["name"] == "Ada"


def test_an_object_that_raises_at_every_touch():
    assert Ok(Hostile()).to_model() == '"<Hostile that could not be shown>"'
    assert Ok([1, Hostile()]).to_model() == '[1,"<Hostile that could not be shown>"]'


def test_text_is_shown_as_it_is():
    assert Ok('say "hi"').to_model() == 'say "hi"'
    assert [Ok(value).to_model() for value in ("", 0, False)] == ['""', "0", "false"]


def test_database_rows_keep_both_columns_of_one_name():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        rows = database.execute("select 1 as id, 2 as id").fetchall()
    assert json.loads(Ok(rows).to_model()) == [{"id": 1, "id (2)": 2}]


def test_a_nested_failure_keeps_its_note():
    assert "unknown whether matching data exists" in Ok([Ok(1), Err("timeout")]).to_model()


def test_cycles_deep_nesting_and_lone_surrogates():
    cycle, deep, shared = [], [], [1]
    cycle.append(cycle)
    for _ in range(5000):
        deep = [deep]
    assert Ok([10**5000]).to_model() == '["<a huge integer>"]'
    assert Ok(cycle).to_model() == '["<circular reference>"]'
    assert Ok([shared, shared]).to_model() == "[[1],[1]]"
    assert "nested too deeply" in Ok(deep).to_model()
    for result in (Ok("\ud800"), Ok([{"a": "\ud800"}]), Empty("\ud800"), Err("timeout", "\ud800")):
        assert result.to_model().encode()
        assert repr(result).encode()


def doubling(times):
    value = ["x"]
    for _ in range(times):
        value = [value] * 10
    return value


@pytest.mark.parametrize(
    "make",
    [
        lambda: "x" * 5_000_000,
        lambda: ["x" * 70_000],
        lambda: [{"text": "x" * 1_000_000}] * 900,
        lambda: {"rows": [{"day": datetime.date(2026, 1, 2)}] * 1_000_000},
        lambda: [User()] * 100_000,
        lambda: range(10**15),
        lambda: doubling(25),
    ],
)
def test_a_huge_value_of_any_shape_is_cut_and_the_model_is_told(make):
    text = Ok(make()).to_model()
    assert len(text) == CAP
    assert text.startswith("TRUNCATED: ")
    assert "cut at 64,000 characters" in text


def test_a_cut_list_gives_its_true_length():
    assert "of 5,000 items" in Ok(list(range(5000))).to_model(limit=500)


def test_a_custom_renderer_is_capped_and_may_fail(caplog):
    result = Ok([1, 2], missing="page 2")
    assert result.to_model(render=lambda rows: f"{len(rows)} rows") == f"{result.note}\n2 rows"
    assert len(Ok(1).to_model(render=lambda _: "x" * 99_999)) == CAP
    assert Ok([1]).to_model(render=lambda _: 1 / 0) == "[1]"
    assert "renderer failed" in caplog.text


def random_json(rng, depth=0):
    if depth > 3 or rng.random() < 0.3:
        return rng.choice([None, True, 0, -7, 1.5, "", 'é"\n' * rng.randrange(30)])
    items = [random_json(rng, depth + 1) for _ in range(rng.randrange(6))]
    return items if rng.random() < 0.5 else {f"k{n}": item for n, item in enumerate(items)}


def test_data_is_either_whole_or_marked_as_cut():
    rng = random.Random(1)
    for _ in range(1000):
        value, limit = [random_json(rng)], rng.randrange(250, 2000)
        whole = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        text = Ok(value).to_model(limit=limit)
        if len(whole) <= limit:
            assert text == whole
        else:
            notice, shown = text.split("\n", 1)
            assert notice.startswith("TRUNCATED: ")
            assert whole.startswith(shown.removesuffix("…"))
            assert len(text) == limit
