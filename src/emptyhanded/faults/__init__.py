"""Make I/O fail beneath unmodified code, the way that it really fails."""

from typing import TYPE_CHECKING

from emptyhanded.intercept.fault import Fault
from emptyhanded.intercept.injection import inject

__all__ = ["Fault", "assert_no_swallow", "inject"]

if TYPE_CHECKING:
    from emptyhanded.faults.probe.assertion import assert_no_swallow
else:
    # The assertion needs pydantic, and the preload imports this package where there may be none.
    def __getattr__(name: str) -> object:
        if name != "assert_no_swallow":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from emptyhanded.faults.probe.assertion import assert_no_swallow

        return assert_no_swallow

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
