"""The `fault` fixture. Every pytest run loads this, so it imports nothing more until it is used."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from emptyhanded.faults.fixture import FaultFixture

_FIXTURE = pytest.StashKey["FaultFixture"]()


@pytest.fixture
def fault(request: pytest.FixtureRequest) -> Iterator["FaultFixture"]:
    """Make I/O fail: `fault("timeout")` for the rest of the test, or `with fault("timeout"):`.

    It takes the arguments of `emptyhanded.faults.Fault`. A fault that never fires fails the test.
    """
    from emptyhanded.faults.fixture import FaultFixture

    fixture = request.node.stash[_FIXTURE] = FaultFixture()
    yield fixture
    fixture.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    # Here rather than at teardown: the test fails instead of passing with an error beside it,
    # and other fixtures clean up with working I/O.
    try:
        result = yield
    finally:
        if fixture := item.stash.get(_FIXTURE, None):
            fixture.close()
    if fixture and (complaint := fixture.complaint()):
        pytest.fail(complaint, pytrace=False)
    return result
