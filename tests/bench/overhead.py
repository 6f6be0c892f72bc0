"""The wrapper's cost per call, beside neverempty's in the same run.

    pip install neverempty==0.1.0 && python tests/bench/overhead.py

Exits 1 unless each of the first four costs at most a fifth of the peer's.
"""

import asyncio
import logging
import platform
import statistics
import sys
import time
from importlib.metadata import version

import neverempty

import emptyhanded

TARGET = 5
ROUNDS = 15
CALLS = 1000


def rows(count):
    return [{"id": n, "customer": f"Customer {n}", "total": n * 1.5} for n in range(count)]


# What the tool returns, whether it is async, and whether the model's text is made too.
GATED = {
    "sync, 1 row": (rows(1), False, False),
    "sync, 100 rows": (rows(100), False, False),
    "async, 1 row": (rows(1), True, False),
    "async, 100 rows": (rows(100), True, False),
}
CASES = GATED | {
    "sync, 1 row in an envelope": ({"total": 1, "results": rows(1)}, False, False),
    "sync, 1 row, with to_model()": (rows(1), False, True),
    "sync, 100 rows, with to_model()": (rows(100), False, True),
    "sync, empty": ([], False, False),
    "sync, failure, logging off": (TimeoutError, False, False),
}


def contenders(data, is_async):
    def lookup(query):
        return data

    def failing(query):
        raise TimeoutError("The read operation timed out")

    async def lookup_async(query):
        return data

    bare = lookup_async if is_async else lookup
    body = failing if data is TimeoutError else bare
    ours = emptyhanded.tool(empty_when=emptyhanded.is_empty)(body)
    peer = neverempty.tool(empty_when=lambda found: len(found) == 0, name=f"t{id(body)}")(body)
    return bare, ours, peer


async def microseconds(function, is_async, render):
    start = time.process_time()
    for _ in range(CALLS):
        result = await function(query="q") if is_async else function(query="q")
        if render:
            result.to_model()
    return (time.process_time() - start) / CALLS * 1e6


async def overheads(data, is_async, render):
    bare, *wrapped = contenders(data, is_async)
    for function in wrapped:
        result = await function("q") if is_async else function("q")
        assert result.status == ("error" if data is TimeoutError else "ok" if data else "empty")
    samples = [[] for _ in wrapped]
    # The two take turns, so that a busy moment costs them alike.
    for _ in range(ROUNDS):
        base = await microseconds(bare, is_async, render=False)
        for function, own in zip(wrapped, samples, strict=True):
            own.append(await microseconds(function, is_async, render) - base)
    return map(statistics.median, samples)


async def main():
    logging.disable()
    print(
        f"Python {platform.python_version()}, pydantic {version('pydantic')}, "
        f"neverempty {version('neverempty')}; microseconds of CPU above the bare function"
    )
    print(f"{'':36}{'ours':>8}{'peer':>8}{'ratio':>8}")
    ratios = []
    for name, (data, is_async, render) in CASES.items():
        ours, peer = await overheads(data, is_async, render)
        print(f"{name:36}{ours:8.1f}{peer:8.1f}{peer / ours:8.2f}")
        if name in GATED:
            ratios.append(peer / ours)
    return 0 if min(ratios) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
