"""What watching costs, in CPU time and in memory.

    pip install httpx requests && python tests/bench/watching.py [PYTHON_OF_ANOTHER_RELEASE]

The hooks stay for the life of a process, so each side of a comparison has a process of its own.
The sides take turns, so that a busy moment costs them alike. Exits 1 if an aim is missed.
"""

import asyncio
import contextlib
import gc
import logging
import os
import socket
import sqlite3
import statistics
import subprocess
import sys
import threading
import time

import emptyhanded

ROUNDS = 101
REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 3\r\n\r\n[1]"
CALLS = {"sync": 5000, "async": 5000, "sqlite3": 1000, "httpx": 40, "requests": 40}


def wrapped(function, watch):
    return emptyhanded.tool(function, empty_when=emptyhanded.is_empty, **dict.fromkeys(watch, True))


def body_of(case, url, watch):
    async def lookup_async():
        return [1]

    if case in ("sync", "async"):
        return lookup_async if case == "async" else lambda: [1]
    if case == "sqlite3":
        wrapped(list, watch)  # So that the connection is opened under the hooks
        db = sqlite3.connect(":memory:")
        return lambda: db.execute("SELECT 1").fetchall()
    library = __import__(case)
    if case == "httpx":
        client = library.Client(trust_env=False)
    else:
        client = library.Session()
        client.trust_env = False
    return lambda: client.get(url).json()


async def side(case, url, *watch):
    """Time a round for each line that is read, and print the microseconds of CPU per call."""
    tool = wrapped(body_of(case, url, watch), watch)
    for _ in sys.stdin:
        start = time.process_time()
        for _ in range(CALLS[case]):
            result = await tool() if case == "async" else tool()
        print((time.process_time() - start) / CALLS[case] * 1e6, flush=True)
        assert result.status == "ok"


def compare(before, after):
    """The median cost of the first side, and the median of the rounds' differences."""
    with contextlib.ExitStack() as stack:
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        sides = [
            stack.enter_context(subprocess.Popen([python, __file__, "side", *rest], **options))
            for python, *rest in (before, after)
        ]

        def timed(process):
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        rounds = [[timed(each) for each in sides] for _ in range(ROUNDS)]
    return statistics.median(a for a, _ in rounds), statistics.median(b - a for a, b in rounds)


def serve():
    """The least that a server can do, so that it hides none of the client's cost."""

    def answer(client):
        with client:
            while client.recv(65536):
                client.sendall(REPLY)

    def accept():
        while True:
            threading.Thread(target=answer, args=[listener.accept()[0]], daemon=True).start()

    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=accept, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/"


def blocks_gained():
    """Over a million watched calls, of which one in ten swallows a failure of its own."""
    logging.disable()

    def lookup(number):
        with contextlib.suppress(sqlite3.Error):
            return db.execute("SELECT 1" if number % 10 else f"nonsense {number}").fetchall()
        return []

    tool = wrapped(lookup, ["watch"])
    db = sqlite3.connect(":memory:")

    def blocks_after(calls):
        assert sum(tool(number).status == "error" for number in range(calls)) == calls // 10
        gc.collect()
        return sys.getallocatedblocks()

    return -blocks_after(10_000) + blocks_after(1_000_000)


def main(other=None):
    if hasattr(os, "sched_setaffinity"):  # Cores differ in speed from moment to moment.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    url, python, is_short = serve(), sys.executable, False
    for case in CALLS:
        base, added = compare([python, case, url], [python, case, url, "watch"])
        print(f"{case}: {base:.1f} µs unwatched; watching adds {added:.1f} µs, {added / base:.1%}")
        is_short |= (
            added > 0.05 * base if case in ("httpx", "requests") else "sync" in case and added > 5
        )
    for case in ("sync", "async") if other else ():
        base, added = compare([other, case, url], [python, case, url])
        print(f"{case}, unwatched: {base:.2f} µs in the other release, {added:+.2f} µs in this one")
    gained = blocks_gained()
    print(f"memory blocks gained over a million calls: {gained}")
    return is_short or gained > 1000


if __name__ == "__main__":
    if sys.argv[1:2] == ["side"]:
        asyncio.run(side(*sys.argv[2:]))
    else:
        sys.exit(main(*sys.argv[1:]))
