"""Call a user's function that may be async, from code that is not."""

import asyncio
import inspect
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def resolved(value: Any) -> Any:
    if not inspect.isawaitable(value):
        return value
    # In a thread, since this one may be running a loop already, as a notebook's is.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, _awaited(value)).result()


async def _awaited(pending: Awaitable[Any]) -> Any:
    return await pending
