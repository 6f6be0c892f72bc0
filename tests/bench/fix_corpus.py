"""Run `fix --unsafe-fixes` on a copy of each package, and check what it leaves.

python tests/bench/fix_corpus.py [NAME==VERSION...]
"""

import shutil
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from packages import CORPUS, EMPTYHANDED, RUFF, findings, run, unpacked

FLOOR = 0.90


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.py")}


def compiles(data):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(data, "<file>", "exec")
    except (SyntaxError, ValueError):
        return False
    return True


def swallows(folder):
    rows = findings([*EMPTYHANDED, "check", "--select", "EH101"], folder)
    return sum(row["code"] == "EH101" for row in rows)


def complaints(folder):
    rows = findings([*RUFF, "--select", "F", "--target-version", "py313"], folder)
    return Counter(
        (row["path"], row["code"], row["message"].partition(" from line")[0]) for row in rows
    )


def measure(requirement):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(unpacked(requirement), Path(scratch, "copy")))
        original, before, old_complaints = contents(folder), swallows(folder), complaints(folder)
        run([*EMPTYHANDED, "fix", "--unsafe-fixes"], folder)
        fixed = contents(folder)
        changed = [path for path in fixed if fixed[path] != original[path]]
        new_complaints = complaints(folder) - old_complaints
        for complaint in new_complaints:
            print(*complaint)
        counts = Counter(before=before, after=swallows(folder), files=len(changed))
        counts["broken"] = sum(compiles(original[p]) and not compiles(fixed[p]) for p in changed)
        counts["new_ruff_findings"] = new_complaints.total()
        run([*EMPTYHANDED, "fix", "--unsafe-fixes"], folder)
        counts["changed_again"] = sum(data != fixed[p] for p, data in contents(folder).items())
        return counts


def main():
    total = Counter()
    for requirement in sys.argv[1:] or CORPUS:
        counts = measure(requirement)
        print(requirement, dict(counts), flush=True)
        total.update(counts)
    removed = total["before"] - total["after"]
    print(f"all: {dict(total)}\nEH101 removed: {removed} of {total['before']}")
    harm = total["broken"] + total["new_ruff_findings"] + total["changed_again"]
    return harm > 0 or not total["before"] or removed / total["before"] < FLOOR


if __name__ == "__main__":
    sys.exit(main())
