import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def block(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    (code,) = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    return code


def test_the_faults_page(tmp_path):
    (tmp_path / "test_page.py").write_text(block("faults.md", "python"), encoding="utf-8")
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert b" 2 passed" in done.stdout
