"""`emptyhanded check` as a command."""

import json
import os
import subprocess
import sys

import pytest

TOOL = """
from langchain_core.tools import tool

@tool
def orders(api) -> list:
    try:
        return api.search()
    except OSError:
        return []
"""
PARTIAL = """
def offers(shops):
    found = []
    for shop in shops:
        try:
            found.extend(shop.search())
        except OSError:
            continue
    return found + shops.fetch_own()
"""


def test_a_helper_is_shown_with_its_excerpt_and_its_rewrite(folder):
    folder.write(
        "a.py", folder.swallow.replace("        return []", "        log()\n        return []")
    )
    assert folder.run("check") == (
        1,
        """\
a.py:4:5: EH101 A failure in `search` becomes `[]`, which reads as "no results"; raise instead
  |
2 |     try:
3 |         return api.search()
4 |     except OSError:
  |     ^^^^^^^^^^^^^^^
5 |         log()
6 |         return []
  |
help: Raise it again. Unsafe, because nothing in this project calls `search`
            log()
  -         return []
  +         raise

Checked 1 file: 1 finding.
Found no tools.
1 fixable with `emptyhanded fix --unsafe-fixes`.
""",
        "",
    )


def test_a_tools_help_has_the_wrapper_for_its_framework(folder):
    folder.write("a.py", TOOL)
    out = folder.run("check", "--select", "EH101,EH202").out
    assert (
        '+ @emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="langchain")'
        in out
    )
    assert out.endswith("[*] 1 fixable with `emptyhanded fix`.\n")
    assert folder.read("a.py") == TOOL.lstrip()


def test_a_clean_run_counts_its_files(folder):
    folder.write("a.py", "x = 1")
    folder.write("b/c.py", "")
    assert folder.run("check") == (0, "Checked 2 files: no findings.\nFound no tools.\n", "")


def test_concise_statistics_and_exit_zero(folder):
    folder.write("a.py", TOOL)
    folder.write("b.py")
    concise = folder.run("check", "--output-format", "concise", "--exit-zero")
    assert concise.status == 0
    assert [line[:15] for line in concise.out.split("\n")[:3]] == [
        "a.py:4:5: EH201",
        "a.py:7:5: EH101",
        "b.py:4:5: EH101",
    ]
    statistics = folder.run("check", "--statistics")
    assert statistics.status == 1
    assert statistics.out.startswith("2\tEH101\texcept-returns-empty\n1\tEH201\tundeclared-empty\n")
    assert folder.rows("--statistics")[0] == {
        "code": "EH101",
        "name": "except-returns-empty",
        "count": 2,
    }


def test_json_has_ruffs_shape(folder):
    path = folder.write("a.py", "import os\n" + folder.swallow)
    (ours,) = folder.rows()
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--no-cache",
        "--select=F401",
        "--output-format=json",
    ]
    (theirs,) = json.loads(subprocess.run(command, capture_output=True).stdout)
    assert {"code", "message", "filename", "location", "end_location", "fix", "noqa_row"} <= {
        *theirs
    } & {*ours}
    assert ours["fix"].keys() == theirs["fix"].keys()
    assert ours["fix"]["edits"][0].keys() == theirs["fix"]["edits"][0].keys()
    assert ours["filename"] == theirs["filename"] == str(path)
    assert (ours["location"], ours["end_location"]) == (
        {"row": 5, "column": 5},
        {"row": 5, "column": 20},
    )


@pytest.mark.parametrize(
    ("flags", "codes"),
    [
        ("", "EH201 EH101"),
        ("--select EH1", "EH101 EH105"),
        ("--select ALL --ignore EH1", "EH201"),
        ("--select EH105,undeclared-empty", "EH201 EH105"),
        ("--extend-select EH105", "EH201 EH101 EH105"),
        ("--ignore EH101 --ignore EH201", ""),
        ("--select EH101 --ignore EH1", "EH101"),
        ("--select EH101 --ignore EH101", ""),
    ],
)
def test_selecting_rules(folder, flags, codes):
    folder.write("a.py", TOOL + PARTIAL)
    assert [row["code"] for row in folder.rows(*flags.split())] == codes.split()


def test_settings_with_per_file_ignores_yield_to_flags(folder):
    folder.write(
        "pyproject.toml",
        """
        [tool.emptyhanded]
        extend-select = ["EH105"]
        ignore = ["EH201"]
        exclude = ["generated"]
        per-file-ignores = { "legacy/*" = ["EH1"] }
        """,
    )
    for name in ("a.py", "legacy/b.py", "src/generated/c.py"):
        folder.write(name, TOOL + PARTIAL)
    assert folder.found() == ["a.py:7 EH101", "a.py:15 EH105"]
    assert folder.found("--select", "EH201") == ["a.py:4 EH201", "legacy/b.py:4 EH201"]
    assert folder.found("--exclude", "a.py", "--ignore", "EH105") == ["src/generated/c.py:7 EH101"]


def test_the_nearest_settings_win(folder, monkeypatch):
    folder.write("pyproject.toml", '[tool.emptyhanded]\nignore = ["EH101"]')
    folder.write("own/pyproject.toml", "[tool.emptyhanded]")
    folder.write("other/pyproject.toml", "[tool.ruff]")
    folder.write("own/a.py")
    folder.write("other/a.py")
    assert folder.found() == ["own/a.py:4 EH101"]
    monkeypatch.chdir("other")
    assert folder.found() == []


def test_ignored_folders_and_environments_are_skipped_unless_named(folder):
    folder.write(".gitignore", "build/\n*_pb2.py\n!kept_pb2.py\n")
    folder.write(".git/info/exclude", "private.py")
    folder.write("src/.gitignore", "/local.py")
    folder.write("any-name/pyvenv.cfg", "")
    skipped = [
        "build/a.py",
        "src/a_pb2.py",
        "src/local.py",
        "private.py",
        "any-name/a.py",
        ".venv/a.py",
    ]
    for name in (*skipped, "src/kept_pb2.py", "src/deep/local.py", "script"):
        folder.write(name)
    kept = ["src/deep/local.py:4 EH101", "src/kept_pb2.py:4 EH101"]
    assert folder.found() == folder.found("src") == kept
    assert folder.found("build", "script", "private.py") == [
        "build/a.py:4 EH101",
        "private.py:4 EH101",
        "script:4 EH101",
    ]


def test_force_exclude_applies_to_named_files(folder):
    folder.write("pyproject.toml", '[tool.emptyhanded]\nexclude = ["generated"]')
    folder.write("generated/a.py")
    assert folder.found("generated/a.py") == folder.found("generated") == ["generated/a.py:4 EH101"]
    run = folder.run("check", "--force-exclude", "generated/a.py")
    assert run == (0, "Checked no files: all that were named are excluded.\n", "")


@pytest.mark.parametrize("own", ["[tool.emptyhanded]", "[tool.emptyhanded]\nunknown = 1"])
@pytest.mark.parametrize("named", ["vendor/lib/a.py", "vendor/lib"])
def test_an_excluded_folder_is_forced_out_despite_its_own_settings(folder, own, named):
    folder.write("pyproject.toml", '[tool.emptyhanded]\nexclude = ["vendor"]')
    folder.write("vendor/lib/pyproject.toml", own)
    folder.write("vendor/lib/a.py")
    run = folder.run("check", "--force-exclude", named)
    assert run == (0, "Checked no files: all that were named are excluded.\n", "")
    folder.run("fix", "--force-exclude", "--unsafe-fixes", named)
    assert folder.read("vendor/lib/a.py") == folder.swallow


def test_standard_input_takes_the_place_of_the_file(folder):
    folder.write("a.py", "")
    assert folder.found("--stdin-filename", "a.py", "-", stdin=folder.swallow) == ["a.py:4 EH101"]
    assert folder.found("--stdin-filename", "new.py", stdin=folder.swallow) == ["new.py:4 EH101"]
    assert folder.found("-", stdin=folder.swallow) == ["-:4 EH101"]


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ("check nowhere.py", "", "no such file or folder: nowhere.py"),
        ("check docs", "", "no Python file to check in docs"),
        ("check --exclude a.py", "", "no Python file to check in ."),
        ("check --select EH1001", "", "unknown rule `EH1001`. Did you mean `EH101`?"),
        ("check --ignore eh101", "", "Did you mean `EH101`?"),
        ("check - a.py", "", "standard input cannot be checked together"),
        ("chekc", "", "Did you mean `check`?"),
        ("rule except-return-empty", "", "Did you mean `except-returns-empty`?"),
        (
            "check",
            "extend_select = []",
            "unknown setting `extend_select`. Did you mean `extend-select`?",
        ),
        ("check", 'select = "EH101"', "`select` must be a list of strings"),
        ("check", 'per-file-ignores = { "b.py" = ["E501"] }', "unknown rule `E501`"),
        ("fix", "select = [", "pyproject.toml: is not valid TOML"),
    ],
)
def test_usage_errors_exit_2_and_name_the_cause(folder, arguments, settings, message):
    folder.write("a.py")
    folder.write("docs/index.md", "")
    folder.write("pyproject.toml", f"[tool.emptyhanded]\n{settings}")
    run = folder.run(*arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize(
    ("settings", "is_said"),
    [
        ("select = []", True),
        ('ignore = ["EH"]', True),
        ('select = []\nextend-select = ["EH201"]', False),
        ('per-file-ignores = { "a.py" = ["EH"] }', False),
    ],
)
def test_a_run_with_no_rule_on_does_not_pass_for_clean(folder, settings, is_said):
    folder.write("a.py")
    folder.write("b.py", "")
    folder.write("pyproject.toml", f"[tool.emptyhanded]\n{settings}")
    run = folder.run("check")
    assert (run.status, "leave no rule on" in run.out) == (0, is_said)


def test_colour_is_for_terminals_and_obeys_no_color(folder, monkeypatch):
    folder.write("a.py")
    assert "\x1b" not in folder.run("check").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;31mEH101\x1b[0m" in folder.run("check").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in folder.run("check").out


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids such file names")
def test_control_characters_in_users_text_do_not_reach_the_terminal(folder):
    folder.write("a\x1b[2J\n.py", folder.swallow.replace("OSError:", "OSError:  # \x1b[2J\u202e"))
    out = folder.run("check").out
    assert out.startswith("a\ufffd[2J\ufffd.py:4:5: EH101")
    assert "\x1b" not in out
    assert "\u202e" not in out


def test_many_files_are_checked_in_workers_with_the_same_result(folder):
    for number in range(30):
        folder.write(f"m{number:02}.py", folder.swallow + "# padding\n" * 1000)
    command = [sys.executable, "-m", "emptyhanded", "check", "--output-format", "concise"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert [line[:17] for line in lines[:30]] == [f"m{n:02}.py:4:5: EH101" for n in range(30)]
    assert lines[30] == "Checked 30 files: 30 findings."


def test_checking_runs_none_of_the_code_and_loads_only_what_it_needs(folder):
    folder.write("a.py", "open('ran', 'w')\ndef add(a, b):\n    return a + b")
    script = (
        "import sys; from emptyhanded.cli import main; main(['check']);"
        "print(*sorted({'libcst', 'pydantic'} & set(sys.modules)))"
    )

    def loaded():
        return subprocess.check_output([sys.executable, "-c", script], text=True).split("\n")[-2]

    assert loaded() == ""
    folder.write("b.py")
    assert loaded() == "libcst"
    assert not (folder.path / "ran").exists()


@pytest.mark.parametrize(("codes", "count"), [("", 0), (": E501, EH1", 0), (": E501", 1)])
def test_a_comment_for_the_whole_file_covers_only_the_codes_that_it_lists(folder, codes, count):
    folder.write("a.py", f"# flake8: noqa{codes}\n{folder.swallow}")
    assert len(folder.found()) == count
