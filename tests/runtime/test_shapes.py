import asyncio
import functools
import inspect
import pickle
import sys
import typing
from collections.abc import Iterator
from typing import Annotated

import pytest

from emptyhanded import Empty, Err, Ok, Result, is_empty, tool
from emptyhanded.runtime.wording import is_empty_text, is_failure_text


@tool(empty_when=is_empty)
def search(query: Annotated[str, "words"], limit: "int" = 5) -> "list[str]":
    """Find things."""
    return [query] * limit


class Shop:
    @tool
    def method(self, item):
        return type(self), item

    @tool
    async def coroutine(self, item):
        return type(self), item

    @classmethod
    @tool
    def class_outside(cls, item):
        return cls, item

    @tool
    @classmethod
    def class_inside(cls, item):
        return cls, item

    @staticmethod
    @tool
    def static_outside(item):
        return Shop, item

    @tool(never_empty=True)
    @staticmethod
    def static_inside(item):
        return Shop, item


@pytest.mark.parametrize(
    "name", ["method", "class_outside", "class_inside", "static_outside", "static_inside"]
)
def test_methods(name):
    method = getattr(Shop(), name)
    assert method(1) == Ok((Shop, 1))
    assert list(inspect.signature(method).parameters) == ["item"]


def test_async_method():
    assert inspect.iscoroutinefunction(Shop().coroutine)
    assert asyncio.run(Shop().coroutine(1)) == Ok((Shop, 1))


def test_partials_keep_the_name_the_docstring_and_the_remaining_parameters():
    async def fetch(client: object, query: "str") -> list[str]:
        """Fetch."""
        return [client, query]

    wrapped = tool(functools.partial(fetch, "client"))
    assert inspect.iscoroutinefunction(wrapped)
    assert (wrapped.__name__, wrapped.__doc__) == ("fetch", "Fetch.")
    assert typing.get_type_hints(wrapped) == {"query": str, "return": Result[list[str]]}
    assert asyncio.run(wrapped("q")) == Ok(["client", "q"])


def test_an_object_with_an_async_call():
    class Search:
        """Search."""

        async def __call__(self, query):
            raise TimeoutError

    wrapped = tool(Search())
    assert inspect.iscoroutinefunction(wrapped)
    assert (wrapped.__name__, wrapped.__doc__) == ("Search", "Search.")
    assert asyncio.run(wrapped("q")).kind == "timeout"


def test_a_plain_function_that_returns_a_coroutine():
    async def fetch():
        raise TimeoutError

    assert asyncio.run(tool(lambda: fetch())()).kind == "timeout"


def test_builtins_bound_methods_and_cached_functions():
    assert tool(max)(1, 2) == Ok(2)
    assert tool({"a": 1}.get, empty_when=is_empty)("b") == Empty()
    assert tool(functools.cache(lambda n: n))(1) == Ok(1)


def test_generators_are_refused_at_decoration():
    def rows():
        yield 1

    async def stream():
        yield 1

    for generator in (rows, stream, functools.partial(rows)):
        with pytest.raises(TypeError, match=r"generator `(rows|stream)`.*in a list"):
            tool(generator)
    assert tool(lambda: stream())().kind == "internal"


def test_the_wrapper_looks_like_its_tool_but_for_the_return_type():
    assert (search.__name__, search.__doc__) == ("search", "Find things.")
    assert typing.get_type_hints(search, include_extras=True) == {
        "query": Annotated[str, "words"],
        "limit": int,
        "return": Result[list[str]],
    }
    assert inspect.signature(search).parameters["limit"].default == 5
    assert inspect.signature(search).return_annotation == Result[list[str]]
    assert search.__wrapped__.__annotations__["return"] == "list[str]"
    assert pickle.loads(pickle.dumps(search)) is search


@pytest.mark.parametrize(
    "declared",
    [
        list[int],
        Iterator[int],
        Result[list[int]],
        Ok[list[int]] | Empty | Err,
        list[int] | Err,
        "list[int] | Empty",
    ],
    ids=str,
)
def test_the_return_type_is_that_of_the_data(declared):
    def lookup(): ...

    lookup.__annotations__["return"] = declared
    assert inspect.signature(tool(lookup)).return_annotation == Result[list[int]]
    assert inspect.signature(tool(lookup, deliver="text")).return_annotation == list[int] | str


@pytest.mark.parametrize("deliver", [None, "text"])
def test_an_annotation_may_name_what_is_not_defined_yet(deliver):
    def lookup(query: "Later", limit: "int") -> "list[Later]": ...  # noqa: F821

    wrapped = tool(lookup, deliver=deliver)
    hints = typing.get_type_hints(wrapped, localns={"Later": bytes})
    assert (hints["query"], hints["limit"]) == (bytes, int)


def test_the_record_on_the_wrapper():
    record = tool(lambda: 1, name="send", side_effects=True).__emptyhanded__
    assert (record.name, record.side_effects) == ("send", True)
    assert (search.__emptyhanded__.name, search.__emptyhanded__.side_effects) == ("search", False)


def test_text_delivery_leaves_data_alone_and_gives_text_for_the_rest():
    @tool(empty_when=is_empty, deliver="text")
    def lookup(make):
        return make()

    rows = [{"id": 1}]
    assert lookup(lambda: rows) is rows
    assert lookup(lambda: Ok(rows)) is rows
    assert is_empty_text(lookup(list))
    assert is_failure_text(lookup(lambda: 1 / 0))
    assert lookup(lambda: Ok(rows, missing="EU")) == Ok(rows, missing="EU").to_model()


@pytest.mark.parametrize(
    ("target", "package"),
    [
        ("fastmcp", "fastmcp"),
        ("mcp", "mcp"),
        ("pydantic-ai", "pydantic_ai"),
        ("langchain", "langchain_core"),
    ],
)
def test_a_missing_framework_is_reported_at_decoration(target, package, monkeypatch):
    for name in [package, *(name for name in sys.modules if name.startswith(f"{package}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ImportError, match=f"needs the `{package}` package"):
        tool(lambda: 1, deliver=target)
