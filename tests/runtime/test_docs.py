import doctest
import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def run_page(name, until=None):
    """Run a page's `python` blocks and check its `pycon` blocks, in order, in one namespace."""
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    namespace = {"__name__": "example"}
    page = (DOCS / name).read_text(encoding="utf-8")
    page = page[: page.index(until)] if until else page
    for language, code in re.findall(r"^```(python|pycon)\n(.*?)^```", page, re.M | re.S):
        if language == "python":
            exec(code, namespace)
        else:
            example = doctest.DocTestParser().get_doctest(code, namespace, name, name, 0)
            runner.run(example, clear_globs=False)
            namespace = example.globs
    assert runner.tries > 0
    assert runner.failures == 0


def test_the_runtime_pages_examples():
    run_page("runtime.md", until="## Frameworks")  # tests/frameworks runs the rest.
