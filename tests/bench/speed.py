"""Time `check` beside its peers, on a copy of the corpus.

python tests/bench/speed.py [cold] [warm] [flake8] [scale]

Every command is installed afresh, so that flake8 has only the plugins that are being timed.
All four parts take about 50 minutes on two cores.
"""

import itertools
import os
import random
import re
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
FLAKE8, BUGBEAR, RUFF = "flake8==7.5.0", "flake8-bugbear==26.12.17", "ruff==0.17.8"
CONCISE = ("--output-format", "concise")
PARSE_ALL = """
import ast, pathlib
for path in pathlib.Path().rglob("*.py"):
    ast.parse(path.read_bytes())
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
MOST_IMPORTED = "agno/utils/log.py"
SCRATCH = tempfile.TemporaryDirectory()
missed = []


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


def report(what, ours, theirs, most):
    """Print the ratio of two measures, and note if it is above the aim."""
    is_met = ours / theirs <= most
    missed.extend([] if is_met else [what])
    verdict = f"{ours / theirs:.3f}, aim {most}{'' if is_met else ', MISSED'}"
    print(f"{what}: {ours:.1f} / {theirs:.1f} = {verdict}", flush=True)


def report_median(what, pairs, most):
    """A machine's speed drifts, so each of our times is set against the peer's next to it."""
    pairs = by_ratio(pairs)
    spread = " to ".join(f"{ours / theirs:.3f}" for ours, theirs in (pairs[0], pairs[-1]))
    report(f"{what}, median of {len(pairs)} ({spread})", *pairs[len(pairs) // 2], most)


def by_ratio(pairs):
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])


def cold():
    folder = corpus()
    floor = [sys.executable, "-W", "ignore", "-c", PARSE_ALL]
    bugbear = [installed(BUGBEAR, FLAKE8) / "flake8", "--isolated"]
    rounds = [
        (cost(floor, folder).wall, check(folder, "--no-cache"), cost(bugbear, folder).wall)
        for _ in range(5)
    ]
    report_median("Cold / ast.parse, seconds", [(r.wall, parse) for parse, r, _ in rounds], 3)
    report_median("Cold / flake8 with bugbear, seconds", [(r.wall, b) for _, r, b in rounds], 0.1)
    report("Cold, megabytes in one process", max(run.megabytes for _, run, _ in rounds), 300, 1)


def warm():
    folder = corpus()
    ruff = [installed(RUFF) / "ruff", "check", "--isolated", "--no-cache", *CONCISE]
    report("Filling the cache, megabytes in one process", check(folder).megabytes, 300, 1)
    numbers, copies = itertools.count(), []

    def after(edit, path=None):
        """Return the seconds that we take and that ruff does, in the median of three pairs."""
        pairs = []
        for _ in range(3):
            if edit:
                edit(path)
            pairs.append((check(folder, *CONCISE).wall, cost(ruff, folder).wall))
        return by_ratio(pairs)[1]

    def appending(path):
        path.write_bytes(path.read_bytes() + SWALLOW.format(next(numbers)).encode())

    def renamed(path, name):
        """There, back and there again, so that each edit is to a name that other files may use."""
        original = path.read_bytes()
        versions = itertools.cycle([re.sub(rb"\b%b\b" % name, b"renamed", original), original])
        pair = after(lambda _: path.write_bytes(next(versions)))
        path.write_bytes(original)
        check(folder)
        return pair

    def copying(path):
        copies.append(shutil.copy(path, path.with_stem(f"copy_{next(numbers)}")))

    def deleting(_):
        copies.pop().unlink()

    report("Warm, nothing changed / ruff, seconds", *after(None), 1.5)
    files = sorted(folder.rglob("*.py"))
    # Larger files are edited more often, so they are drawn more often.
    drawn = random.Random(0).choices(files, [file.stat().st_size for file in files], k=15)
    changed = by_ratio(after(appending, path) for path in drawn)
    report("Warm, one file changed / ruff, median seconds", *changed[len(changed) // 2], 1.5)
    report("Warm, one file changed / ruff, worst seconds", *changed[-1], 1.5)
    for what, edit in {"added": copying, "deleted": deleting}.items():
        pairs = [after(edit, path) for path in drawn[:5]]
        report_median(f"Warm, a file {what} / ruff, seconds", pairs, 1.5)
    [hub] = folder.rglob(MOST_IMPORTED)
    names = re.findall(rb"\ndef (\w+)", hub.read_bytes())
    renames = by_ratio(renamed(hub, name) for name in names)
    report_median("Warm, each function of the most imported file renamed / ruff", renames, 1.5)
    report("Warm, the worst of those renames / ruff, seconds", *renames[-1], 1.5)
    report("Warm, the most imported file added to / ruff, seconds", *after(appending, hub), 1.5)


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
        pairs = [[run.cpu for run in pool.map(cost, commands, [folder] * 2)] for _ in range(3)]
    report_median("flake8 with us / alone, CPU seconds", pairs, 1.15)


def scale():
    """Ten times the work may take up to twelve times as long, to allow for noise."""
    for what, unit in {"handlers": SWALLOW, "tools with a noqa": SWALLOW + ACCEPTED_TOOL}.items():
        seconds = []
        for count in (3000, 300):
            folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
            code = "".join(map(unit.format, range(count)))
            (folder / "many.py").write_text(f"from langchain_core.tools import tool\n{code}")
            seconds.append(check(folder, "--no-cache").cpu)
        report(f"3,000 / 300 {what} in one file, CPU seconds", *seconds, 12)
    ten, one = (check(corpus(copies), "--no-cache") for copies in (10, 1))
    report("Ten corpora / one, CPU seconds", ten.cpu, one.cpu, 12)
    print(f"Ten corpora, megabytes in one process: {ten.megabytes:.0f}")


if __name__ == "__main__":
    parts = {"cold": cold, "warm": warm, "flake8": plugin, "scale": scale}
    with SCRATCH:
        for name in sys.argv[1:] or parts:
            parts[name]()
    sys.exit(1 if missed else 0)
