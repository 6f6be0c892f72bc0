"""One event loop for a whole probe, which runs only while something is awaited.

In between, a sync tool has the thread to itself, as its SQLite connection or `asyncio.run` needs.
"""

import asyncio
import contextvars
import sys
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

T = TypeVar("T")

_CLOSING_SECONDS = 3


class Loop:
    def __init__(self) -> None:
        # Not the policy's loop: uvloop would start programs out of the seams' sight.
        on_windows = sys.platform == "win32"
        self._loop = asyncio.new_event_loop() if on_windows else asyncio.SelectorEventLoop()
        self._closing = asyncio.Event()
        self._held: list[asyncio.Task[None]] = []

    def wait(self, pending: Awaitable[T]) -> T:
        if asyncio._get_running_loop() is None:
            return self._loop.run_until_complete(pending)
        # An async test's loop has this thread.
        with ThreadPoolExecutor(1) as pool:
            run = contextvars.copy_context().run
            return pool.submit(run, self._loop.run_until_complete, pending).result()

    def enter(self, manager: AbstractAsyncContextManager[T]) -> T:
        """Keep it entered until `close`, in one task, as anyio requires."""
        entered: asyncio.Future[T] = self._loop.create_future()

        async def hold() -> None:
            async with manager as value:
                entered.set_result(value)
                await self._closing.wait()

        task = self._loop.create_task(hold())
        either: list[asyncio.Future[Any]] = [entered, task]
        self.wait(asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED))
        if not entered.done():
            task.result()
        self._held.append(task)
        return entered.result()

    def close(self) -> None:
        self.wait(self._finish())
        self._loop.close()

    async def _finish(self) -> None:
        self._closing.set()
        if self._held:
            await asyncio.wait(self._held, timeout=_CLOSING_SECONDS)
        if left := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in left:
                task.cancel()
            await asyncio.wait(left, timeout=_CLOSING_SECONDS)
        await self._loop.shutdown_asyncgens()
