import functools

import emptyhanded
from fastmcp import FastMCP

server = FastMCP("library")


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")
def outermost(db) -> list[str]:
    return db.titles()


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")
def undelivered(db) -> list[str]:
    return db.titles()


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")
def for_another_framework(db) -> list[str]:
    return db.titles()


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")
@functools.cache
def beneath_a_cache(db) -> list[str]:
    return db.titles()
