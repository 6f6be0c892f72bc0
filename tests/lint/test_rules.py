"""The catalogue in rules/, and the cases modelled on public reports."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from emptyhanded.lint.catalogue import RULES

CATALOGUE = Path(__file__).parents[2] / "rules"
DATA = Path(__file__).parent / "data"
ACROSS = DATA / "across_modules"
HEADINGS = ["What it flags", "Why", "Bad", "Good", "Fix", "When to suppress"]

every_rule = pytest.mark.parametrize("code", RULES)


def entry(code):
    return CATALOGUE / f"{code}-{RULES[code].name}"


def selection(code):
    """A fixture of one swallow rule must not draw another's finding instead."""
    if code == "EH002":  # It judges only the codes of rules that run.
        return ("--extend-select", code)
    return ("--select", "EH1" if code.startswith("EH1") else code)


def test_the_catalogue_holds_exactly_the_rules():
    assert sorted(CATALOGUE.iterdir()) == sorted(map(entry, RULES))


@every_rule
def test_a_rule_has_a_page_and_fixtures(code):
    page = (entry(code) / "README.md").read_text(encoding="utf-8")
    assert page.startswith(f"# {code} {RULES[code].name}\n")
    assert re.findall(r"^## (.*)", page, re.M) == HEADINGS
    assert ("opt-in" in page) is not RULES[code].is_default
    assert f"# expect: {code}" in (entry(code) / "bad.py").read_text(encoding="utf-8")
    assert "def " in (entry(code) / "good.py").read_text(encoding="utf-8")


@every_rule
def test_bad_code_is_flagged_on_the_marked_lines(folder, code):
    folder.write("bad.py", (entry(code) / "bad.py").read_bytes())
    assert folder.found(*selection(code)) == folder.marked("bad.py")


@every_rule
def test_good_code_is_left_alone(folder, code):
    folder.write("good.py", (entry(code) / "good.py").read_bytes())
    assert folder.found(*selection(code)) == []


@every_rule
def test_fix_gives_the_fixed_file_or_changes_nothing(folder, code):
    bad = re.sub(r"  # expect: .*", "", (entry(code) / "bad.py").read_text(encoding="utf-8"))
    fixed = entry(code) / "fixed.py"
    expected = fixed.read_text(encoding="utf-8") if fixed.exists() else bad
    folder.write("bad.py", bad)
    for _ in range(2):
        folder.run("fix", "--unsafe-fixes", "--select", code)
        assert folder.read("bad.py") == expected


@every_rule
def test_the_pages_examples_are_what_they_claim(folder, code):
    page = folder.run("rule", code).out
    assert page == (entry(code) / "README.md").read_text(encoding="utf-8")
    bad, good = re.findall(r"```python\n(.*?)```", page, re.S)
    folder.write("bad.py", bad)
    folder.write("good.py", good)
    found = folder.found(*(selection(code) if code == "EH002" else ("--select", code)))
    assert found
    assert all(re.fullmatch(rf"bad.py:\d+ {code}", each) for each in found)


@pytest.mark.parametrize("case", sorted((DATA / "cases").glob("*.py")), ids=lambda path: path.stem)
def test_a_reported_case(folder, case):
    lines = folder.write("case.py", case.read_bytes()).read_text().split("\n")
    assert lines_of(folder.rows("--select", "EH1")) == marked(lines, "# expect")
    about_tools = lines_of(folder.rows("--select", "EH201,EH202"))
    if case.name.startswith("fp_"):
        assert about_tools == []
    assert set(about_tools) >= set(marked(lines, "# expect EH202"))


def lines_of(rows):
    return [row["location"]["row"] for row in rows]


def marked(lines, mark):
    return [number for number, line in enumerate(lines, 1) if line.endswith(mark)]


@pytest.mark.parametrize("helper", sorted(ACROSS.glob("*_helper.py")), ids=lambda path: path.stem)
def test_a_helper_means_the_same_in_another_file(folder, helper):
    user = helper.with_stem(helper.stem.removesuffix("_helper")).read_text(encoding="utf-8")
    folder.write(helper.name, helper.read_bytes())
    folder.write("user.py", user)
    expected = marked(user.split("\n"), "# expect")
    assert lines_of(folder.rows("--select", "EH1", "user.py")) == expected

    # flake8 may see less, never more.
    command = [sys.executable, "-m", "flake8", "--isolated", "--select=EH1", "--format=%(row)d"]
    flake8 = subprocess.run([*command, "user.py"], capture_output=True, text=True)
    assert flake8.stderr == ""
    assert set(map(int, flake8.stdout.split())) <= set(expected)


def test_less_usual_shapes(folder):
    folder.write("shapes.py", (DATA / "shapes.py").read_bytes())
    assert folder.found("--select", "EH1") == folder.marked("shapes.py")


def test_every_way_of_declaring_a_tool(folder):
    folder.write("tools.py", (DATA / "tools.py").read_bytes())
    assert folder.found("--select", "EH201") == folder.marked("tools.py")


def test_a_strands_module_is_a_tool(folder):
    folder.write("lookup.py", 'TOOL_SPEC = {"name": "lookup"}\ndef lookup(use) -> list: ...\n')
    assert folder.found() == ["lookup.py:2 EH201"]


@pytest.mark.parametrize("setting", ["acme.actions.action", "action", "acme.*"])
def test_a_projects_own_decorator_is_known_through_a_setting(folder, setting):
    folder.write("a.py", "from acme.actions import action as act\n@act()\ndef rows() -> list: ...")
    assert folder.found() == []
    folder.write("pyproject.toml", f'[tool.emptyhanded]\ntool-decorators = ["{setting}"]')
    assert folder.found() == ["a.py:3 EH201"]


@pytest.mark.parametrize(
    ("annotation", "is_collection"),
    [
        ("typing.List[int]", True),
        ("'list[Row] | None'", True),
        ("Optional[Sequence[Row]]", True),
        ("Annotated[set[str], 'tags']", True),
        ("tuple[int, ...]", True),
        ("dict[str, int]", True),
        ("pd.DataFrame", True),
        ("dict[str, Any]", False),
        ("tuple[float, float]", False),
        ("str", False),
        ("int | None", False),
        ("Order", False),
    ],
)
def test_which_annotations_are_collections(folder, annotation, is_collection):
    folder.write(
        "a.py", f"from agents import function_tool\n@function_tool\ndef f() -> {annotation}: ..."
    )
    assert folder.found() == (["a.py:3 EH201"] if is_collection else [])
