import runpy
from pathlib import Path

import pytest

run_page = runpy.run_path(str(Path(__file__).parents[1] / "runtime" / "test_docs.py"))["run_page"]


@pytest.mark.parametrize("page", ["frameworks.md", "retries.md"])
def test_examples(page):
    run_page(page)
