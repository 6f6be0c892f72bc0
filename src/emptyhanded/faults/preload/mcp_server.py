"""In a preloaded process: ask the parent about each tool call that the MCP SDK dispatches."""

import gc
import sys
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from emptyhanded.faults.preload.link import Link
from emptyhanded.faults.tracing import tracer
from emptyhanded.intercept.patches import AfterImport, Patches
from emptyhanded.intercept.scope import open_scopes

Run = Callable[[dict[str, Any], Any, Callable[[], Awaitable[Any]]], Awaitable[Any]]


def start(link: Link) -> None:
    hook_tool_calls(partial(_run, link), partial(_announce, link))


def hook_tool_calls(run: Run, on_list: Callable[[], None] = lambda: None) -> None:
    """Have `run(parameters, http_request, proceed)` take each call, once the SDK is imported."""
    hooks = {"mcp.server.lowlevel.server": _hook_version_1, "mcp.server.runner": _hook_version_2}
    finder = AfterImport(list(hooks), lambda name, sdk: hooks[name](sdk, run, on_list))
    sys.meta_path.insert(0, finder)
    threading.settrace(tracer.on_call)  # A pool's threads may start before the first call.


def _hook_version_1(sdk: ModuleType, run: Run, on_list: Callable[[], None]) -> None:
    if not hasattr(sdk.Server, "_handle_request"):
        return

    async def handle_call(handler: Any, request: Any) -> Any:
        parameters = request.params.model_dump(by_alias=True, mode="json")
        http = getattr(sdk.request_ctx.get(None), "request", None)
        return await run(parameters, http, partial(handler, request))

    @Patches().wrap(sdk.Server, "_handle_request")
    async def dispatch(original: Any, server: Any, message: Any, request: Any, *rest: Any) -> Any:
        handler = server.request_handlers.get(type(request))
        if request.method == "tools/list":
            on_list()
        # The handler is wrapped, since `_handle_request` sends the reply before it returns.
        is_wrapped = getattr(handler, "func", None) is handle_call
        if request.method == "tools/call" and handler and not is_wrapped:
            server.request_handlers[type(request)] = partial(handle_call, handler)
        return await original(server, message, request, *rest)


def _hook_version_2(sdk: ModuleType, run: Run, on_list: Callable[[], None]) -> None:
    if not hasattr(getattr(sdk, "ServerRunner", None), "_on_request"):
        return

    @Patches().wrap(sdk.ServerRunner, "_on_request")
    async def dispatch(original: Any, runner: Any, context: Any, method: str, params: Any) -> Any:
        proceed = partial(original, runner, context, method, params)
        if method == "tools/list":
            on_list()
        if method != "tools/call" or not params:
            return await proceed()
        http = getattr(context.message_metadata, "request_context", None)
        return await run(params, http, proceed)


def _announce(link: Link) -> None:
    """Say that this is a Python server, and which tools `@emptyhanded.tool` marks as acting."""
    is_used = "emptyhanded.runtime.decorator" in sys.modules
    functions = [each for each in gc.get_objects() if type(each) is FunctionType] if is_used else []
    declared = filter(None, (vars(function).get("__emptyhanded__") for function in functions))
    link.ask(
        "serving",
        side_effects=[each.name for each in declared if each.side_effects],
        borrows_package=is_used and not _can_import_us(),
    )


def _can_import_us() -> bool:
    """Whether the program could import emptyhanded without the copy that the preload lends it."""
    finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
    return any(finder.find_spec("emptyhanded", None) for finder in finders)


async def _run(
    link: Link, parameters: dict[str, Any], http: Any, proceed: Callable[[], Awaitable[Any]]
) -> Any:
    if open_scopes():  # One server is calling another in the same process.
        return await proceed()
    arguments = parameters.get("arguments") or {}
    answer = link.ask(
        "call",
        tool=parameters.get("name"),
        arguments=arguments,
        meta=parameters.get("_meta") or {},
        headers=dict(getattr(http, "headers", {})),
    )
    if answer is None:
        return await proceed()
    # These need pydantic, which the SDK has loaded by now.
    from emptyhanded.faults.recording.messages import Instructions
    from emptyhanded.faults.recording.recorder import Recorder

    instructions = Instructions.from_json(answer["instructions"])
    recorder = Recorder(instructions, arguments, partial(link.ask, "progress"))
    outcome: dict[str, Any] = {}
    try:
        with recorder.running():
            result = await proceed()
        is_model = hasattr(result, "model_dump")
        outcome["result"] = result.model_dump(by_alias=True, mode="json") if is_model else result
        return result
    except Exception as error:
        outcome["error"] = str(error)
        raise
    finally:
        record = recorder.record().model_copy(update=outcome)
        link.ask("done", number=answer["number"], record=record.model_dump(mode="json"))
