"""Hooks in the MCP SDK's client, which every Python framework's MCP support goes through."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from emptyhanded.evals._util import resolved
from emptyhanded.evals.cases.fault import Fault, exception_at_tool
from emptyhanded.evals.remote.messages import TICKET, Eval, Visit
from emptyhanded.evals.running.open_call import OpenCall
from emptyhanded.evals.running.recorder import Recorder
from emptyhanded.evals.running.wrapped_tools import owner_of
from emptyhanded.faults.verdicts.replies import from_mcp
from emptyhanded.intercept.patches import AfterImport, Patches
from emptyhanded.intercept.scope import state
from emptyhanded.runtime.render import render, to_plain

_INTERNAL_ERROR = -32603  # JSON-RPC's code.


@contextmanager
def hook_mcp_clients(eval_: Eval) -> Iterator[None]:
    patches = Patches()
    hooks = {"mcp.client.stdio": _hook_stdio, "mcp.client.session": _hook_session}
    finder = AfterImport(list(hooks), lambda name, module: hooks[name](patches, module, eval_))
    for name in hooks.keys() & sys.modules.keys():
        hooks[name](patches, sys.modules[name], eval_)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        if finder in sys.meta_path:
            sys.meta_path.remove(finder)
        patches.undo()


def _hook_stdio(patches: Patches, stdio: ModuleType, eval_: Eval) -> None:
    @patches.wrap(stdio, "stdio_client")
    def stdio_client(original: Any, /, server: Any, *args: Any, **kwargs: Any) -> Any:
        base = stdio.get_default_environment() if server.env is None else server.env
        preloaded = server.model_copy(update={"env": eval_.environment(base)})
        return original(preloaded, *args, **kwargs)


def _hook_session(patches: Patches, session: ModuleType, eval_: Eval) -> None:
    @patches.wrap(session.ClientSession, "send_request")
    async def send_request(
        original: Any, client: Any, /, request: Any, *args: Any, **kwargs: Any
    ) -> Any:
        message = getattr(request, "root", request)  # Before 2.0, the SDK wraps each request.
        recorder = owner_of(message.params.name)[1] if message.method == "tools/call" else None
        if recorder is None:
            return await original(client, request, *args, **kwargs)
        try:
            call = _Call(recorder, message, eval_)
            return await call.make(lambda: original(client, request, *args, **kwargs))
        finally:
            recorder.call_ended()


def take_result(call: OpenCall, result: Any) -> None:
    """End the call with a `CallToolResult`."""
    wire = result if isinstance(result, dict) else result.model_dump(by_alias=True, mode="json")
    reply = from_mcp(wire)
    call.returned(reply.text, failed=reply.failed)


class _Call:
    """One `tools/call`. The server's record of it is the better one, if the server keeps any."""

    def __init__(self, recorder: Recorder, request: Any, eval_: Eval) -> None:
        self._recorder, self._request, self._eval = recorder, request, eval_
        self._name: str = request.params.name
        self._arguments: dict[str, Any] = request.params.arguments or {}
        self._calls_here = recorder.calls_here[self._name]
        self._fitting = {kind for call in recorder.enclosing() for kind in call.fitting}

    async def make(self, send: Callable[[], Awaitable[Any]]) -> Any:
        run = self._recorder.run
        if self._name in run.stubs and self._name in run.toolbox.elsewhere:
            return self._stubbed(run.stubs[self._name])
        if ticket := self._eval.issue_ticket(self._recorder):
            params = self._request.params
            fields = params.model_dump(by_alias=True, exclude_unset=True)
            fields["_meta"] = {**(fields.get("_meta") or {}), TICKET: ticket}
            self._request.params = type(params).model_validate(fields)
        try:
            result = await send()
        except BaseException as error:
            if not self._was_recorded(self._eval.collect(ticket) if ticket else None):
                self._open().raised(error)
            raise
        visit = self._eval.collect(ticket) if ticket else None
        if not self._was_recorded(visit):
            call = self._open()
            if visit is None:
                self._fail_if_due(call)
            take_result(call, result)
        return result

    def _was_recorded(self, visit: Visit | None) -> bool:
        """Whether the server kept a record: in its own process, or in memory in this one."""
        if not (visit and visit.calls):
            return self._recorder.calls_here[self._name] > self._calls_here
        self._withdraw_adapter()
        enclosing = self._recorder.enclosing()
        for record in visit.calls:
            record.nested |= bool(enclosing)
            self._recorder.add(record)
        for call in enclosing:
            call.enclose(visit.calls[0], visit.fitting)
        return True

    def _stubbed(self, stub: Any) -> Any:
        call = self._open()
        call.record.stubbed = True
        self._fail_if_due(call)
        try:
            value = to_plain(resolved(stub(**self._arguments)) if callable(stub) else stub)
        except BaseException as error:
            call.raised(error)
            raise
        call.returned(value)
        # The SDK's servers give any other value the key "result", and the client checks for it.
        structured = value if isinstance(value, dict) else {"result": value}
        content = [{"type": "text", "text": render(value)}]
        result = import_module("mcp.types").CallToolResult
        return result.model_validate({"content": content, "structuredContent": structured})

    def _open(self) -> OpenCall:
        self._withdraw_adapter()
        call = OpenCall(self._recorder, self._name, self._arguments, None, is_relay=True)
        call.fitting |= self._fitting
        return call

    def _withdraw_adapter(self) -> None:
        """A framework's object for this same tool only passes the call on."""
        for call in self._recorder.enclosing()[-1:]:
            if call.is_relay and call.record.tool == self._name:
                call.withdraw()

    def _fail_if_due(self, call: OpenCall) -> None:
        """Where a fault cannot get beneath the tool, the request itself fails."""
        if fault := self._recorder.due_at_transport(call, state.get().tools):
            call.raised(error := _protocol_error(fault))
            raise error


def _protocol_error(fault: Fault) -> Any:
    cause = exception_at_tool(fault)
    if fault.kind == "exception":
        return cause
    exceptions = import_module("mcp.shared.exceptions")
    fields = {"code": _INTERNAL_ERROR, "message": str(cause)}
    if hasattr(exceptions, "MCPError"):  # Since 2.0
        return exceptions.MCPError(**fields)
    return exceptions.McpError(import_module("mcp.types").ErrorData(**fields))
