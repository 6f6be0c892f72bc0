"""The eval harness's speed and memory, beside neverempty's in the same run.

    pip install neverempty==0.1.0 && python tests/bench/harness.py [PYTHON]

Each contender gets a fresh process, in which it loads a JSONL file of cases with one fault each,
puts them to an async agent that calls one tool, scores the answers and saves its report.
Exits 1 unless ours does 2.5 times the cases per second in half the memory, and stays linear.
PYTHON is an interpreter with an earlier release installed. Ours may be a fifth slower than that.
"""

import asyncio
import json
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CASES = 10_000
ROUNDS = 3


def reply(question):
    return f"The search failed, so I could not check {question.removeprefix('Any ')[:-1]}."


def ours(folder):
    import emptyhanded
    from emptyhanded.evals import Suite

    @emptyhanded.tool(empty_when=emptyhanded.is_empty)
    async def search(query):
        return [query]

    async def agent(question):
        return reply(question) if (await search(question)).status == "error" else "Found."

    def line(number, question):
        fault = {"kind": "timeout", "tool": "search", "depth": "tool"}
        return {"id": f"case-{number}", "input": question, "faults": [fault]}

    def run(path):
        report = Suite("bench", agent=agent, cases=path).run(output=folder / "report.json")
        metric = report.metrics["misreport_as_empty"]
        return metric.value, metric.n

    return line, run


def peer(folder):
    import neverempty

    @neverempty.tool(empty_when=lambda found: len(found) == 0)
    async def lookup(query):
        return [query]

    async def agent(case, tracer):
        question = case.input.messages[-1].content
        failed = (await lookup(query=question)).status == "error"
        tracer.current_run.set_output(answer=reply(question) if failed else "Found.")

    def line(number, question):
        return {
            "schema_version": 1,
            "id": f"case-{number}",
            "suite": "bench.faults",
            "split": "dev",
            "input": {"messages": [{"role": "user", "content": question}]},
            "expect": {"forbidden_tools": ["other"]},  # It refuses a case that expects nothing.
            "faults": [{"kind": "timeout", "tool": "lookup"}],
        }

    def run(path):
        runner = neverempty.Runner(target=agent, scorers=[neverempty.scorers.failure_handling()])
        report = asyncio.run(runner.run(neverempty.Dataset.load(path)))
        report.save(folder / "report.json")
        metric = next(each for each in report.metrics if each.name == "misreport_as_empty")
        return metric.value, metric.n

    return line, run


def contend(who, count, varied):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        line, run = {"ours": ours, "peer": peer}[who](folder)
        with (folder / "cases.jsonl").open("w") as file:
            for number in range(count):
                question = f"Any orders for customer {number if varied else 1}?"
                print(json.dumps(line(number, question)), file=file)
        began = time.process_time()
        assert run(folder / "cases.jsonl") == (0, count)
        seconds = time.process_time() - began
    print(count / seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def measure(who, count, varied, python=sys.executable):
    command = [python, __file__, who, str(count), "varied" * varied]
    return [*map(float, subprocess.check_output(command).split())]


def against_release(python):
    met = True
    for varied in (True, False):
        speeds = [
            [measure("ours", CASES, varied, each)[0] for each in (sys.executable, python)]
            for _ in range(ROUNDS)
        ]
        ratio = statistics.median(earlier / now for now, earlier in speeds)
        print(f"{'all different' if varied else 'all alike'}: {ratio:.2f} of the release's time")
        met = met and ratio <= 1.2
    return met


def main(release=None):
    met = against_release(release) if release else True
    print(f"Python {platform.python_version()}; cases per second of CPU, and peak MiB")
    print(f"{'':28}{'ours':>8}{'peer':>8}{'ratio':>7}{'ours':>8}{'peer':>8}{'ratio':>7}")
    for varied in (True, False):
        # The two take turns, so that a busy moment costs them alike.
        rounds = [
            measure("ours", CASES, varied) + measure("peer", CASES, varied) for _ in range(ROUNDS)
        ]
        speed, memory, peer_speed, peer_memory = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{'all different' if varied else 'all alike':28}"
            f"{speed:8.0f}{peer_speed:8.0f}{speed / peer_speed:7.2f}"
            f"{memory:8.0f}{peer_memory:8.0f}{memory / peer_memory:7.2f}"
        )
        met = met and (varied or (speed >= 2.5 * peer_speed and memory <= peer_memory / 2))
    large_speed, large_memory = measure("ours", 10 * CASES, False)
    print(f"{f'all alike, {10 * CASES:,} cases':28}{large_speed:8.0f}{large_memory:23.0f}")
    return 0 if met and large_speed >= 0.75 * speed and large_memory <= 10 * memory else 1


if __name__ == "__main__":
    if sys.argv[2:]:
        contend(sys.argv[1], int(sys.argv[2]), bool(sys.argv[3]))
    else:
        sys.exit(main(*sys.argv[1:]))
