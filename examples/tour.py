"""The whole loop on a copy of examples/support: found, proved, fixed, measured, validated.

python examples/tour.py
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SUPPORT = Path(__file__).with_name("support")


def tour() -> None:
    step("1. Find", 'A shop\'s support agent has four tools. Where can a failure become "nothing"?')
    run("check --output-format concise", 1, r"^store.py.* EH101 .*", r"^tools.py.* EH202 .*")

    step("2. Prove", "Lock the database beneath one tool, and see what the model would read.")
    run("probe tools --tool orders --fault timeout", 1, r"^orders swallowed.*(\n  .*){3}")

    step("3. Measure", "Ask 92 questions, 60 of them during an outage. The model here is a script.")
    run("eval suite.py --output before.json", 1, r"\AFAIL .*(\n  .*){7}", r"^  misreport.*")

    step("4. Fix", "Make the swallows raise, and wrap the tools, so that each says how it ended.")
    run("fix --unsafe-fixes --diff", 1, r"^ +log.info.*\n-.*\n\+.*", r"^\+@emptyhanded.*\n.*")
    run("fix --unsafe-fixes", 0, r"^Changed .*")
    run("probe tools", 0, r"^(\d+) rows: \1 surfaced.*")

    step("5. Measure again", "The same questions and the same faults, paired case by case.")
    run("eval suite.py --output after.json", 0, r"^PASSED")
    run("compare before.json after.json", 0, r"\AMeasure.*(\n.+)+")

    step("6. Validate", "Is the eval itself sound? Good answers must pass it, and bad ones fail.")
    run("validate suite.py --strict", 0, r"^  effective informative.*", r"^PASSED")

    print("\nThat was a copy, and is gone. docs/benchmarks.md has this eval on a real model.")
    print("On your own code, begin with: emptyhanded check")


def step(title: str, text: str) -> None:
    is_plain = os.environ.get("NO_COLOR") or not sys.stdout.isatty()
    print("\n" + (title if is_plain else f"\x1b[1m{title}\x1b[0m"), text, sep="\n")


def run(command: str, status: int, *passages: str) -> None:
    """Run it, and print the passages of its output. Stop unless all are there, with the status."""
    print(f"\n  $ emptyhanded {command}", flush=True)
    done = subprocess.run(
        [sys.executable, "-m", "emptyhanded", *command.split()],
        env={**os.environ, "NO_COLOR": "1", "PYTHONUTF8": "1", "SUPPORT_URL": ""},
        capture_output=True,
        encoding="utf-8",
    )
    output = done.stdout + done.stderr
    found = [re.search(passage, output, re.MULTILINE) for passage in passages]
    if done.returncode != status or not all(found):
        sys.exit(f"{output}\nThat is not what this step should give (exit {done.returncode}).")
    for line in "\n...\n".join(match[0] for match in found).splitlines():
        print(f"  {line}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(SUPPORT, Path(scratch, "s"), ignore=shutil.ignore_patterns("after"))
        os.chdir(copy)
        try:
            print("Each command below really runs. Its output is cut to the lines that matter.")
            tour()
        finally:
            os.chdir(Path(scratch).parent)  # Windows cannot delete the current folder.
