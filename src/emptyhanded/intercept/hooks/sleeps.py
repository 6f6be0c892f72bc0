"""Once a call has failed, back-off takes no time."""

import asyncio
from types import ModuleType
from typing import Any

from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import open_scopes


def install(patches: Patches, time: ModuleType) -> None:
    @patches.wrap(time, "sleep")
    def sleep(original: Any, seconds: float) -> Any:
        return original(0 if _skipping() else seconds)

    @patches.wrap(asyncio, "sleep")
    async def sleep_async(original: Any, delay: float, *args: Any, **kwargs: Any) -> Any:
        return await original(0 if _skipping() else delay, *args, **kwargs)


def _skipping() -> bool:
    return any(scope.skip_sleeps and scope.failures for scope in open_scopes())
