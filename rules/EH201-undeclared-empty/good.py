import json

import emptyhanded
from fastmcp import FastMCP

from .db import connection

server = FastMCP("library")


@server.tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="fastmcp")
def declared(author: str) -> list[str]:
    return connection.titles(author)


@server.tool
@emptyhanded.tool(never_empty=True, deliver="fastmcp")
def opening_days() -> list[str]:
    return connection.days()


@server.tool
def says_so_itself(author: str) -> str:
    rows = connection.titles(author)
    if not rows:
        return f"No books found by {author}."
    return json.dumps(rows)


@server.tool
def one_record(isbn: str) -> dict:
    book = connection.fetch_book(isbn)
    return {"title": book.title, "authors": list(book.authors), "year": book.year, "isbn": isbn}


@server.tool
def a_number(author: str) -> int:
    return len(connection.titles(author))


def not_a_tool(author: str) -> list[str]:
    return connection.titles(author)


@server.tool
def with_a_verdict_and_a_total(author: str) -> dict:
    titles = list(connection.titles(author))
    return {"success": True, "titles": titles, "count": len(titles)}


@server.tool
def content_blocks(author: str) -> list[dict]:
    return [{"type": "text", "text": line} for line in connection.biography(author)]


@server.tool
def a_model_of_its_own(author: str) -> TitlesResponse:
    return TitlesResponse(titles=list(connection.titles(author)))
