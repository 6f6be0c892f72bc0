"""Time `check` beside its peers, on a copy of the corpus.

python tests/bench/speed.py [cold] [warm] [flake8] [scale]

Every command is installed afresh, so that flake8 has only the plugins that are being timed.
All four parts take about 15 minutes on two cores.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from packages import CORPUS, HERE, unpacked

OURS = str(HERE.parents[1])
FLAKE8, RUFF, FAILROUTE = "flake8==7.5.0", "ruff==0.17.8", "failroute==0.9.2"
RELEASED = f"git+{HERE.parents[1].as_uri()}@b7d08c6"
CONCISE = ("--output-format", "concise")
# The floor for a linter in Python. Like `check`, it uses every core, with the collector off.
PARSE_ALL = """
import ast, gc, multiprocessing, pathlib
gc.disable()
def parse(path):
    ast.parse(path.read_bytes())
with multiprocessing.get_context("fork").Pool() as pool:
    pool.map(parse, list(pathlib.Path().rglob("*.py")), 32)
"""
SWALLOW = """
def search_{0}(api):
    try:
        return api.search()
    except OSError:
        return []
"""
ACCEPTED_TOOL = """
@tool
def find_{0}(api):
    return search_{0}(api)  # noqa: EH202
"""
SCRATCH = tempfile.TemporaryDirectory()


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # Of the largest process.


def cost(command, folder):
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read().decode()
    if process.returncode not in (0, 1) or "Traceback" in said:
        sys.exit(f"{command} exited {process.returncode}:\n{said}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


@cache
def installed(*requirements):
    """Return the `bin` folder of a new environment."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name), "bin")
    subprocess.run([sys.executable, "-m", "venv", folder.parent], check=True)
    pip = [folder / "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", *requirements], check=True)
    return folder


def check(folder, *flags):
    cache_folder = Path(SCRATCH.name, "cache")
    command = [installed(OURS, FLAKE8) / "emptyhanded", "check", "--cache-dir", cache_folder]
    return cost([*command, *flags], folder)


def corpus(copies=1):
    root = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for copy in range(copies):
        for source in map(unpacked, CORPUS):
            shutil.copytree(
                source, root / str(copy) / source.name, ignore=shutil.ignore_patterns(".*")
            )
    return root


def report(what, ours, theirs):
    print(f"{what}: {ours:.1f} / {theirs:.1f} = {ours / theirs:.2f}", flush=True)


def report_median(what, pairs):
    """A machine's speed drifts, so each of our times is set against the peer's next to it."""
    pairs = by_ratio(pairs)
    spread = " to ".join(f"{ours / theirs:.2f}" for ours, theirs in (pairs[0], pairs[-1]))
    report(f"{what}, median of {len(pairs)} ({spread})", *pairs[len(pairs) // 2])


def by_ratio(pairs):
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])


def cold():
    folder = corpus()
    peers = {
        "ast.parse": [sys.executable, "-W", "ignore", "-c", PARSE_ALL],
        "b7d08c6": [installed(RELEASED) / "emptyhanded", "check", "--no-cache"],
        "failroute": [installed(FAILROUTE) / "failroute", "--jobs", str(os.cpu_count()), "."],
    }
    ours = check(folder, "--no-cache")
    for name, command in peers.items():
        theirs = cost(command, folder)
        report(f"Cold / {name}, seconds", ours.wall, theirs.wall)
        report(f"Cold / {name}, CPU seconds", ours.cpu, theirs.cpu)
    print(f"Cold, megabytes in one process: {ours.megabytes:.0f}")


def warm():
    folder = corpus()
    ruff = [installed(RUFF) / "ruff", "check", "--isolated", "--no-cache", *CONCISE]
    print(f"Filling the cache, megabytes in one process: {check(folder).megabytes:.0f}")

    def pair(edited=None):
        if edited:
            edited.write_bytes(edited.read_bytes() + SWALLOW.format(time.time_ns()).encode())
        return check(folder, *CONCISE).wall, cost(ruff, folder).wall

    report_median("Warm, nothing changed / ruff, seconds", [pair() for _ in range(5)])
    files = sorted(folder.rglob("*.py"))
    # Larger files are edited more often, so they are drawn more often.
    drawn = random.Random(0).choices(files, [file.stat().st_size for file in files], k=5)
    report_median("Warm, one file changed / ruff, seconds", map(pair, drawn))


@contextmanager
def on_one_core():
    """Hold what is started here to one core, on the systems that can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def plugin():
    """Both at once on one core, since a shared machine's cores differ in speed, and drift."""
    folder = corpus()
    commands = [[installed(*each, FLAKE8) / "flake8", "--isolated", "-j1"] for each in ([OURS], [])]
    with on_one_core(), ThreadPoolExecutor() as pool:
        ours, alone = pool.map(cost, commands, [folder] * 2)
    report("flake8 with us / alone, CPU seconds", ours.cpu, alone.cpu)


def scale():
    """Ten times the work should take about ten times as long."""
    for what, unit in {"handlers": SWALLOW, "tools with a noqa": SWALLOW + ACCEPTED_TOOL}.items():
        seconds = []
        for count in (3000, 300):
            folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
            code = "".join(map(unit.format, range(count)))
            (folder / "many.py").write_text(f"from langchain_core.tools import tool\n{code}")
            seconds.append(check(folder, "--no-cache").cpu)
        report(f"3,000 / 300 {what} in one file, CPU seconds", *seconds)


if __name__ == "__main__":
    parts = {"cold": cold, "warm": warm, "flake8": plugin, "scale": scale}
    with SCRATCH:
        for name in sys.argv[1:] or parts:
            parts[name]()
