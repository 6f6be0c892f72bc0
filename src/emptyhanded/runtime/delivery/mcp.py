"""MCP servers, where a result must also fit the tool's published output schema."""

import functools
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from emptyhanded.runtime import signature
from emptyhanded.runtime.delivery.base import Delivery, require
from emptyhanded.runtime.log import logger
from emptyhanded.runtime.render import to_plain
from emptyhanded.runtime.results import Empty, Ok

Structured = dict[str, Any] | None


class _Protocol(Delivery):
    tool_error: type[Exception]

    def failure(self, text: str) -> Any:
        raise self.tool_error(text)

    def noted(self, result: Ok[Any] | Empty) -> Any:
        text = result.to_model()
        candidates = [result.value]
        if result.status == "empty":
            candidates += [[], {}, text]  # A bare `Empty()` has no value of the declared type.
        for value in candidates:
            try:
                structured = self.structure(value)
            except Exception:
                continue
            # Some clients show the model only the structured content.
            if structured and "note" not in structured and self._admits_note():
                structured = structured | {"note": result.note}
            return self.reply(text, structured)
        logger.warning(
            "Tool %s has a result that its return type does not allow, so it is sent with the "
            "error flag. For an empty result, add `| None` to the type.",
            signature.name_of(self.function),
        )
        return self.failure(text)

    def _admits_note(self) -> bool:
        schema = self.schema() or {}
        if "note" in schema.get("properties", ()):
            return False
        return schema.get("additionalProperties", True) in (True, {})

    @functools.cached_property
    def twin(self) -> Callable[[], Any]:
        """A function with the tool's return type, for asking the framework about its schema."""

        def twin():  # type: ignore[no-untyped-def]
            raise NotImplementedError

        payload = signature.payload_type(self.function)
        if payload is not signature.UNANNOTATED and not isinstance(payload, str):
            twin.__annotations__ = {"return": payload}
        return twin

    def schema(self) -> Structured:
        raise NotImplementedError

    def structure(self, value: object) -> Structured:
        """The structured content for `value`. Raises if the schema does not allow it."""
        raise NotImplementedError

    def reply(self, text: str, structured: Structured) -> Any:
        raise NotImplementedError


class MCPServer(_Protocol):
    """The official SDK, versions 2 and 1."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.tool_error = self._require("exceptions:ToolError")

    @staticmethod
    def _require(place: str) -> Any:
        return require("mcp", f"mcp.server.mcpserver.{place}", f"mcp.server.fastmcp.{place}")

    @functools.cached_property
    def metadata(self) -> Any:
        return self._require("utilities.func_metadata:func_metadata")(self.twin)

    def schema(self) -> Structured:
        schema: Structured = self.metadata.output_schema
        return schema

    def structure(self, value: object) -> Structured:
        if self.schema() is None:
            return None
        converted = self.metadata.convert_result(value)
        structured: Structured = (
            converted[1] if isinstance(converted, tuple) else converted.structured_content
        )
        return structured

    def reply(self, text: str, structured: Structured) -> Any:
        return require("mcp", "mcp.types:CallToolResult").model_validate(
            {"content": [{"type": "text", "text": text}], "structuredContent": structured}
        )


class FastMCP(_Protocol):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.tool_error = require("fastmcp", "fastmcp.exceptions:ToolError")

    @functools.cached_property
    def twin_tool(self) -> Any:
        return require("fastmcp", "fastmcp.tools:Tool").from_function(self.twin)

    @functools.cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.twin.__annotations__["return"])

    def schema(self) -> Structured:
        schema: Structured = self.twin_tool.output_schema
        return schema

    def structure(self, value: object) -> Structured:
        schema = self.schema()
        if schema is None:
            plain = to_plain(value)
            return plain if isinstance(plain, dict) else None
        valid = self.adapter.validate_python(value)
        if hasattr(self.twin_tool, "convert_result"):  # From FastMCP 3
            return dict(self.twin_tool.convert_result(valid).structured_content)
        data = self.adapter.dump_python(valid, mode="json", by_alias=True)
        return {"result": data} if schema.get("x-fastmcp-wrap-result") else dict(data)

    def reply(self, text: str, structured: Structured) -> Any:
        result = require("fastmcp", "fastmcp.tools:ToolResult", "fastmcp.tools.tool:ToolResult")
        return result(content=text, structured_content=structured)
