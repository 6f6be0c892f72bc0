import json

from fastmcp import FastMCP

from .db import connection

server = FastMCP("library")


@server.tool
def annotated(author: str) -> list[str]:  # expect: EH201
    return connection.titles(author)


@server.tool
def by_its_returns(author: str):  # expect: EH201
    return [book.title for book in connection.books(author)]


@server.tool
def as_json(author: str) -> str:  # expect: EH201
    found = connection.execute("SELECT title FROM book WHERE author = ?", (author,)).fetchall()
    return json.dumps(found)


@server.tool
def in_an_envelope(author: str) -> dict:  # expect: EH201
    titles = list(connection.titles(author))
    return {"author": author, "titles": titles}
