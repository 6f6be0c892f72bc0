"""Make I/O fail beneath unmodified code, the way that it really fails."""

from emptyhanded.faults.fault import Fault
from emptyhanded.faults.injection import inject
from emptyhanded.faults.probe.assertion import assert_no_swallow

__all__ = ["Fault", "assert_no_swallow", "inject"]
