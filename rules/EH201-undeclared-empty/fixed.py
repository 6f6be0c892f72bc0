import json

import emptyhanded
from fastmcp import FastMCP

from .db import connection

server = FastMCP("library")


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="fastmcp")
def annotated(author: str) -> list[str]:
    return connection.titles(author)


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="fastmcp")
def by_its_returns(author: str):
    return [book.title for book in connection.books(author)]


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="fastmcp")
def as_json(author: str) -> str:
    found = connection.execute("SELECT title FROM book WHERE author = ?", (author,)).fetchall()
    return json.dumps(found)


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="fastmcp")
def in_an_envelope(author: str) -> dict:
    titles = list(connection.titles(author))
    return {"author": author, "titles": titles}
