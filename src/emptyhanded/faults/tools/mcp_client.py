"""The client's side of MCP, for any version of the SDK, in the protocol's own names."""

from collections.abc import Awaitable, Callable
from typing import Any

from emptyhanded.faults.verdicts.replies import Reply, from_mcp

_MAX_PAGES = 1000
_REQUESTS = {
    "sampling_callback": "a model's reply",
    "elicitation_callback": "the user's input",
    "list_roots_callback": "its roots",
}


def wire(message: Any) -> dict[str, Any]:
    fields: dict[str, Any] = message.model_dump(by_alias=True, mode="json")
    return {key: value for key, value in fields.items() if value is not None}


async def list_tools(get_page: Callable[..., Awaitable[Any]]) -> list[dict[str, Any]]:
    pages = [wire(await get_page())]
    cursors = set()
    # An empty cursor is a cursor. But a server that repeats one has no more pages.
    while (cursor := pages[-1].get("nextCursor")) is not None and cursor not in cursors:
        if len(pages) == _MAX_PAGES:
            raise ValueError(f"its list of tools has over {_MAX_PAGES} pages")
        cursors.add(cursor)
        pages.append(wire(await get_page(cursor=cursor)))
    return list({tool["name"]: tool for page in pages for tool in page["tools"]}.values())


def is_read_only(tool: dict[str, Any]) -> bool:
    return bool((tool.get("annotations") or {}).get("readOnlyHint"))


def writes(tool: dict[str, Any]) -> bool:
    """The destructive and idempotent hints have a meaning only for a tool that writes."""
    hints = tool.get("annotations") or {}
    names = ("readOnlyHint", "destructiveHint", "idempotentHint")
    return not is_read_only(tool) and any(hints.get(name) is not None for name in names)


class Caller:
    """Calls tools, and refuses what they ask of the client. An answer to that proves nothing."""

    def __init__(self) -> None:
        self._asked: str | None = None
        self.callbacks: dict[str, Any] = {
            name: self._refusal(wanted) for name, wanted in _REQUESTS.items()
        }

    def _refusal(self, wanted: str) -> Callable[..., Awaitable[Any]]:
        async def refuse(*request: Any) -> Any:
            from mcp.types import INVALID_REQUEST, ErrorData

            self._asked = f"it asked the client for {wanted}, which the probe cannot give"
            return ErrorData(code=INVALID_REQUEST, message="The client refused the request")

        return refuse

    async def call(
        self,
        pending: Awaitable[Any],
        clean: Callable[[Any], Any] = lambda data: data,
        is_fatal: Callable[[Exception], bool] = lambda error: False,
    ) -> Reply:
        """`clean` is given all that the server said. A fatal error is raised."""
        self._asked = None
        try:
            return from_mcp(clean(wire(await pending)), self._asked)
        except Exception as error:
            if is_fatal(error):
                raise
            kinds = [kind.__name__.lower() for kind in type(error).__mro__]
            is_servers = "mcperror" in kinds and "elicitation" not in kinds[0]  # A JSON-RPC error
            ours = None if is_servers else f"the probe's client failed: {type(error).__name__}"
            return Reply(None, clean(str(error)), failed=True, disturbed=self._asked or ours)
