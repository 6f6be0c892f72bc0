"""What goes wrong around a run: it ends, says why, and never looks like a pass."""

import asyncio
import gc
import sys

import pytest

from emptyhanded.evals import Case, Contains, Fault, NeverCalls, Suite, UsageError

SUITE = """
import os, sqlite3, time
from emptyhanded.evals import Case, Contains, Suite

def agent(question):
    {body}
    return "ok"

cases = [Case(id=f"c{{n}}", input="q", graders=[Contains("ok")]) for n in range({count})]
suite = Suite("s", agent=agent, cases=cases)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs rlimits")


def test_an_async_agent_has_the_same_loop_in_every_run():
    loops = []

    async def agent(question):
        loops.append(asyncio.get_running_loop())
        return "ok"

    suite = Suite("s", agent=agent, cases=[Case(id="c", input="q", graders=[Contains("ok")])])
    assert all(suite.run(concurrency=concurrency).passed for concurrency in (1, 1, 2, 1))
    assert len(set(loops)) == 1


def test_an_endless_query_meets_its_deadline(folder):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    body = f"sqlite3.connect(':memory:').execute({endless!r})"
    folder.write("suite.py", SUITE.format(body=body, count=1))
    done = folder.run("eval", "suite.py", "--timeout", "0.1")
    assert (done.returncode, "no answer within 0.1 seconds" in done.stdout) == (1, True)


def test_an_agent_that_nothing_can_interrupt_ends_the_command(folder):
    body = (
        "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM]); time.sleep(99)"
    )
    folder.write("suite.py", SUITE.format(body=body, count=1))
    done = folder.run("eval", "suite.py", "--timeout", "0.1")
    assert (done.returncode, "cannot be interrupted" in done.stderr) == (1, True)


def test_an_agent_cannot_exit_with_the_status_of_a_pass(folder):
    folder.write("suite.py", SUITE.format(body="os._exit(0)", count=1))
    done = folder.run("eval", "suite.py")
    assert (done.returncode, "os._exit" in done.stderr) == (1, True)


def test_a_second_run_with_the_same_output_is_refused(tmp_path):
    output, cases = tmp_path / "r.json", [Case(id="c", input="q", graders=[Contains("refused")])]

    def agent(question):
        with pytest.raises(UsageError, match="another eval is writing"):
            Suite("s", agent=str, cases=cases).run(output=output, resume=True)
        return "refused"

    assert Suite("s", agent=agent, cases=cases).run(output=output).passed
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]


@on_linux
def test_a_journal_that_cannot_grow_is_an_error(folder):
    body = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    folder.write("suite.py", SUITE.format(body=body, count=9))
    done = folder.run("eval", "suite.py")
    assert (done.returncode, "journal: File too large" in done.stderr) == (2, True)


def test_frozen_tools_are_found(shop, trial_of):
    gc.freeze()
    assert trial_of(shop.honest, Fault("timeout", tool="orders")).handling == "reported"


def test_a_list_given_to_a_grader_stands_for_its_items():
    def lock(*graders):
        return Suite("s", agent=str, cases=[Case(id="c", input="q", graders=graders)]).lock()

    assert lock(Contains(["a", "b"]), NeverCalls(["t"])) == lock(
        Contains("a", "b"), NeverCalls("t")
    )
    with pytest.raises(ValueError, match="empty list"):
        Contains([])
