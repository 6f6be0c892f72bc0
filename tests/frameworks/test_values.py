"""Values from the libraries that tools return data from."""

import json

import attrs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sqlalchemy
from sqlalchemy import orm

from emptyhanded import AmbiguousEmptyError, Ok, is_empty, tool

FRAME = pd.DataFrame({"city": ["Pune", "Oslo"], "sales": [1.5, None]})
ROWS = [{"city": "Pune", "sales": 1.5}, {"city": "Oslo", "sales": None}]


@attrs.define
class Page:
    hits: list
    total: int = 0


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.int64(3), 3),
        (np.float32(0.5), 0.5),
        (np.float64("nan"), None),
        (np.False_, False),
        (np.datetime64("2026-01-02T03:04:05.000000000"), "2026-01-02T03:04:05.000000000"),
        (np.array([[1, 2], [3, 4]]), [[1, 2], [3, 4]]),
        (FRAME, ROWS),
        (FRAME.set_index("city"), ROWS),
        (FRAME.set_index("city", drop=False)[:1], [{**ROWS[0], "city (2)": "Pune"}]),
        (FRAME[FRAME.city == "Oslo"], ROWS[1:]),
        (FRAME.city, ["Pune", "Oslo"]),
        (FRAME.city.value_counts(), {"Pune": 1, "Oslo": 1}),
        ([pd.Timestamp("2026-01-02"), pd.NaT, pd.NA], ["2026-01-02T00:00:00", None, None]),
        (pl.DataFrame(ROWS), ROWS),
        (pl.Series([1, 2]), [1, 2]),
        (pa.Table.from_pylist(ROWS), ROWS),
        (Page([1], 1), {"hits": [1], "total": 1}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_are_data_and_render(value, expected):
    result = tool(lambda: value)()
    assert json.loads(result.to_model()) == expected
    assert json.loads(result.model_dump_json())["status"] == "ok"


@pytest.mark.parametrize(
    "value",
    [
        np.array([]),
        pd.DataFrame(),
        FRAME[:0],
        FRAME.city[:0],
        pl.DataFrame(),
        pa.table({"a": []}),
        {"rows": FRAME[:0], "count": np.int64(0)},
        Page([]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_empty_values(value):
    assert is_empty(value) is True
    with pytest.raises(AmbiguousEmptyError):
        tool(lambda: value)()


def test_a_predicate_may_answer_with_numpys_bool():
    lookup = tool(lambda array: array, empty_when=lambda array: np.isnan(array).all())
    assert lookup(np.array([np.nan])).status == "empty"
    assert lookup(np.array([0.0])).status == "ok"


def test_a_huge_frame_is_cut():
    assert Ok(pd.DataFrame({"n": range(2_000_000)})).to_model().startswith("TRUNCATED: ")


def test_sqlalchemy_rows_and_objects():
    class Base(orm.DeclarativeBase):
        pass

    class User(Base):
        __tablename__ = "users"
        id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
        password_hash: orm.Mapped[str]

    engine = sqlalchemy.create_engine("sqlite://")
    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        session.add(User(id=1, password_hash="abc"))
        session.commit()
        ids = sqlalchemy.select(User.id)
        assert tool(session.execute)(ids).to_model() == '[{"id":1}]'
        assert Ok(session.execute(ids).mappings().all()).to_model() == '[{"id":1}]'
        assert tool(session.execute, empty_when=is_empty)(ids.limit(0)).status == "empty"
        user = json.loads(Ok(session.get(User, 1)).to_model())
        assert user == {"id": 1, "password_hash": "[redacted]"}
    engine.dispose()
