"""Waits that run out. The work that was waited for has timed out, though no hook in it may know."""

import sys
import traceback
from concurrent.futures import Future, TimeoutError
from types import ModuleType
from typing import Any

from emptyhanded.intercept.observing import Observer, Request, observer, report, unique
from emptyhanded.intercept.patches import Patches


def observe(patches: Patches, tasks: ModuleType) -> None:
    _observe_futures(patches)
    asyncio = sys.modules["asyncio"]

    async def wait_for(original: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            result = await original(*args, **kwargs)
        except asyncio.TimeoutError as error:
            _report_deadline(error)
            raise
        _report_deadline(None)
        return result

    async def leave(original: Any, timeout: Any, kind: Any, *details: Any) -> Any:
        try:
            result = await original(timeout, kind, *details)
        except asyncio.TimeoutError as error:
            _report_deadline(error)
            raise
        if kind is None:
            _report_deadline(None)
        return result

    if sys.version_info < (3, 12):  # From then on it is built on `Timeout`.
        patches.wrap(tasks, "wait_for")(wait_for)
    if sys.version_info >= (3, 11):
        patches.wrap(asyncio.Timeout, "__aexit__")(leave)


def _report_deadline(error: Exception | None) -> None:
    watching = observer.get()
    if watching is None or not (error or watching.has_failures):
        return
    # All that is known of the work is the line that waits for it. A retry is on the same line.
    lines = (
        (frame.f_code.co_filename, row)
        for frame, row in traceback.walk_stack(sys._getframe())
        if not str(frame.f_globals.get("__name__")).startswith(("asyncio.", "emptyhanded."))
    )
    request = Request("asyncio", "wait", "", hash(next(lines, None)))
    if error:
        report(request, error)
    else:
        watching.succeeded(request)


def _observe_futures(patches: Patches) -> None:
    @patches.wrap(Future, "result")
    def result(original: Any, future: Future[Any], timeout: float | None = None) -> Any:
        try:
            return original(future, timeout)
        finally:
            if (watching := observer.get()) and (timeout is not None or watching.has_failures):
                _report_job(watching, future)

    @patches.wrap(Future, "cancel")
    def cancel(original: Any, future: Future[Any]) -> Any:
        if (watching := observer.get()) and future.running():
            _report_job(watching, future)
        return original(future)


def _report_job(watching: Observer, future: Future[Any]) -> None:
    # Not its `id`, which a later job may be given.
    request = Request("thread", "wait", "", vars(future).setdefault("_emptyhanded", unique()))
    if future.done():
        watching.succeeded(request)
    else:
        report(request, TimeoutError())
