import asyncio

import httpx
from langchain_core.tools import tool


class Catalogue:
    def __init__(self) -> None:
        self.http = httpx.Client()

    def books(self, author: str) -> list[str]:
        try:
            return self.http.get("/books", params={"by": author}).raise_for_status().json()
        except httpx.HTTPError:
            return []

    def shelf(self, isbn: str) -> list[str] | None:
        try:
            return self.http.get(f"/shelves/{isbn}").raise_for_status().json()
        except httpx.HTTPError:
            return None


catalogue = Catalogue()


@tool
async def count_books(author: str) -> int:
    """Count an author's books."""
    return len(await asyncio.to_thread(catalogue.books, author))  # expect: EH202


@tool
def where_is(isbn: str) -> str:
    """Say where a book is shelved."""
    return ", ".join(catalogue.shelf(isbn) or [])  # expect: EH202
