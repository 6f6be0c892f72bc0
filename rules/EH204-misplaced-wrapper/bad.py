import functools

import emptyhanded
from fastmcp import FastMCP

server = FastMCP("library")


@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")  # expect: EH204
@server.tool
def outermost(db) -> list[str]:
    return db.titles()


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty)  # expect: EH204
def undelivered(db) -> list[str]:
    return db.titles()


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="pydantic-ai")  # expect: EH204
def for_another_framework(db) -> list[str]:
    return db.titles()


@server.tool
@functools.cache
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")  # expect: EH204
def beneath_a_cache(db) -> list[str]:
    return db.titles()
