import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")


def test_the_pages_figures_are_the_benchmarks():
    benchmark = ROOT / "tests" / "bench" / "classifier.py"
    output = subprocess.check_output([sys.executable, benchmark], text=True)
    table = [line for line in output.splitlines() if line.startswith("|")]
    assert len(table) == 6
    assert "\n".join(table) in PAGE
