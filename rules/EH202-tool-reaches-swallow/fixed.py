import asyncio

import emptyhanded
import httpx
from langchain_core.tools import tool


class Catalogue:
    def __init__(self) -> None:
        self.http = httpx.Client()

    def books(self, author: str) -> list[str]:
        try:
            return self.http.get("/books", params={"by": author}).raise_for_status().json()
        except httpx.HTTPStatusError as error:
            if error.response.status_code not in (304, 404, 410):
                raise
            return []

    def shelf(self, isbn: str) -> list[str] | None:
        try:
            return self.http.get(f"/shelves/{isbn}").raise_for_status().json()
        except httpx.HTTPStatusError as error:
            if error.response.status_code not in (304, 404, 410):
                raise
            return None


catalogue = Catalogue()


@tool
@emptyhanded.tool(never_empty=True, watch=True, deliver="langchain")
async def count_books(author: str) -> int:
    """Count an author's books."""
    return len(await asyncio.to_thread(catalogue.books, author))


@tool
@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="langchain")
def where_is(isbn: str) -> str:
    """Say where a book is shelved."""
    return ", ".join(catalogue.shelf(isbn) or [])
