"""Carries the scope into threads and executors, which do not inherit context variables.

Tasks inherit them, but not the stack, which is how a fault aimed at a tool knows its own.
"""

import contextvars
import threading
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import Any

from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import carried, state, to_hand_over, using


def install(patches: Patches, asyncio: ModuleType) -> None:
    @patches.wrap(threading.Thread, "start")
    def start(original: Any, thread: Any) -> Any:
        if state.get().scope and not thread.ident:
            run = carried(thread.run)

            def run_once() -> None:
                del thread.run
                run()

            thread.run = run_once
        return original(thread)

    @patches.wrap(ThreadPoolExecutor, "submit")
    def submit(original: Any, pool: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Even with no scope: the pool's thread may have been started inside someone else's.
        return original(pool, carried(function), *args, **kwargs)

    patches.wrap(contextvars, "copy_context")(_hand_over)
    patches.wrap(asyncio.BaseEventLoop, "create_task")(_hand_over)


def install_uvloop(patches: Patches, uvloop: ModuleType) -> None:
    patches.wrap(uvloop.Loop, "create_task")(_hand_over)


def install_aiosqlite(patches: Patches, aiosqlite: ModuleType) -> None:
    @patches.wrap(aiosqlite.Connection, "_execute")
    async def execute(
        original: Any, connection: Any, function: Any, /, *args: Any, **kwargs: Any
    ) -> Any:
        return await original(connection, carried(function), *args, **kwargs)


def _hand_over(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    handed = to_hand_over()
    if handed is state.get():
        return original(*args, **kwargs)
    with using(handed):
        return original(*args, **kwargs)
