"""The wrapper's cost per call, beside neverempty's in the same run.

    pip install neverempty==0.1.0 && python tests/bench/overhead.py

Exits 1 unless every call costs at most a fifth of the peer's.
"""

import asyncio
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


def contenders(data, is_async):
    def lookup(query):
        return data

    async def lookup_async(query):
        return data

    bare = lookup_async if is_async else lookup
    ours = emptyhanded.tool(empty_when=emptyhanded.is_empty)(bare)
    peer = neverempty.tool(empty_when=lambda found: len(found) == 0, name=f"t{id(bare)}")(bare)
    return bare, ours, peer


async def microseconds(function, is_async, render):
    start = time.process_time()
    for _ in range(CALLS):
        result = await function(query="q") if is_async else function(query="q")
        if render:
            result.to_model()
    return (time.process_time() - start) / CALLS * 1e6


async def overheads(count, is_async, render):
    data = rows(count)
    bare, *wrapped = contenders(data, is_async)
    for function in wrapped:
        result = await function("q") if is_async else function("q")
        assert (result.status, result.value) == ("ok", data)
    samples = [[] for _ in wrapped]
    # The two take turns, so that a busy moment costs them alike.
    for _ in range(ROUNDS):
        base = await microseconds(bare, is_async, render=False)
        for function, own in zip(wrapped, samples, strict=True):
            own.append(await microseconds(function, is_async, render) - base)
    return map(statistics.median, samples)


async def main():
    print(
        f"Python {platform.python_version()}, pydantic {version('pydantic')}, "
        f"neverempty {version('neverempty')}; microseconds of CPU above the bare function"
    )
    print(f"{'':36}{'ours':>8}{'peer':>8}{'ratio':>8}")
    ratios = []
    for is_async, render in ((False, False), (True, False), (False, True)):
        for count in (1, 100):
            ours, peer = await overheads(count, is_async, render)
            what = f"{'async' if is_async else 'sync'} call{' and to_model()' if render else ''}"
            print(f"{f'{what}, rows: {count}':36}{ours:8.1f}{peer:8.1f}{peer / ours:8.1f}")
            if not render:
                ratios.append(peer / ours)
    return 0 if min(ratios) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
