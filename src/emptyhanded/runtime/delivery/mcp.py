"""MCP servers, where a result must also fit the tool's published output schema."""

import functools
import gc
import importlib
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

    def registered(self, tool_class: type) -> Any:
        """The server's record of this tool, which has the options given to its decorator.

        A function is not told where it is registered, and may run in a thread of its own.
        """
        classes = [tool_class, *tool_class.__subclasses__()]
        records = [
            each
            for each in gc.get_referrers(*classes)
            if type(each) in classes and self._is_ours(vars(each).get("fn"))
        ]
        # Of several registrations, one with a schema has the strictest needs.
        return max(records, key=lambda each: each.output_schema is not None, default=None)

    def _is_ours(self, function: object) -> bool:
        declared = getattr(function, "__emptyhanded__", None)
        return declared is not None and declared.function is self.function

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

    def noted(self, result: Ok[Any] | Empty) -> Any:
        if self.takes_replies:
            return super().noted(result)
        text = result.to_model()
        if self.schema() is None:
            return text
        # The text would have to fit the schema. An empty value is true without it; others are not.
        candidates: list[Any] = [text]
        if result.status == "empty":
            candidates += [result.value, [], {}]
        for value in candidates:
            if self._fits(value):
                return value
        return self.failure(text)

    def _fits(self, value: object) -> bool:
        try:
            self.structure(value)
        except Exception:
            return False
        return True

    @functools.cached_property
    def takes_replies(self) -> bool:
        """Whether a tool may return a `CallToolResult`, as it may from 1.19."""
        module = self._require("utilities.func_metadata:func_metadata").__module__
        return hasattr(importlib.import_module(module), "CallToolResult")

    @functools.cached_property
    def metadata(self) -> Any:
        tool_class = self._require("tools.base:Tool")
        if hasattr(tool_class, "output_schema") and (record := self.registered(tool_class)):
            return record.fn_metadata
        return self._require("utilities.func_metadata:func_metadata")(self.twin)

    def schema(self) -> Structured:
        return getattr(self.metadata, "output_schema", None)  # There are none before 1.10.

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
    def record(self) -> Any:
        return self.registered(require("fastmcp", "fastmcp.tools:FunctionTool")) or self.twin_tool

    @functools.cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.twin.__annotations__["return"])

    def schema(self) -> Structured:
        schema: Structured = self.record.output_schema
        return schema

    def structure(self, value: object) -> Structured:
        schema = self.schema()
        if schema is None:
            plain = to_plain(value)
            return plain if isinstance(plain, dict) else None
        if schema != self.twin_tool.output_schema:  # Given as `output_schema=`
            plain = to_plain(value)
            structured = {"result": plain} if schema.get("x-fastmcp-wrap-result") else dict(plain)
            require("fastmcp", "jsonschema:validate")(structured, schema)
            return structured
        valid = self.adapter.validate_python(value)
        if hasattr(self.twin_tool, "convert_result"):  # From FastMCP 3
            return dict(self.twin_tool.convert_result(valid).structured_content)
        data = self.adapter.dump_python(valid, mode="json", by_alias=True)
        return {"result": data} if schema.get("x-fastmcp-wrap-result") else dict(data)

    def reply(self, text: str, structured: Structured) -> Any:
        result = require("fastmcp", "fastmcp.tools:ToolResult", "fastmcp.tools.tool:ToolResult")
        return result(content=text, structured_content=structured)
