import asyncio
import logging
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from emptyhanded import is_empty, tool

CALLS = 1000


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.CRITICAL, "emptyhanded")


def answer(number):
    if number % 3 == 0:
        return [f"<{number}>"]
    if number % 3 == 1:
        return {"results": [], "message": f"Nothing for <{number}>."}
    raise TimeoutError(f"<{number}>")


def assert_no_cross_talk(results):
    assert len(results) == CALLS
    for number, result in enumerate(results):
        assert result.status == ("ok", "empty", "error")[number % 3]
        everything = f"{vars(result)} {result}"
        assert everything.count("<") == everything.count(f"<{number}>") > 0


def test_interleaved_tasks():
    rng = random.Random(1)

    @tool(empty_when=is_empty)
    async def lookup(number):
        for _ in range(rng.randint(1, 5)):
            await asyncio.sleep(0)
        return answer(number)

    async def main():
        return await asyncio.gather(*map(lookup, range(CALLS)))

    assert_no_cross_talk(asyncio.run(main()))


def test_interleaved_threads():
    together = threading.Barrier(50, timeout=60)

    @tool(empty_when=is_empty)
    def lookup(number):
        together.wait()
        return answer(number)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(50) as pool:
            assert_no_cross_talk(list(pool.map(lookup, range(CALLS))))
    finally:
        sys.setswitchinterval(interval)


def test_a_failed_call_never_carries_an_earlier_calls_payload():
    lookup = tool(answer, empty_when=is_empty)
    assert_no_cross_talk([lookup(number) for number in range(CALLS)])


def test_cancellation_passes_through():
    @tool
    async def slow():
        await asyncio.sleep(60)

    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(slow(), 0.01))


@pytest.mark.skipif(sys.version_info < (3, 11), reason="Tasks count cancellations from 3.11.")
def test_a_swallowed_deadline_is_not_empty():
    @tool(empty_when=is_empty)
    async def swallowing(seconds):
        try:
            await asyncio.sleep(seconds)
        except BaseException:
            return []
        return []

    async def main():
        async with asyncio.timeout(0.01):
            # The second call is not to blame for the first one's cancellation.
            return await swallowing(60), await swallowing(0)

    for _ in range(2):  # Each time on a new loop
        late, prompt = asyncio.run(main())
        assert (late.kind, prompt.status) == ("timeout", "empty")


def test_an_async_tool_needs_no_asyncio_loop():
    @tool(empty_when=is_empty)
    async def lookup():
        return []

    with pytest.raises(StopIteration) as finished:
        lookup().send(None)
    assert finished.value.value.status == "empty"
