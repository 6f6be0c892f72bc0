"""`check --add-noqa`, and EH002 beyond its fixtures."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from emptyhanded.lint.suppress import noqa

ROOT = Path(__file__).parents[2]
TOOL = """
from langchain_core.tools import tool
from store import search

@tool
def orders(api) -> int:
    return len(search(api))
"""
UNUSED = ("--extend-select", "EH002")
# What follows `except`, with the text to be added between « and ».
HANDLERS = [
    "OSError:«  # noqa: EH101»",
    "OSError:«  # noqa: EH101» \t",
    "OSError:  # why«  # noqa: EH101»",
    "OSError:  # type: ignore[misc]«  # noqa: EH101»",
    "OSError:  # noqa: BLE001«, EH101»",
    "OSError:  # NOQA:E722,S110«, EH101» - a reason",
    "OSError:  # noqa: E722«, EH101» http2 only",
    "OSError:  # noqa: E722«, EH101»,  # noqa: S110",
    "OSError:  # noqa: «EH101, »e722",
    "OSError:  #noqa: E722«  # noqa: EH101»",
    "(«  # noqa: EH101»\n        OSError,\n    ):",
    "\\\n        OSError:«  # noqa: EH101»",
    "\\\n        OSError:  # noqa: E722«, EH101»",
    "(OSError, errors('''#\n é ''')):«  # noqa: EH101»",
    "(OSError, errors('a\\\n b')):«  # noqa: EH101»",
    "(OSError, errors(f'''{api}\n{api}''')):  # é«  # noqa: EH101»",
]


def before_and_after(marked):
    return re.sub("«.*?»", "", marked), re.sub("[«»]", "", marked)


def flake8():
    command = [sys.executable, "-m", "flake8", "--isolated", "-j1", "--select", "EH1,EH2,EH3,E9"]
    return subprocess.run(command, capture_output=True, text=True).stdout


def test_where_the_comment_goes(folder):
    marked = [folder.swallow.replace("OSError:", handler) for handler in HANDLERS]
    marked.append(folder.swallow.replace(":\n        return []\n", ": return []«  # noqa: EH101»"))
    for number, text in enumerate(marked):
        folder.write(f"a{number}.py", before_and_after(text)[0].encode())
    assert flake8().count("EH101") == len(marked)
    for added in (len(marked), 0):
        run = folder.run("check", "--add-noqa")
        assert run.status == 0
        assert f"Added `# noqa` for {added} findings in {added} files.\n" in run.out
        for number, text in enumerate(marked):
            assert folder.read(f"a{number}.py") == before_and_after(text)[1]
    assert flake8() == ""
    assert folder.found(*UNUSED) == []


@pytest.mark.parametrize(
    ("top", "line_end", "encoding"),
    [
        ("", "\r\n", "utf-8"),
        ("", "\r", "utf-8"),
        ("", "\n", "utf-8-sig"),
        ("# coding: latin-1\n", "\r\n", "latin-1"),
        ("\f\nx = '\u2028'\n", "\n", "utf-8"),
    ],
)
def test_every_other_byte_is_kept(folder, top, line_end, encoding):
    marked = top + folder.swallow.replace("OSError:", "OSError:  # é«  # noqa: EH101»")
    before, after = (t.replace("\n", line_end).encode(encoding) for t in before_and_after(marked))
    path = folder.write("a.py", before)
    path.chmod(0o755)
    assert folder.run("check", "--add-noqa").status == 0
    assert path.read_bytes() == after
    assert os.access(path, os.X_OK)


def test_every_rule_is_suppressed_with_no_comment_to_spare(folder):
    programs = {}
    for bad in ROOT.glob("rules/EH[123]*/bad.py"):
        path = folder.write(
            f"{bad.parent.name[:5]}.py", bad.read_bytes().replace(b"except*", b"except")
        )
        programs[path] = ast.dump(ast.parse(path.read_bytes()))
    assert len(folder.found("--select", "ALL")) > 50
    assert folder.found("--select", "ALL", "--add-noqa") == []
    assert flake8() == ""
    assert programs == {path: ast.dump(ast.parse(path.read_bytes())) for path in programs}


def test_a_tool_gets_a_comment_only_if_its_swallow_gets_none(folder):
    folder.write("store.py")
    folder.write("tools.py", TOOL)
    assert "`fix` may wrap the tools above it" in folder.run("check", "--add-noqa").out
    assert "noqa" not in folder.read("tools.py")
    folder.write("store.py")
    assert folder.found("--add-noqa", "tools.py") == []
    assert folder.read("tools.py").endswith("search(api))  # noqa: EH202\n")
    assert folder.read("store.py") == folder.swallow


def test_what_the_baseline_holds_gets_no_comment(folder):
    folder.write("old.py")
    folder.run("check", "--baseline", "known.json", "--write-baseline")
    folder.write("new.py")
    assert folder.found("--baseline", "known.json", "--add-noqa") == []
    assert ("noqa" in folder.read("old.py"), "noqa" in folder.read("new.py")) == (False, True)


def test_what_cannot_be_suppressed_is_reported_and_left(folder):
    texts = {
        "broken.py": "def search(:\n",
        "quoted.py": folder.swallow.replace("OSError", "(OSError, errors('# noqa: E1'))"),
        "unused.py": "x = 1  # noqa: EH101\n",
    }
    for name, text in texts.items():
        folder.write(name, text)
    run = folder.run("check", "--add-noqa", *UNUSED)
    assert run.status == 1
    assert re.findall(r"^\S+ (EH\d+)", run.out, re.M) == ["EH001", "EH101", "EH002"]
    assert "Could not add to quoted.py, because flake8 would not read a comment there" in run.out
    assert texts == {name: folder.read(name) for name in texts}


def test_an_encoding_that_does_not_round_trip_is_left(folder):
    data = b"# coding: cp932\n# \x87\x90\n" + folder.swallow.encode()
    path = folder.write("a.py", data)
    assert "cannot be written back byte for byte" in folder.run("check", "--add-noqa").out
    assert path.read_bytes() == data


def test_a_failed_write_loses_nothing(folder, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    folder.write("a.py")
    monkeypatch.setattr(os, "fsync", fail)
    run = folder.run("check", "--add-noqa")
    assert (run.status, folder.read("a.py")) == (1, folder.swallow)
    assert "Could not add to a.py, because it cannot be written: No space left" in run.out


def test_newer_syntax_is_suppressed_or_left_but_never_harmed(folder):
    handler = '(OSError, errors(f"{api["#"]}")):'
    folder.write("a.py", folder.swallow.replace("OSError:", handler))
    folder.run("check", "--add-noqa")
    assert folder.read("a.py").replace("  # noqa: EH101", "") == folder.swallow.replace(
        "OSError:", handler
    )
    assert folder.found() == ([] if "noqa" in folder.read("a.py") else ["a.py:4 EH101"])


def test_eh002_is_opt_in_and_points_at_the_code(folder):
    folder.write("a.py", "é = 1  # noqa: E501, EH101 - why\n")
    assert folder.found() == []
    (row,) = folder.rows(*UNUSED)
    assert (row["location"]["column"], row["end_location"]["column"]) == (22, 27)
    assert row["message"].startswith("`# noqa: EH101` suppresses nothing")


@pytest.mark.parametrize("flags", ["--select EH002", "--select ALL --ignore EH101"])
def test_eh002_says_what_it_could_not_judge(folder, flags):
    folder.write("a.py", "x = 1  # noqa: EH101\ny = 1  # noqa: EH1\n")
    run = folder.run("check", *flags.split())
    assert run.status == 0
    assert "EH002 passed over 2 `# noqa` codes whose rule did not run in full." in run.out


def test_eh002_leaves_an_unchecked_file(folder):
    folder.write("a.py", "x = 1  # noqa: EH101\ndef search(:\n")
    assert folder.found(*UNUSED) == ["a.py:2 EH001"]


@pytest.mark.parametrize("paths", [".", "store.py"])
def test_eh002_leaves_a_comment_that_only_hides_a_chain(folder, paths):
    helper = folder.swallow.replace("def search", "def run").replace("[]", "None")
    helper = helper.replace("return api.search()", "return api.execute()")
    folder.write("store.py", helper)
    folder.write("tools.py", TOOL.replace("search", "run").replace("run(api)", "run(api) or []"))
    assert folder.found("--select", "EH1,EH202") == ["store.py:4 EH106", "tools.py:6 EH202"]
    folder.write("store.py", helper.replace("OSError:", "OSError:  # noqa: EH106"))
    assert folder.found("--select", "EH002,EH1,EH202", paths) == []


def test_eh002_judges_a_chains_comment_only_if_the_chain_could_be_seen(folder):
    folder.write("tools.py", TOOL.replace("(api))", "(api))  # noqa: EH202"))
    folder.write("store.py")
    assert folder.found(*UNUSED) == ["store.py:4 EH101"]
    assert folder.found(*UNUSED, "--ignore", "EH101") == []
    assert folder.found(*UNUSED, "--exclude", "store.py") == []
    folder.write("store.py", "def search(:")
    assert folder.found(*UNUSED) == ["store.py:1 EH001"]
    folder.write("store.py", folder.swallow.replace("return []", "raise"))
    assert folder.found(*UNUSED) == ["tools.py:6 EH002"]


def test_flake8_never_reports_eh002(folder):
    folder.write("a.py", "x = 1  # noqa: EH101\n")
    command = [sys.executable, "-m", "flake8", "--isolated", "--select", "EH"]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert folder.found("--select", "EH") == ["a.py:1 EH002"]


def test_a_file_is_tokenized_once_however_many_tools_it_accepts(folder, monkeypatch):
    calls, real = [], noqa.logical_lines
    monkeypatch.setattr(noqa, "logical_lines", lambda lines: calls.append(lines) or real(lines))
    accepted = "@tool\ndef find_{}(api):\n    return search(api)  # noqa: EH202\n"
    tools = "".join(map(accepted.format, range(20)))
    folder.write("a.py", f"from langchain_core.tools import tool\n{folder.swallow}{tools}")
    assert folder.found("--select", "EH101,EH202") == ["a.py:5 EH101"]
    assert len(calls) == 1


def test_each_file_is_tokenized_once_though_their_tools_alternate(folder, monkeypatch):
    calls, real = [], noqa.logical_lines
    monkeypatch.setattr(noqa, "logical_lines", lambda lines: calls.append(lines) or real(lines))
    accepted = "def find_{}(api):\n    return search(api)  # noqa: EH202\n"
    for name in "ab":
        folder.write(
            f"{name}.py", f"{folder.swallow}{''.join(map(accepted.format, range(10)))}#{name}"
        )
    listed = ", ".join(f"{name}.find_{number}" for number in range(10) for name in "ab")
    folder.write("bot.py", f"import a, b\nfrom pydantic_ai import Agent\nAgent(tools=[{listed}])\n")
    assert folder.found("--select", "EH101,EH202") == ["a.py:4 EH101", "b.py:4 EH101"]
    assert len(calls) == 2
