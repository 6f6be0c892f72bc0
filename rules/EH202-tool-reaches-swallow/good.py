import httpx
from langchain_core.tools import tool


class Suggestions:
    def books(self, author: str) -> list[str]:
        try:
            return httpx.get(f"/suggest/{author}").raise_for_status().json()
        except httpx.HTTPError:  # noqa: EH101 - suggestions are an optional extra
            return []


@tool
def suggest(author: str) -> str:
    """A swallow that was accepted with `noqa` is not traced."""
    return ", ".join(Suggestions().books(author))


@tool
def count_books(source, author: str) -> int:
    """Nothing says that `source` is a `Suggestions`: a shared method name is no evidence."""
    return len(source.books(author))
