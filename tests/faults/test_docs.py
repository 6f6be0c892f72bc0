import doctest
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def block(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    (code,) = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    return code


def test_the_faults_page():
    namespace = {}
    exec(block("faults.md", "python"), namespace)
    session = doctest.DocTestParser().get_doctest(block("faults.md", "pycon"), namespace, "", "", 0)
    assert doctest.DocTestRunner().run(session) == (0, 2)
    namespace["db"].close()


def test_the_pytest_page(tmp_path):
    (tmp_path / "test_page.py").write_text(block("pytest.md", "python"), encoding="utf-8")
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert b" 2 passed" in done.stdout
