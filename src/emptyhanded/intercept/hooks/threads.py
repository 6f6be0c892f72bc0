"""Carry the fault scope and the observer into threads, which do not inherit context variables.

Tasks inherit them, but not the stack, which is how a fault aimed at a tool knows its own.
"""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import MethodType, ModuleType
from typing import Any

from emptyhanded.intercept.observing import observed, observer
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import carried, state, to_hand_over, using

Carry = Callable[[Callable[..., Any]], Callable[..., Any]]


def install(patches: Patches, asyncio: ModuleType) -> None:
    _follow_threads(patches, carried, lambda: state.get().scope)
    patches.wrap(contextvars, "copy_context")(_hand_over)
    patches.wrap(asyncio.BaseEventLoop, "create_task")(_hand_over)


def install_uvloop(patches: Patches, uvloop: ModuleType) -> None:
    patches.wrap(uvloop.Loop, "create_task")(_hand_over)


def install_aiosqlite(patches: Patches, aiosqlite: ModuleType) -> None:
    _follow_aiosqlite(patches, aiosqlite, carried)


def observe(patches: Patches, _: ModuleType) -> None:
    _follow_threads(patches, observed, observer.get)


def install_pool(patches: Patches, module: ModuleType) -> None:
    _follow_pool(patches, module, carried)


def observe_pool(patches: Patches, module: ModuleType) -> None:
    _follow_pool(patches, module, observed)


def observe_aiosqlite(patches: Patches, aiosqlite: ModuleType) -> None:
    _follow_aiosqlite(patches, aiosqlite, observed)


def _follow_threads(patches: Patches, carry: Carry, current: Callable[[], object]) -> None:
    @patches.wrap(threading.Thread, "start")
    def start(original: Any, thread: Any) -> Any:
        if current() and not thread.ident:
            run = carry(thread.run)

            def run_once(thread: Any) -> None:
                vars(thread).pop("run", None)
                run()

            # Bound, since Sentry takes the function out and calls it with the thread.
            thread.run = MethodType(run_once, thread)
        return original(thread)

    @patches.wrap(ThreadPoolExecutor, "submit")
    def submit(original: Any, pool: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Even with nothing to carry: another call may have started the pool's thread.
        return original(pool, carry(function), *args, **kwargs)


def _follow_pool(patches: Patches, module: ModuleType, carry: Carry) -> None:
    def hand_in(original: Any, pool: Any, /, func: Any, *args: Any, **kwargs: Any) -> Any:
        return original(pool, carry(func), *args, **kwargs)

    for name in ("apply_async", "_map_async", "imap", "imap_unordered"):
        patches.wrap(module.ThreadPool, name)(hand_in)


def _follow_aiosqlite(patches: Patches, aiosqlite: ModuleType, carry: Carry) -> None:
    @patches.wrap(aiosqlite.Connection, "_execute")
    async def execute(
        original: Any, connection: Any, function: Any, /, *args: Any, **kwargs: Any
    ) -> Any:
        return await original(connection, carry(function), *args, **kwargs)


def _hand_over(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    handed = to_hand_over()
    if handed is state.get():
        return original(*args, **kwargs)
    with using(handed):
        return original(*args, **kwargs)
