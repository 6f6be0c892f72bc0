"""The manual as a whole, and its tutorial. Other pages' examples run beside their features."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "examples/README.md", *sorted(ROOT.glob("rules/*/README.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.M | re.S)


def prose(page):
    return re.sub(r"^```.*?^```", "", text_of(page), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_manual_is_short():
    assert len(MANUAL) <= 14
    assert sum(len(text_of(page).split()) for page in MANUAL) <= 16_000


def test_the_readme_lists_every_page():
    readme = text_of(MANUAL[0])
    assert [page.name for page in MANUAL[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_readmes_figures_are_in_the_benchmarks():
    def numbers(text):
        return set(re.findall(r"\d+(?:[.,]\d+)*(?: of \d+)?", " ".join(text.split())))

    figures = re.search(r"^## Figures\n(.*?)^## ", text_of(MANUAL[0]), re.M | re.S)[1]
    assert numbers(figures)
    assert numbers(figures) - numbers(text_of(ROOT / "docs/benchmarks.md")) == set()


def test_the_picture_shows_what_the_commands_print_today(tmp_path):
    def words(svg):
        rows = ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")
        return " ".join(row.text or "" for row in rows).split()

    fresh = tmp_path / "fresh.svg"
    subprocess.run([sys.executable, ROOT / "docs/screenshot.py", fresh], check=True)
    assert {"swallowed", "surfaced"} <= set(words(fresh))
    assert words(ROOT / "docs/screenshot.svg") == words(fresh), "Run docs/screenshot.py."


def test_the_tutorial_prints_what_it_shows(tmp_path):
    page = ROOT / "docs/tutorial.md"
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / "examples/helpdesk", clone / "examples/helpdesk")
    _install, copy = blocks(page, "sh")[0].splitlines()
    subprocess.run(copy, shell=True, cwd=clone, check=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {"PATH": path, "HOME": str(tmp_path), "PYTHONUTF8": "1"}

    statuses = []
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, shown = step.split("\n", 1)
        done = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path / "helpdesk",
            env=environment,
            capture_output=True,
            encoding="utf-8",
        )
        is_shown = doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS)
        assert is_shown, f"$ {command}\n{done.stdout}{done.stderr}"
        statuses.append(done.returncode)
    assert statuses == [1, 1, 0, 0, 0, 0, 0, 1, 0, 0]
