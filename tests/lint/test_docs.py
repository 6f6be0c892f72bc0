"""The examples in the README and the linter's pages."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def test_the_readme_shows_what_check_and_fix_do(folder):
    shutil.copytree(ROOT / "examples/helpdesk", "examples/helpdesk")
    run = folder.run(*blocks("README.md", "sh")[0].partition("bin/emptyhanded")[2].split())
    assert run.status == 1
    assert blocks("README.md", "text")[0] in run.out
    assert "3 findings" in run.out
    assert folder.run("fix").status == 0
    assert blocks("README.md", "python")[0] in folder.read("examples/helpdesk/server.py")


def test_the_first_example_of_check(folder):
    shutil.copytree(ROOT / "examples/helpdesk", ".", dirs_exist_ok=True)
    command, output = blocks("docs/check.md", "console")[0].split("\n", 1)
    assert folder.run(*command.split()[2:]).out == output


def test_the_settings_example(folder):
    folder.write("pyproject.toml", blocks("docs/check.md", "toml")[0])
    tool = "from acme.agent import action\n@action\ndef rows() -> list:\n    return search(1)\n"
    folder.write("a.py", folder.swallow + tool)
    folder.write("generated/b.py")
    folder.write("scripts/c.py")
    assert folder.found() == ["a.py:4 EH101", "a.py:9 EH202"]


def test_the_noqa_example(folder):
    (example,) = blocks("docs/check.md", "python")
    folder.write("a.py", example)
    folder.write("b.py", example.replace("noqa", "note"))
    assert folder.found() == ["b.py:4 EH101"]


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!https?:)([^)#]*)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []
