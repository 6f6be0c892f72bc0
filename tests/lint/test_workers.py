"""Runs that are long enough for workers: crashes, Ctrl-C, progress and limits of memory."""

import os
import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they need fork, /proc and a pty")

SCRIPT = """
import multiprocessing, os, sys, time
from emptyhanded.cli import main
from emptyhanded.lint import engine
from emptyhanded.lint.project import workers

multiprocessing.set_start_method({method!r})
workers._cores = lambda: 2
real = engine.{stage}

def patched(source, *rest):
    {patch}
    return real(source, *rest)

engine.{stage} = patched
sys.exit(main(["check", "--statistics"]))
"""
STALL = "open(f'{os.getpid()}.pid', 'w').close(); time.sleep(600)"
# Python drops an exception from `__del__`, and before 3.12 it wraps one from `__set_name__`.
CTRL_C_IN_IMPORT = """
import signal, sys
from emptyhanded.cli import main
from emptyhanded.lint.project import workers

class Interrupts:
    def {hook}(self, *_):
        signal.raise_signal(signal.SIGINT)

class Finder:
    def find_spec(self, name, *_):
        if name == "libcst":
            {trigger}

workers._cores = lambda: {cores}
sys.meta_path.insert(0, Finder())
sys.exit(main(["check"]))
"""


@pytest.fixture
def start(folder):
    for number in range(12):
        folder.write(f"m{number:02}.py", f"{folder.swallow}# {number}.\n" + "# padding\n" * 3000)

    def start(patch="pass", stage="index", method="fork", stderr=subprocess.PIPE):
        script = SCRIPT.format(patch=patch, stage=stage, method=method)
        return subprocess.Popen(
            [sys.executable, "-c", script],
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            start_new_session=True,
            env={**os.environ, "TERM": "xterm"},
        )

    return start


def wait_for_two_workers(folder):
    for _ in range(1200):
        if len(list(folder.path.glob("*.pid"))) == 2:
            return
        time.sleep(0.05)
    pytest.fail("the workers never started")


@pytest.mark.parametrize("stage", ["index", "analyse"])
def test_a_worker_that_dies_costs_one_file_and_only_in_that_run(start, stage):
    out, _ = start("if '# 5.' in source.text: os._exit(9)", stage).communicate(timeout=120)
    assert out.startswith("11\tEH101\texcept-returns-empty\n 1\tEH001\tunchecked-file\n")
    assert start().communicate(timeout=120)[0].startswith("12\tEH101")


def test_a_worker_that_dies_on_the_one_changed_file_costs_only_that(start, folder):
    start().communicate(timeout=120)
    folder.write("m05.py", f"{folder.swallow}# Edited.\n" + "# padding\n" * 30_000)
    out, _ = start("if '# Edited.' in source.text: os._exit(9)", "analyse").communicate(timeout=120)
    assert out.startswith("11\tEH101\texcept-returns-empty\n 1\tEH001\tunchecked-file\n")


def test_workers_may_be_spawned_as_on_macos_and_windows(start):
    assert start(method="spawn").communicate(timeout=120) == (
        "12\tEH101\texcept-returns-empty\nChecked 12 files: 12 findings.\nFound no tools.\n"
        "12 fixable with `emptyhanded fix --unsafe-fixes`.\n",
        "",
    )


def test_ctrl_c_ends_the_run_and_its_workers_at_once(start, folder):
    run = start(STALL)
    wait_for_two_workers(folder)
    os.killpg(run.pid, signal.SIGINT)
    # The workers hold the pipes too, so this returns only once they are gone.
    assert run.communicate(timeout=60) == ("", "emptyhanded: interrupted\n")
    assert run.returncode == 130


@pytest.mark.usefixtures("start")
@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize(
    ("hook", "trigger"),
    [("__del__", "Interrupts()"), ("__set_name__", "type('A', (), dict(a=Interrupts()))")],
)
def test_ctrl_c_is_not_lost_while_libcst_is_imported(hook, trigger, cores):
    script = CTRL_C_IN_IMPORT.format(hook=hook, trigger=trigger, cores=cores)
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stdout, run.stderr) == (130, "", "emptyhanded: interrupted\n")


def test_workers_do_not_outlive_a_killed_run(start, folder):
    run = start(STALL)
    wait_for_two_workers(folder)
    run.kill()
    assert run.communicate(timeout=60) == ("", "")


def test_a_long_run_shows_progress_on_a_terminal_and_clears_it(start):
    ours, theirs = os.openpty()
    start("time.sleep(0.25)", stderr=theirs).communicate(timeout=120)
    os.close(theirs)
    shown = os.read(ours, 100_000).decode()
    os.close(ours)
    assert "\rIndexing " in shown and " of 12 files" in shown
    assert shown.endswith("\r") and shown.split("\r")[-2].isspace()


def test_files_past_the_limits_are_refused_within_a_memory_cap(folder):
    import resource

    with folder.write("huge.py", "").open("wb") as file:
        file.truncate(4_000_000_000)
    with folder.write("huge.ipynb", "").open("wb") as file:
        file.truncate(4_000_000_000)
    folder.write("brackets.py", "x = " + "(" * 2_000_000)
    folder.write("sum.py", "x = " + "1+" * 2_000_000 + "1")
    folder.write("deep.ipynb", '{"cells": ' + "[" * 2_000_000)
    folder.write("a.py")
    run = subprocess.run(
        [sys.executable, "-m", "emptyhanded", "check", "--statistics"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500_000_000,) * 2),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert run.stdout.startswith("5\tEH001\tunchecked-file\n1\tEH101")
    assert run.stderr == ""


def test_a_function_with_too_many_failures_is_refused_and_the_rest_checked(folder):
    handler = "    try:\n        rows += api.search()\n    except OSError:\n        pass\n"
    folder.write(
        "a.py", f"def many(api):\n    rows = []\n{handler * 400}    return rows\n{folder.swallow}"
    )
    first, second = folder.rows()
    assert "`many` has too many failures to follow" in first["message"]
    assert second["code"] == "EH101"
