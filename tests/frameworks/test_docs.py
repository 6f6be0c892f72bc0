import runpy
from pathlib import Path

run_page = runpy.run_path(str(Path(__file__).parents[1] / "runtime" / "test_docs.py"))["run_page"]


def test_examples():
    run_page("runtime.md")
