"""Read by mypy and pyright, never run. An ignore that is not needed fails the check."""

# pyright: reportUnnecessaryTypeIgnoreComment=true

from collections.abc import Iterator

from typing_extensions import assert_never, assert_type

import emptyhanded
from emptyhanded import Empty, Err, Ok, Result, is_empty, tool


@tool(empty_when=is_empty)
def plain(query: str, *, limit: int = 5) -> list[int]:
    raise NotImplementedError


@emptyhanded.tool
def bare(query: str) -> int | None:
    raise NotImplementedError


@tool(never_empty=True)
async def awaited(query: str) -> list[int]:
    raise NotImplementedError


@tool
async def explicit_awaited() -> Result[str]:
    return Ok("a", missing="b")


@tool(strict=False)
def explicit() -> Result[str]:
    return Err("timeout")


@tool()
def mixed() -> list[int] | Empty | Err:
    return Empty()


@tool
def lazy() -> Iterator[int]:
    raise NotImplementedError


@tool(deliver="text")
def delivered(query: str) -> list[int]:
    raise NotImplementedError


class Shop:
    @tool(empty_when=lambda rows: not rows)
    def orders(self, customer: int) -> list[str]:
        raise NotImplementedError


async def check() -> None:
    assert_type(plain("q", limit=1), Result[list[int]])
    assert_type(bare("q"), Result[int | None])
    assert_type(await awaited("q"), Result[list[int]])
    assert_type(await explicit_awaited(), Result[str])
    assert_type(explicit(), Result[str])
    assert_type(mixed(), Result[list[int]])
    assert_type(lazy(), Result[list[int]])
    assert_type(Shop().orders(1), Result[list[str]])

    match result := plain("q"):
        case Ok(rows):
            assert_type(rows, list[int])
        case Empty():
            pass
        case Err(kind):
            assert_type(kind, emptyhanded.ErrorKind)
        case _:
            assert_never(result)

    other = bare("q")
    if other.status == "ok":
        assert_type(other.value, int | None)

    plain(1)  # type: ignore[arg-type]
    delivered(1)  # type: ignore[arg-type]
    print(plain("q").kind)  # type: ignore[union-attr]
    tool(deliver="langchian")  # type: ignore[call-overload]
    tool(empty_wen=is_empty)  # type: ignore[call-overload]
    Err("slow")  # type: ignore[arg-type]
    print(emptyhanded.Tool)  # type: ignore[attr-defined]
