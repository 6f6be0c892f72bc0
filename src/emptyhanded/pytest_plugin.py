"""The `fault` fixture.

Every pytest run loads this, so it imports nothing more until it is used, and asks nothing of pytest
that an old release lacks.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from emptyhanded.faults.fixture import FaultFixture

_in_use: dict[object, FaultFixture] = {}  # By test.


@pytest.fixture
def fault(request: pytest.FixtureRequest) -> Iterator[FaultFixture]:
    """Make I/O fail: `fault("timeout")` for the rest of the test, or `with fault("timeout"):`.

    It takes the arguments of `emptyhanded.faults.Fault`. A fault that never fires fails the test.
    """
    from emptyhanded.faults.fixture import FaultFixture

    _in_use[request.node] = FaultFixture()
    yield _in_use[request.node]
    _in_use.pop(request.node)._close()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    # Reached only if the body passed. At teardown, the test would pass with an error beside it.
    if item in _in_use and (complaint := _in_use[item]._complaint()):
        pytest.fail(complaint, pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    # Reporters, and other fixtures as they clean up, need I/O that works.
    if item in _in_use and (call.when == "call" or call.excinfo):
        _in_use[item]._close()
