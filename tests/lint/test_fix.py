"""`emptyhanded fix`: whole chains, what it refuses, and every byte that it keeps."""

import os
import re
import stat
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from emptyhanded.lint.fix import disk

ROOT = Path(__file__).parents[2]
RAISING = "def search(api):\n    return api.search()\n"
TOOL = """\
from client import search
from langchain_core.tools import tool

@tool
def orders(api) -> list:
    return search(api)
"""
WRAPPER = '@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="langchain")\n'
WRAPPED = "import emptyhanded\n" + TOOL.replace("def orders", f"{WRAPPER}def orders")


@pytest.fixture
def chain(folder):
    folder.write("client.py")
    folder.write("tools.py", TOOL)
    return folder


def is_untouched(chain):
    return (chain.read("client.py"), chain.read("tools.py")) == (chain.swallow, TOOL)


@pytest.mark.parametrize(
    ("first_line", "is_told"),
    [("# Checked with emptyhanded.", True), ("import emptyhanded", False)],
)
def test_the_new_dependency_is_named_when_its_import_is_added(chain, first_line, is_told):
    chain.write("tools.py", f"{first_line}\n{TOOL}")
    out = chain.run("fix").out
    assert "1 tool wrapped" in out
    assert ("at run time" in out) == is_told


def test_a_whole_chain_is_fixed_once(chain):
    assert chain.run("fix") == (
        0,
        "Changed 2 files: 1 swallow made to raise, 1 tool wrapped.\n"
        "Wrapped tools import emptyhanded at run time: add it to your project's dependencies.\n"
        "For a fix with no new dependency, use `--no-wrap`.\n",
        "",
    )
    assert (chain.read("client.py"), chain.read("tools.py")) == (RAISING, WRAPPED)
    assert chain.run("fix") == (0, "Checked 2 files and changed none.\n", "")


@pytest.mark.parametrize(
    ("caller", "listed"),
    [
        ("def nightly():\n    return search(1)", "from report.py:3: nightly"),
        ("HANDLERS = {'a': search}", "from report.py:2: the module itself"),
        ("ROWS = search(1)", "from report.py:2: the module itself"),
    ],
)
def test_another_caller_makes_the_chain_unsafe_and_is_listed(chain, caller, listed):
    chain.write("report.py", f"from client import search\n{caller}")
    run = chain.run("fix")
    assert run.status == 1
    assert "`--unsafe-fixes`" in run.out
    assert is_untouched(chain)
    run = chain.run("fix", "--unsafe-fixes")
    assert run.status == 0
    assert re.search(rf"  client.py:1: search: .*\n      {listed}\n", run.out)
    assert (chain.read("client.py"), chain.read("tools.py")) == (RAISING, WRAPPED)


def test_a_function_with_no_known_caller_is_unsafe(folder):
    folder.write("client.py")
    assert folder.run("fix").status == 1
    assert folder.read("client.py") == folder.swallow
    assert (
        "client.py:1: search: nothing in this project calls"
        in folder.run("fix", "--unsafe-fixes").out
    )


def test_a_test_is_not_a_caller_to_protect(chain):
    chain.write("test_client.py", "from client import search\ndef test_it():\n    search(1)")
    assert chain.run("fix").status == 0


@pytest.mark.parametrize(
    "lasting",
    [
        "def search(api):\n try:\n  return api.search()\n except OSError:\n  if api.strict:\n   raise\n  return []",
        "def search(api):\n rows = []\n for s in api:\n  try:\n   rows += s.search()\n  except OSError:\n   pass\n return rows",
        "def search(api):\n try:\n  return api.search()\n except OSError:\n  return ''",
        "def search(api)\n",
    ],
    ids=["by-hand", "partial", "opt-in", "unchecked"],
)
def test_a_tool_is_never_wrapped_over_a_swallow(chain, lasting):
    chain.write("client.py", lasting)
    run = chain.run("fix", "--unsafe-fixes")
    assert run.status == 1
    assert "client.py" in run.out.partition("tools.py:5: EH201")[2].partition("\n")[0]
    assert (chain.read("client.py"), chain.read("tools.py")) == (lasting, TOOL)


@pytest.mark.parametrize("arguments", [["tools.py"], ["client.py"], ["--ignore", "EH101"]])
def test_half_a_chain_is_left_alone(chain, arguments):
    chain.run("fix", *arguments)
    assert is_untouched(chain)


def test_a_swallow_under_a_wrapped_tool_is_safe_to_fix_alone(chain):
    chain.write("tools.py", WRAPPED)
    assert chain.run("fix", "client.py").status == 0
    assert chain.read("client.py") == RAISING


BODY = "    try:\n        return api.search()\n    except OSError:\n        return []\n"


@pytest.mark.parametrize(
    ("head", "tail", "reason"),
    [
        (
            'from langchain.tools import tool\n@tool(response_format="content_and_artifact")\ndef f(api):',
            "",
            "pair",
        ),
        (
            "from agents import function_tool\n@function_tool(output_type=Rows)\ndef f(api):",
            "",
            "validated",
        ),
        ("from langchain.tools import tool\n@tool\ndef f(api) -> Command:", "", "envelope"),
        (
            "from claude_agent_sdk import tool\n@tool('f', '', {})\nasync def f(api):",
            "",
            "protocol",
        ),
        (
            "from langchain.tools import tool\n@tool\ndef f(api):",
            "def g():\n    return f.invoke(1)",
            "`g` uses it",
        ),
        ("from langchain.tools import tool\n@app.get('/')\n@tool\ndef f(api):", "", "route"),
        (
            "import agno.tools, haystack\n@agno.tools.tool\ndef f(api):",
            "haystack.Tool(function=f)",
            "two frameworks",
        ),
        ("from strands import tool\n@tool\ndef f(api) -> dict:", "", "envelope"),
        ("from fastmcp.tools import tool\n@tool\ndef f(api) -> DataFrame:", "", "model"),
        ("from smolagents import CodeAgent, tool\n@tool\ndef f(api):", "", "generated code"),
        (
            "from strands import tool\n@tool\ndef f(api):",
            "def g():\n    return f(1)",
            "`g` uses it",
        ),
    ],
)
def test_an_unsafe_tool_form_is_left_with_advice(folder, head, tail, reason):
    source = f"{head}\n    return [row for row in api.search()]\n{tail}"
    folder.write("a.py", source)
    run = folder.run("fix", "--unsafe-fixes")
    assert reason in run.out.partition("to fix by hand:")[2]
    assert folder.read("a.py") == source


def test_a_tool_that_cannot_be_wrapped_raises_only_if_its_framework_catches(folder):
    ends_run = f"from langchain.tools import tool\n@tool\ndef f(api) -> Command:\n{BODY}"
    caught = "from fastmcp.tools import tool\n@tool\ndef g(api) -> Page:\n"
    folder.write("a.py", ends_run)
    folder.write("b.py", caught + BODY)
    folder.run("fix")
    assert (folder.read("a.py"), folder.read("b.py")) == (
        ends_run,
        f"{caught}    return api.search()\n",
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '"""Doc."""\n\nimport os\n\nfrom .app import mcp\n',
            '"""Doc."""\n\nimport os\n\nimport emptyhanded\n\nfrom .app import mcp\n',
        ),
        (
            "from __future__ import annotations\n",
            "from __future__ import annotations\n\nimport emptyhanded\n",
        ),
        ("import anyio\nimport httpx\n", "import anyio\nimport emptyhanded\nimport httpx\n"),
        (
            "#!/usr/bin/env python\n# The tool.\n",
            "#!/usr/bin/env python\nimport emptyhanded\n\n\n# The tool.\n",
        ),
        ("import emptyhanded as eh\n", "import emptyhanded as eh\n"),
        (
            "import httpx\nemptyhanded = 1\n",
            "import emptyhanded as emptyhanded_\nimport httpx\nemptyhanded = 1\n",
        ),
    ],
)
def test_the_import_goes_where_it_belongs_without_a_clash(folder, before, after):
    folder.write("a.py", f"{before}@mcp.tool()\ndef f() -> list: ...\n")
    folder.run("fix", "--unsafe-fixes")
    name = (
        after.partition("import emptyhanded")[2].split("\n")[0].removeprefix(" as ")
        or "emptyhanded"
    )
    wrapper = f'@{name}.tool(empty_when={name}.is_empty, watch=True, deliver="text")'
    assert folder.read("a.py") == f"{after}@mcp.tool()\n{wrapper}\ndef f() -> list: ...\n"


def test_the_framework_is_found_through_the_projects_own_server_class(folder):
    folder.write(
        "app.py",
        "import fastmcp\nclass Server(fastmcp.FastMCP):\n    def tool(self): ...\nmcp = Server()",
    )
    folder.write("a.py", "from app import mcp\n@mcp.tool()\n@checked\ndef f() -> list: ...")
    assert folder.run("fix").status == 0
    assert (
        '@mcp.tool()\n@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="fastmcp")\n@checked\ndef'
        in folder.read("a.py")
    )


def test_comments_strings_and_other_handlers_stay(folder):
    folder.write(
        "a.py",
        '''
        def rows(db):
            try:  # one query
                # The newest first.
                found = db.execute("""
                    SELECT 1
                """)
            except OSError:
                return []
            else:
                return found

        def names(db):
            try:
                return db.execute("x")
            except TimeoutError:
                return []
            except OSError as error:
                # Tell the caller.
                return [str(error)]
            finally:
                db.close()
        ''',
    )
    before = folder.read("a.py").partition("def names")[2]
    folder.run("fix", "--unsafe-fixes")
    rows, _, names = folder.read("a.py").partition("def names")
    assert names == before.replace("return []", "raise")
    assert rows == (
        "def rows(db):\n    # one query\n    # The newest first.\n"
        '    found = db.execute("""\n            SELECT 1\n        """)\n    return found\n\n'
    )


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "mixed": lambda text: text.replace("é\n", "é\r\n").encode(),
}
ODD_TAIL = "# é\n\f\ntry: pass\nexcept A : pass\n"  # libcst would not print this back as it is.


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("by_patch", [False, True])
def test_every_other_byte_is_kept(folder, way, by_patch):
    client = folder.write("my app/client.py", SAVED[way](folder.swallow + ODD_TAIL))
    tools = folder.write("my app/tools.py", SAVED[way](TOOL + ODD_TAIL))
    tools.chmod(0o751)
    if by_patch:
        run = folder.run("fix", "--diff")
        assert run.status == 1
        assert tools.read_bytes() == SAVED[way](TOOL + ODD_TAIL)
        patch = run.out.encode(errors="surrogateescape")
        subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch, check=True)
    else:
        folder.run("fix")
        assert os.name == "nt" or stat.S_IMODE(tools.stat().st_mode) == 0o751
    assert client.read_bytes() == SAVED[way](RAISING + ODD_TAIL)
    assert tools.read_bytes() == SAVED[way](WRAPPED + ODD_TAIL)
    assert sorted(path.name for path in client.parent.iterdir()) == ["client.py", "tools.py"]


def test_a_file_that_changes_meanwhile_is_left_alone_with_its_chain(chain, monkeypatch):
    apply_fixes = disk.apply_fixes

    def fix_while_somebody_types(*arguments, **options):
        chain.write("client.py", f"{chain.swallow}# typed\n")
        return apply_fixes(*arguments, **options)

    monkeypatch.setattr(disk, "apply_fixes", fix_while_somebody_types)
    run = chain.run("fix")
    assert run.status == 1
    assert "Left client.py alone: it changed while it was being fixed." in run.out
    assert (chain.read("client.py"), chain.read("tools.py")) == (f"{chain.swallow}# typed\n", TOOL)


def test_fixing_the_fixtures_adds_no_finding_of_ruffs_f_rules(folder):
    sources = [*ROOT.glob("rules/EH[12]*/bad.py"), *ROOT.glob("tests/lint/data/**/*.py")]
    for number, path in enumerate(sources):
        folder.write(f"m{number}.py", path.read_bytes())

    def complaints():
        command = ["check", "--isolated", "--no-cache", "--select=F", "--output-format=concise"]
        run = subprocess.run(
            [sys.executable, "-m", "ruff", *command, "--target-version=py313"],
            capture_output=True,
            text=True,
        )
        return {
            (line.partition(":")[0], line.partition(" ")[2])
            for line in run.stdout.splitlines()
            if ".py:" in line
        }

    before = complaints()
    assert "made to raise" in folder.run("fix", "--unsafe-fixes", "--select", "ALL").out
    assert complaints() <= before
    assert "changed none" in folder.run("fix", "--unsafe-fixes", "--select", "ALL").out


@pytest.mark.parametrize("decorator", ["@retry(stop=3)", "@functools.lru_cache"])
def test_a_retry_or_a_cache_still_sees_the_exception(chain, decorator):
    chain.write("tools.py", TOOL.replace("def orders", f"{decorator}\ndef orders"))
    assert chain.run("fix").status == 0
    assert f"@tool\n{WRAPPER}{decorator}\ndef orders" in chain.read("tools.py")


def test_a_swallow_behind_an_unknown_object_holds_back_the_wrapper(folder):
    folder.write(
        "client.py",
        "class Client:\n" + textwrap.indent(folder.swallow, "    ").replace("(api)", "(self, api)"),
    )
    tool = TOOL.replace("from client import search", "import client").replace(
        "search(api)", "api.search(1)"
    )
    folder.write("tools.py", tool)
    assert folder.found("--select", "EH202") == []
    assert "may call `Client.search`" in folder.run("fix", "--unsafe-fixes", "tools.py").out
    assert folder.read("tools.py") == tool
    assert folder.run("fix").status == 0
    assert WRAPPER in folder.read("tools.py")


@pytest.mark.parametrize(
    "body",
    [
        "return search(api) or api.fetch_mirror()",
        "rows = search(api)\n    if not rows:\n        rows = mirror(api)\n    return rows",
    ],
)
def test_a_swallow_that_a_fallback_relies_on_is_unsafe(chain, body):
    chain.write("tools.py", TOOL.replace("return search(api)", body))
    chain.run("fix")
    assert chain.read("client.py") == chain.swallow
    assert "EH101" not in chain.run("check").out
    chain.write("other.py", "from client import search\ndef rows(api): return search(api)")
    assert "from tools.py:8: orders" in chain.run("fix", "--unsafe-fixes").out


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (
            "try:\n  rows = api.search()\n except OSError:\n  rows = []\n api.close()\n return rows",
            "clean-up",
        ),
        (
            "r = api.post('/')\n if not r.json() or r.status_code != 200:\n  return []\n return r.json()",
            "a test of its own",
        ),
        (
            "try:\n  return api.search()\n except OSError as e:\n  if e.code in (403, 404):\n   return []\n  raise",
            "a test of its own",
        ),
        (
            "try:\n  return api.search()\n except OSError:\n  if api.strict:\n   raise\n  return []",
            "a flag",
        ),
    ],
)
def test_a_swallow_whose_removal_would_break_something_is_left(folder, body, reason):
    folder.write("a.py", f"def search(api):\n {body}\n")
    assert reason in folder.run("fix", "--unsafe-fixes").out
    assert folder.read("a.py") == f"def search(api):\n {body}\n"


def test_a_missing_file_stays_a_true_absence(folder):
    source = (
        "def notes(path):\n try:\n  return open(path).readlines()\n except OSError:\n  return []\n"
    )
    folder.write("a.py", source)
    assert folder.run("fix", "--unsafe-fixes").status == 0
    assert folder.read("a.py") == source.replace("OSError", "FileNotFoundError")


def test_a_tool_class_with_both_entries_is_fixed(folder):
    run = textwrap.indent(
        f"def _run(self, api):\n{BODY}async def _arun(self, api):\n    return self._run(api)\n",
        "    ",
    )
    folder.write("a.py", f"from langchain.tools import BaseTool\nclass Orders(BaseTool):\n{run}")
    assert folder.run("fix").status == 0
    assert folder.read("a.py").count(WRAPPER) == 2


def test_a_handler_in_the_tool_that_keeps_the_flag_unset_is_named(chain):
    body = "try:\n        return search(api)\n    except Exception as error:\n        return [f'Error: {error}']"
    chain.write("tools.py", TOOL.replace("return search(api)", body))
    assert "EH205`:\n  tools.py:7: orders\n" in chain.run("fix").out


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_is_fixed_once_and_stays_a_link(folder):
    folder.write("b.py")
    (folder.path / "a.py").symlink_to("b.py")
    assert folder.run("fix", "--unsafe-fixes", "--diff").out.count("--- a/") == 1
    folder.run("fix", "--unsafe-fixes", "a.py")
    assert (folder.path / "a.py").is_symlink()
    assert folder.read("b.py") == RAISING


def test_a_long_list_of_callers_is_cut_with_the_nearest_first(folder):
    far = "".join(f"def far_{n}(api):\n    return near(api)\n" for n in range(20))
    folder.write("a.py", f"{far}def near(api):\n    return search(api)\n{folder.swallow}")
    lines = folder.run("fix", "--unsafe-fixes").out.splitlines()
    callers = [line.split()[-1] for line in lines if line.startswith("      from ")]
    assert (callers[0], len(callers)) == ("near", 10)
    assert "      and 11 more, direct or not" in lines


@pytest.mark.parametrize("name", ["shop.py", "shop/__init__.py"])
def test_no_tool_is_wrapped_over_a_module_that_could_not_be_checked(folder, name):
    folder.write(name, "def search(:")
    tool = "from shop import search\n@app.tool\ndef orders(api) -> list:\n    return search(api)\n"
    folder.write("server.py", tool)
    assert "which was not checked" in folder.run("fix", "--unsafe-fixes").out
    assert folder.read("server.py") == tool


def test_a_wrapper_is_not_moved_above_a_retry_that_may_read_its_result(folder):
    tool = "import emptyhanded\n@retry_transient\n@emptyhanded.tool(never_empty=True)\ndef total():\n    return 1\n"
    folder.write("a.py", tool)
    assert "may act on the result" in folder.run("fix", "--unsafe-fixes").out
    assert folder.read("a.py") == tool
