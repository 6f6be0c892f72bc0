"""The benchmarks' pinned packages. Their wheels are unpacked, never installed or imported."""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
CACHE = Path.home() / ".cache" / "emptyhanded-corpus"
CORPUS = (HERE / "corpus" / "packages.txt").read_text(encoding="utf-8").split()
EMPTYHANDED = [sys.executable, "-m", "emptyhanded"]
RUFF = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache"]


def unpacked(requirement):
    """Return the folder that holds the Python files of one pinned wheel."""
    folder = CACHE / requirement.replace("==", "-")
    if not folder.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            options = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
            download = [sys.executable, "-m", "pip", "download", *options, "--dest", scratch]
            subprocess.run([*download, requirement], check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                sources = [name for name in wheel.namelist() if name.endswith(".py")]
                wheel.extractall(Path(scratch, "tree"), sources)
            Path(scratch, "tree").rename(folder)
    return folder


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(f"{command} exited {done.returncode} in {folder}:\n{done.stderr}")
    return done.stdout


def findings(command, folder):
    """Return the findings of a command that prints ruff's JSON, each with a relative `path`."""
    rows = json.loads(run([*command, "--output-format", "json", "."], folder))
    root = folder.resolve()
    return [{**row, "path": Path(row["filename"]).relative_to(root).as_posix()} for row in rows]
