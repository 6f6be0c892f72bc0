"""Run `check` and `fix --diff` on large packages and the standard library, and look for breakage.

python tests/bench/trust.py [NAME==VERSION | stdlib ...]
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from fix_corpus import compiles, contents
from packages import EMPTYHANDED, findings, unpacked

LARGE = """
    sympy==1.14.0 pandas==3.1.2 matplotlib==3.11.2 sqlalchemy==2.1.10 numpy==2.4.6 celery==5.7.0
    twisted==26.10.0 ansible-core==2.19.15 networkx==3.6.1 sphinx==9.0.4 pydantic==2.14.4
    botocore==1.45.8 openai==3.76.1 camel-ai==0.2.90 google-adk==2.17.1 haystack-ai==3.4.1
    open-webui==0.12.4 praisonaiagents==1.7.17 semantic-kernel==1.45.0 ag2==1.2.1
"""


def measure(name):
    source = sysconfig.get_path("stdlib") if name == "stdlib" else unpacked(name)
    with tempfile.TemporaryDirectory() as scratch:
        skipped = shutil.ignore_patterns("site-packages", "__pycache__", ".*", "*.so", "*.a")
        folder = Path(shutil.copytree(source, Path(scratch, "copy"), ignore=skipped))
        before = contents(folder)
        rows = findings([*EMPTYHANDED, "check"], folder)
        counts = Counter(files=len(before), findings=len(rows))
        counts["lines"] = sum(data.count(b"\n") for data in before.values())
        for row in rows:
            if row["code"] == "EH001":
                kind = "not valid Python"
                if compiles(before[folder / row["path"]]):
                    kind = "past a limit" if "more than" in row["message"] else "wrongly unchecked"
                    print(" ", row["path"], row["message"])
                counts[kind] += 1

        command = [*EMPTYHANDED, "fix", "--diff", "--unsafe-fixes"]
        fix = subprocess.run(command, cwd=folder, capture_output=True)
        if fix.returncode not in (0, 1) or b"most recent call last" in fix.stderr:
            sys.exit(fix.stderr.decode())
        counts["left alone"] = fix.stderr.count(b" alone: ") + fix.stderr.count(b"only part of")
        if fix.stdout:
            apply = ["git", "apply", "--whitespace=nowarn"]
            subprocess.run(apply, input=fix.stdout, cwd=folder, check=True)
        changed = {path: data for path, data in contents(folder).items() if data != before[path]}
        counts["changed"] = len(changed)
        counts["broken"] = sum(compiles(before[p]) and not compiles(changed[p]) for p in changed)
        return counts


if __name__ == "__main__":
    total = Counter()
    for name in sys.argv[1:] or ["stdlib", *LARGE.split()]:
        counts = measure(name)
        print(name, dict(counts), flush=True)
        total.update(counts)
    print("Total", dict(total))
    sys.exit(bool(total["broken"] or total["left alone"] or total["wrongly unchecked"]))
