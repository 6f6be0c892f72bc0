"""Small helpers that several packages of the harness share."""

import asyncio
import inspect
import os
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from emptyhanded._usage import UsageError
from emptyhanded.faults.tracing import exceptions


def shown_path(filename: str) -> str:
    """Relative where it can be, so that a committed report is the same on every machine."""
    with suppress(ValueError):
        return Path(filename).resolve().relative_to(Path.cwd().resolve()).as_posix()
    return filename.rpartition(f"site-packages{os.sep}")[2]


def describe(error: BaseException) -> str:
    return exceptions.describe(error, shown_path)


def resolved(value: Any) -> Any:
    """Await `value` if it is awaitable, from code that is not async."""
    if not inspect.isawaitable(value):
        return value
    # In a thread, since this one may be running a loop already, as a notebook's is.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, _awaited(value)).result()


async def _awaited(pending: Awaitable[Any]) -> Any:
    return await pending


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is over the limit of {limit // 2**20:,} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}.") from None
