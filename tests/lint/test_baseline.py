"""`check` with a baseline."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from emptyhanded.lint.suppress import baseline_file

ROOT = Path(__file__).parents[2]
SETTING = '[tool.emptyhanded]\nbaseline = "known.json"\n'
TOOL = """
from langchain_core.tools import tool
from store import search

@tool
def orders(api) -> int:
    return len(search(api))
"""


def handlers(*calls, caught="OSError"):
    blocks = [
        f"    if api.mode():\n        try:\n            return {call}\n"
        f"        except {caught}:\n            return []\n"
        for call in calls
    ]
    return "def search(api):\n" + "".join(blocks)


def fixed(text):
    return text.replace("return []", "raise")


def record(folder, *flags):
    folder.write("pyproject.toml", SETTING)
    assert folder.run("check", "--write-baseline", *flags).status == 0


def stored(folder, name="known.json"):
    return [f"{row['path']} {row['code']}" for row in json.loads(folder.read(name))["findings"]]


@pytest.fixture
def chain(folder):
    folder.write("store.py")
    folder.write("tools.py", TOOL)
    record(folder)
    assert stored(folder) == ["store.py EH101", "tools.py EH202"]
    return folder


def test_the_file_and_the_summary(chain):
    assert chain.read("known.json") == (
        '{\n  "schema_version": 1,\n  "kind": "emptyhanded-check-baseline",\n  "findings": [\n'
        '    {"path": "store.py", "function": "search", "code": "EH101", "at": "except OSError", "calls": ["search"]},\n'
        '    {"path": "tools.py", "function": "orders", "code": "EH202", "calls": ["search"], "through": ["store.py"]}\n'
        "  ]\n}\n"
    )
    assert chain.run("check") == (
        0,
        "Checked 2 files: no new findings; the baseline hides 2.\nFound 1 tool.\n",
        "",
    )
    assert chain.found("--no-baseline") == ["store.py:4 EH101", "tools.py:6 EH202"]
    chain.write("new.py")
    assert chain.found() == ["new.py:4 EH101"]
    run = chain.run("check")
    assert run.status == 1
    assert "Checked 3 files: 1 new finding; the baseline hides 2.\n" in run.out


def test_moved_lines_change_nothing(chain):
    before = chain.read("known.json")
    chain.write("store.py", "import os\n\n\n" + chain.swallow.replace("OSError:", "OSError as e:"))
    chain.write("tools.py", "import os" + TOOL)
    assert chain.run("check", "--locked-baseline").status == 0
    chain.run("check", "--write-baseline")
    assert chain.read("known.json") == before


@pytest.mark.parametrize("seed", range(3))
def test_a_formatter_changes_nothing(folder, seed):
    for bad in ROOT.glob("rules/EH[123]*/bad.py"):
        lines = [line.partition("  # expect")[0] for line in bad.read_text().split("\n")]
        folder.write(f"{bad.parent.name[:5]}.py", "\n".join(lines))
    record(folder, "--select", "ALL")
    before = folder.read("known.json")
    assert len(stored(folder)) > 50
    chance = random.Random(seed)
    settings = [
        f"line-length={(12, 40, 200)[seed]}",
        f"format.quote-style='{chance.choice(['single', 'double'])}'",
        f"format.indent-style='{chance.choice(['tab', 'space'])}'",
        f"format.line-ending='{chance.choice(['lf', 'cr-lf'])}'",
    ]
    command = [sys.executable, "-m", "ruff", "format", "--no-cache"]
    run = subprocess.run([*command, *(f"--config={s}" for s in settings)], capture_output=True)
    assert b"reformatted" in run.stdout
    assert folder.run("check", "--select", "ALL", "--locked-baseline").status == 0
    folder.run("check", "--select", "ALL", "--write-baseline")
    assert folder.read("known.json") == before


@pytest.mark.parametrize("step", [1, -1], ids=["split", "joined"])
def test_two_chains_in_one_statement_may_share_a_line_or_not(folder, step):
    layouts = ["search(api), other(api)", "\n        search(api),\n        other(api),\n    "]
    tool = TOOL.replace("import search", "import other, search")
    first, second = (tool.replace("search(api)", each) for each in layouts[::step])
    folder.write("store.py", folder.swallow + folder.swallow.replace("def search", "def other"))
    folder.write("tools.py", first)
    record(folder)
    folder.write("tools.py", second)
    assert folder.run("check", "--locked-baseline").status == 0


def test_another_way_to_an_old_swallow_is_new(chain):
    chain.write("tools.py", TOOL.replace("    return", "    print(search(api))\n    return"))
    assert chain.found() == ["tools.py:7 EH202"]
    chain.write("tools.py", TOOL + "@tool\ndef more(api) -> int:\n    return len(search(api))\n")
    assert chain.found() == ["tools.py:9 EH202"]


@pytest.mark.parametrize(
    ("now", "new"),
    [
        (handlers("api.rows()", "api.rows()"), [10]),
        (handlers("api.users()", "api.rows()"), [5]),
        (handlers("api.users()"), [5]),
        (handlers("api.rows()", caught="Exception"), [5]),
        (handlers("api.rows(limit=5)"), []),
        (handlers("sorted(api.rows())"), []),
        (handlers("sorted(api.rows())", "api.rows()"), [5]),
    ],
    ids=["twin", "above", "replaced", "widened", "argument", "grown", "closest"],
)
def test_which_swallows_of_a_function_are_new(folder, now, new):
    folder.write("a.py", handlers("api.rows()"))
    record(folder)
    folder.write("a.py", now)
    assert folder.found() == [f"a.py:{line} EH101" for line in new]


def test_a_long_block_may_trade_one_call(folder):
    folder.write("a.py", handlers("list(api.query().rows().json())"))
    record(folder)
    folder.write("a.py", handlers("sorted(api.query().rows().json())"))
    assert folder.found() == []


def test_a_mended_finding_leaves_no_room(chain):
    chain.write("store.py", fixed(chain.swallow))
    locked = chain.run("check", "--locked-baseline")
    assert locked.status == 1
    assert "known.json holds 2 findings no longer found (store.py, tools.py)" in locked.out
    assert len(stored(chain)) == 2
    run = chain.run("check")
    assert (run.status, stored(chain)) == (0, [])
    assert run.out.endswith("Removed 2 fixed findings from known.json.\n")
    chain.write("store.py")
    assert chain.found() == ["store.py:4 EH101", "tools.py:6 EH202"]


def test_one_of_two_twins_is_dropped(folder):
    folder.write("a.py", handlers("api.rows()", "api.rows()"))
    record(folder)
    folder.write("a.py", handlers("api.rows()"))
    assert (folder.found(), stored(folder)) == ([], ["a.py EH101"])


def test_a_move_is_new_and_costs_no_record_until_it_is_written(folder):
    folder.write("a.py")
    record(folder)
    Path("a.py").rename("b.py")
    run = folder.run("check")
    assert (run.status, stored(folder)) == (1, ["a.py EH101"])
    assert "record it again with `--write-baseline`" in run.out
    assert "1 added, 1 removed" in folder.run("check", "--write-baseline").out
    assert stored(folder) == ["b.py EH101"]


@pytest.mark.parametrize("action", [[], ["--write-baseline"], ["--locked-baseline"]], ids=str)
@pytest.mark.parametrize(
    "flags",
    [
        "store.py",
        "tools.py",
        "--select EH201",
        "--select EH202",
        "--ignore EH101",
        "--exclude store.py",
        "--force-exclude --exclude store.py store.py",
    ],
)
def test_a_narrower_run_drops_nothing(chain, flags, action):
    before = chain.read("known.json")
    assert chain.run("check", *flags.split(), *action).status == 0
    assert chain.read("known.json") == before


@pytest.mark.parametrize("flags", ["--exclude server.py", "--ignore EH001"])
def test_a_tool_that_another_file_declares_outlasts_a_run_without_that_file(folder, flags):
    folder.write("rows.py", "def rows() -> list: ...")
    folder.write(
        "server.py",
        "from mcp.server.fastmcp import FastMCP\nfrom rows import rows\n"
        "server = FastMCP()\nserver.add_tool(rows)\n",
    )
    record(folder)
    folder.write("server.py", "def broken(:")
    assert folder.run("check", *flags.split()).status == 0
    assert stored(folder) == ["rows.py EH201"]


def test_a_chain_to_an_opt_in_swallow_outlasts_a_run_without_that_rule(folder):
    folder.write(
        "store.py",
        "def search(shops):\n    found = []\n    for shop in shops:\n        try:\n"
        "            found.extend(shop.search())\n        except OSError:\n"
        "            continue\n    return found\n",
    )
    folder.write("tools.py", TOOL)
    record(folder, "--extend-select", "EH105")
    assert folder.run("check").status == 0
    assert stored(folder) == ["store.py EH105", "tools.py EH202"]


@pytest.mark.parametrize("flags", ["", "--write-baseline", "--ignore EH001", "tools.py"])
def test_an_unchecked_file_is_not_mended(chain, flags):
    chain.write("store.py", "def search(:")
    chain.run("check", *flags.split())
    assert stored(chain) == ["store.py EH101", "tools.py EH202"]


def test_an_unchecked_file_is_never_recorded(folder):
    folder.write("a.py", "def search(:")
    run = folder.run("check", "--baseline", "known.json", "--write-baseline")
    assert (run.status, stored(folder)) == (1, [])
    assert "EH001 is never accepted" in run.out
    folder.write(
        "known.json", folder.read("known.json").replace("[", '[{"path":"a.py","code":"EH001"}')
    )
    assert folder.found("--baseline", "known.json") == ["a.py:1 EH001"]


def test_a_deleted_file_goes_when_its_folder_is_checked(folder):
    for name in ("src/a.py", "src/b.py", "other/c.py"):
        folder.write(name)
    record(folder)
    Path("src/b.py").unlink()
    folder.run("check", "src/a.py", "other")
    assert len(stored(folder)) == 3
    folder.run("check", "src")
    assert stored(folder) == ["other/c.py EH101", "src/a.py EH101"]


def test_a_buffer_is_filtered_and_changes_nothing(chain):
    assert chain.found("--stdin-filename", "store.py", stdin="\n" + chain.swallow) == []
    assert chain.found("--stdin-filename", "store.py", stdin="") == []
    assert len(stored(chain)) == 2
    assert chain.run("check", "-", "--write-baseline").status == 2


def test_any_working_directory_and_a_moved_checkout(folder, monkeypatch, tmp_path):
    folder.write("src/é b/a.py")
    folder.write("pyproject.toml", SETTING.replace("known", "ci/known"))
    monkeypatch.chdir("src")
    folder.run("check", "--write-baseline")
    assert stored(folder, "ci/known.json") == ["../src/é b/a.py EH101"]
    shutil.copytree(folder.path, tmp_path / "copy")
    (tmp_path / "link").symlink_to(tmp_path / "copy")
    monkeypatch.chdir(tmp_path)
    assert folder.run("check", "copy", "--locked-baseline").status == 0
    assert folder.run("check", "link/src", "--baseline", "copy/ci/known.json").status == 0


def test_each_project_of_a_monorepo_has_its_own(folder):
    for name in ("one", "two"):
        folder.write(f"{name}/pyproject.toml", SETTING)
        folder.write(f"{name}/{name}.py")
    folder.write("loose.py")
    assert folder.found("--write-baseline") == ["loose.py:4 EH101"]
    assert stored(folder, "one/known.json") == ["one.py EH101"]
    assert stored(folder, "two/known.json") == ["two.py EH101"]


def test_a_recorded_swallow_still_holds_back_the_wrapper(chain):
    chain.write("tools.py", TOOL.replace("-> int", "-> list").replace("len(", "list("))
    chain.run("check", "--write-baseline")
    chain.run("fix", "--unsafe-fixes", "tools.py")
    assert "emptyhanded" not in chain.read("tools.py")
    chain.run("fix")
    assert "emptyhanded" in chain.read("tools.py")
    assert (chain.found(), stored(chain)) == ([], [])


def test_two_branches_that_mend_different_findings_merge(folder):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    for name in "abcd":
        folder.write(f"{name}.py")
    record(folder)
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    git("tag", "start")
    for name in "ac":
        git("checkout", "-b", name, "start")
        folder.write(f"{name}.py", fixed(folder.swallow))
        folder.run("check")
        git("commit", "-am", "Fix")
    git("merge", "a", "-m", "Merge")
    assert stored(folder) == ["b.py EH101", "d.py EH101"]


def document(**changes):
    fields = {"schema_version": 1, "kind": "emptyhanded-check-baseline", "findings": []}
    return json.dumps(fields | changes).encode()


BAD = {
    "is empty": b"",
    "is not valid JSON": document()[:-5],
    "is not UTF-8": document().replace(b"kind", b"k\xe9nd"),
    "merge conflict": b'{"findings": [\n<<<<<<< HEAD\n=======\n>>>>>>> other\n]}',
    "not written by `emptyhanded check`": b'{"schema_version": 1, "suite": "support"}',
    "Upgrade emptyhanded": document(schema_version=2),
    "no valid `schema_version`": document(schema_version=True),
    "no list of `findings`": document(findings={}),
    "finding 1 must be an object": document(findings=[[]]),
    "needs a string as `path`": document(findings=[{"path": 1, "code": "EH101"}]),
    "list of strings as `calls`": document(findings=[{"path": "a", "code": "E", "calls": [[]]}]),
    "unknown field `line`": document(findings=[{"path": "a", "code": "EH101", "line": 4}]),
    "nested too deeply": b"[" * 200_000,
    "larger than 20 MB": b" " * (baseline_file.MAX_BYTES + 1),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_baseline_is_refused_and_kept(folder, cause):
    folder.write("a.py")
    path = folder.write("known.json", BAD[cause])
    for flags in ([], ["--write-baseline"]):
        run = folder.run("check", "--baseline", "known.json", *flags)
        assert (run.status, run.out) == (2, "")
        assert f"{path} " in run.err
        assert cause in run.err
    assert path.read_bytes() == BAD[cause]


@pytest.mark.parametrize(
    ("setting", "flags", "cause"),
    [
        ("", "--write-baseline", "no baseline is named"),
        ("", "--locked-baseline", "no baseline is named"),
        ('baseline = "b.json"', "--write-baseline --no-baseline", "cannot go with `--no-baseline`"),
        ("", "--locked-baseline --no-baseline", "`--locked-baseline` needs a baseline"),
        ('baseline = "known.json"', "", "does not exist. `--write-baseline` creates it"),
        ('baseline = "."', "--write-baseline", "is not a file"),
        ('baseline = ["known.json"]', "", "`baseline` must be a file's path"),
        ('baseline = ""', "", "`baseline` must be a file's path"),
    ],
)
def test_a_baseline_that_is_not_there(folder, setting, flags, cause):
    folder.write("a.py")
    folder.write("pyproject.toml", f"[tool.emptyhanded]\n{setting}")
    run = folder.run("check", *flags.split())
    assert run.status == 2
    assert cause in run.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_baseline_that_an_editor_saved_again(chain, encoding):
    data = json.loads(chain.read("known.json"))
    data["findings"].reverse()
    text = json.dumps(data, indent="\t", sort_keys=True).replace("\n", "\r\n")
    path = chain.write("known.json", text.encode(encoding))
    assert chain.found() == chain.found("--write-baseline") == []
    assert path.read_bytes() == text.encode(encoding)


def test_a_failed_write_loses_nothing(chain, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    before = chain.read("known.json")
    chain.write("store.py", fixed(chain.swallow))
    monkeypatch.setattr(os, "fsync", fail)
    shrinking, writing = chain.run("check"), chain.run("check", "--write-baseline")
    assert (shrinking.status, writing.status) == (0, 2)
    assert "No space left" in shrinking.out
    assert "No space left" in writing.err
    assert chain.read("known.json") == before
    assert not list(Path().glob(".emptyhanded-*"))


def test_a_plain_run_imports_none_of_this(folder):
    folder.write("a.py")
    script = "import sys; from emptyhanded.cli import main; main(['check']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "emptyhanded.cli.check.output" in loaded
    for name in ("baseline", "sarif", "check_ci", "add_noqa", "unused_noqa", "landmarks"):
        assert name not in loaded


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "  \n\n").encode(),
        lambda text: text.replace("    ", "\t").encode(),
    ],
    ids=["crlf", "bom", "no final newline", "loose lines", "tabs"],
)
def test_the_way_sources_settings_and_baseline_are_saved_changes_nothing(chain, saved):
    for name in ("store.py", "tools.py", "pyproject.toml", "known.json"):
        chain.write(name, saved(chain.read(name)))
    run = chain.run("check", "--locked-baseline")
    assert run == (
        0,
        "Checked 2 files: no new findings; the baseline hides 2.\nFound 1 tool.\n",
        "",
    )
