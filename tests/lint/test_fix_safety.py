"""What `fix` keeps, when it wraps, and what it says. tests/fix_programs runs whole programs."""

import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SERVER = "from mcp.server.fastmcp import FastMCP\napp = FastMCP('s')\n"
HELPER = "def search(api):\n    try:\n        return api.search()\n    except OSError:\n        return []\n"
TOOL = "@app.tool()\ndef orders(api) -> list:\n    return search(api)\n"
RAISING = "def search(api):\n    return api.search()\n"


def after(folder, source, *flags):
    folder.write("a.py", source)
    out = folder.run("fix", *flags).out
    return folder.read("a.py"), out


def function(source, **names):
    exec(source, names)
    return names["search"]


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        (["--no-wrap"], ""),
        ([], "wrap = false"),
        (["--ignore", "EH2"], ""),
        (["--select", "EH101"], ""),
    ],
)
def test_without_the_wrapper_an_mcp_swallow_only_raises(folder, flags, settings):
    folder.write("pyproject.toml", f"[tool.emptyhanded]\n{settings}")
    source, out = after(folder, SERVER + HELPER + TOOL, *flags)
    assert source == SERVER + RAISING + TOOL
    assert "dependenc" not in out


def test_the_flag_overrides_the_setting(folder):
    folder.write("pyproject.toml", "[tool.emptyhanded]\nwrap = false")
    assert "watch=True" in after(folder, SERVER + HELPER + TOOL, "--wrap")[0]


def test_the_setting_must_be_a_boolean(folder):
    folder.write("pyproject.toml", '[tool.emptyhanded]\nwrap = "no"')
    folder.write("a.py")
    run = folder.run("fix")
    assert (run.status, "`wrap` must be true or false" in run.err) == (2, True)


def test_without_the_wrapper_an_exception_that_ends_the_run_is_unsafe(folder):
    before = "from langchain.tools import tool\n" + HELPER + TOOL.replace("app.tool()", "tool")
    source, out = after(folder, before, "--no-wrap")
    assert source == before
    assert "could end the agent's run" in out


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("def refund_order(api) -> dict:", "side_effects=True, watch=True"),
        ("def create_order(api) -> None:", "side_effects=True, watch=True"),
        ("def settle(api) -> dict:\n    api.client.commit()", None),
        ("def list_refunds(api) -> list:", "empty_when=emptyhanded.is_empty, watch=True"),
    ],
)
def test_a_tool_that_writes_is_not_told_to_try_again(folder, tool, arguments):
    source, _ = after(
        folder, f"{SERVER}{HELPER}@app.tool()\n{tool}\n    return search(api)\n", "--unsafe-fixes"
    )
    assert (
        f'@emptyhanded.tool({arguments or "side_effects=True, watch=True"}, deliver="mcp")'
        in source
    )


def test_no_wrapper_is_added_that_would_change_nothing(folder):
    tool = "@app.tool()\ndef count(api) -> int:\n    return len(search(api))\n"
    assert after(folder, SERVER + HELPER + tool)[0] == SERVER + RAISING + tool


def test_the_tests_of_changed_code_are_listed_and_a_tested_tool_is_not_wrapped(folder):
    folder.write(
        "tests/test_a.py",
        """
        import a
        def test_down(api):
            assert a.search(api) == []
        class TestOrders:
            async def test_none(self, client):
                assert await client.call_tool("orders") == []
        def test_other():
            assert a.app
        """,
    )
    source, out = after(folder, SERVER + HELPER + TOOL)
    assert source == SERVER + RAISING + TOOL
    listed = out.partition("will fail:\n")[2].partition("\n\n")[0].split()
    assert listed == ["tests/test_a.py::test_down", "tests/test_a.py::TestOrders::test_none"]
    assert "test_a.py calls it" in out


def test_a_method_of_the_same_name_in_another_program_is_no_caller(folder):
    method = "class Client:\n" + textwrap.indent(HELPER.replace("(api)", "(self, api)"), "    ")
    before = SERVER + method + TOOL.replace("search(api)", "Client().search(api)")
    folder.write("script.py", "def report(index):\n    return index.search('x')\n")
    assert "except" not in after(folder, before)[0]
    folder.write("main.py", "import a, script\n")
    assert after(folder, before)[0] == before


def test_a_tools_own_handler_sets_the_flag_in_its_own_words(folder):
    tool = """
        @app.tool()
        def orders(api) -> str:
            try:
                return ", ".join(search(api)) or "No orders."
            except Exception as problem:
                return f"Error: {problem}"
    """
    source, out = after(folder, SERVER + HELPER + textwrap.dedent(tool))
    assert "from mcp.server.fastmcp.exceptions import ToolError\n" in source
    assert 'raise ToolError(f"Error: {problem}") from problem' in source
    assert "emptyhanded" not in source + out


def test_a_low_level_dispatcher_only_raises(folder):
    head = "from mcp.server import Server\napp = Server('s')\n@app.call_tool()\nasync def call(name) -> list:\n"
    body = "    try:\n        return await upstream.invoke(name)\n    except Exception:\n        return []\n"
    assert after(folder, head + body)[0] == f"{head}    return await upstream.invoke(name)\n"


def test_a_test_that_only_a_failure_meets_is_fixed(folder):
    before = """
        def search(get):
            reply = get("/stamps", timeout=5)
            if not hasattr(reply, "status_code") or reply.status_code != 200:
                return []
            return reply.json()
    """
    search = function(after(folder, before, "--unsafe-fixes")[0])

    def get(status):
        return lambda *_, **__: type("Reply", (), {"status_code": status})

    assert search(get(404)) == search(get(204)) == []
    with pytest.raises(RuntimeError, match="search failed"):
        search(get(503))
    with pytest.raises(RuntimeError):
        search(lambda *_, **__: None)


def test_exists_keeps_its_false(folder):
    before = """
        from botocore.exceptions import ClientError
        def exists(s3, key) -> bool:
            try:
                s3.head_object(Key=key)
                return True
            except ClientError:
                return False
    """
    source, _ = after(folder, before, "--unsafe-fixes", "--select", "EH106")
    assert source.endswith(
        '        if error.response["Error"]["Code"] not in ("404", "NoSuchKey"):\n'
        "            raise\n"
        "        return False\n"
    )


@pytest.mark.parametrize(
    ("caught", "kept"),
    [
        ("(ImportError, OSError)", "ImportError"),
        ("(api.NotFound, api.ServerError)", "api.NotFound"),
        ("(httplib2.ServerNotFoundError, OSError)", None),
    ],
)
def test_narrowing_keeps_absences_and_no_outage(folder, caught, kept):
    source, _ = after(folder, HELPER.replace("OSError", caught), "--unsafe-fixes")
    assert source == (HELPER.replace("OSError", kept) if kept else RAISING)


def test_a_missing_program_is_not_kept_as_an_absence(folder):
    before = HELPER.replace("api.search()", "subprocess.check_output(['ls']).split()")
    assert "except" not in after(folder, f"import subprocess\n{before}", "--unsafe-fixes")[0]


@pytest.mark.parametrize("loop", ["for _ in range(3):", "while api.may_retry():"])
@pytest.mark.parametrize("success", ["return api.search()", "rows = api.search(); break"])
def test_a_retry_raises_only_once_it_has_run_out(folder, loop, success):
    before = f"def search(api):\n rows = []\n {loop}\n  try:\n   {success}\n  except TimeoutError:\n   pass\n return rows\n"
    search = function(after(folder, before, "--unsafe-fixes")[0])

    class Api:
        def __init__(self, failures):
            self.failures, self.calls = failures, 0

        def may_retry(self):
            return self.calls < 3

        def search(self):
            self.calls += 1
            if self.calls <= self.failures:
                raise TimeoutError
            return []

    assert search(Api(2)) == []
    with pytest.raises(TimeoutError):
        search(Api(3))


def test_a_partial_result_is_shown_with_its_failures_and_left(folder):
    before = "def search(shops):\n    rows = []\n    for shop in shops:\n        try:\n            rows += shop.search()\n        except OSError:\n            continue\n    return rows\n"
    assert after(folder, before, "--unsafe-fixes", "--select", "EH1")[0] == before
    (row,) = folder.rows("--select", "EH1")
    lines = before.splitlines(keepends=True)
    for edit in reversed(row["fix"]["edits"]):
        start, end = edit["location"], edit["end_location"]
        line = lines[start["row"] - 1]
        lines[start["row"] - 1] = (
            line[: start["column"] - 1] + edit["content"] + line[end["column"] - 1 :]
        )

    class Shop:
        def __init__(self, rows):
            self.rows = rows

        def search(self):
            if not self.rows:
                raise OSError("down")
            return self.rows

    found = function("".join(lines))([Shop([1]), Shop([])])
    assert found == {"results": [1], "failures": ["OSError('down')"]}


def test_an_import_goes_with_its_comment(folder):
    imports = "from feeds import FeedTimeout  # type: ignore\n"
    source, _ = after(folder, imports + HELPER.replace("OSError", "FeedTimeout"), "--unsafe-fixes")
    assert source == RAISING


@pytest.mark.parametrize(
    "use",
    [
        "from a import FeedTimeout",
        "from a import (\n    search,\n    FeedTimeout,\n)",
        "from a import *",
        "import a as client\nclient.FeedTimeout",
        "patch('a.FeedTimeout')",
        "import a\npatch.object(a, 'FeedTimeout')",
    ],
)
def test_an_import_that_another_module_uses_stays(folder, use):
    folder.write("b.py", use)
    imports = "from feeds import FeedTimeout\n"
    source, _ = after(folder, imports + HELPER.replace("OSError", "FeedTimeout"), "--unsafe-fixes")
    assert source == imports + RAISING


@pytest.mark.parametrize(
    ("head", "is_imported"),
    [
        ("from requests import get\n", True),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import requests\n", False),
    ],
)
def test_the_status_error_is_named_only_by_an_import_that_runs(folder, head, is_imported):
    call = "get(api)" if is_imported else "api.get('/')"
    helper = HELPER.replace("api.search()", f"{call}.raise_for_status().json()")
    source, _ = after(folder, head + SERVER + helper + TOOL)
    assert ("from requests import HTTPError\n" in source) == is_imported
    assert ("except OSError" in source) != is_imported


@pytest.mark.parametrize(
    ("call", "handler", "is_fixed"),
    [
        ("item(key)", 'log.error("failed")\n        return f"No item found with key {key}"', False),
        ("get_comments(key)", "return []", False),
        ("get_comments(key)", 'log.error("failed")\n        return []', True),
        ("get_comments(key)", 'log.error("failed, which is non-fatal")\n        return []', False),
        ("search(key)", "return []", True),
    ],
)
def test_an_unknown_library_may_raise_for_an_absence(folder, call, handler, is_fixed):
    tool = f"@app.tool()\ndef find(client, key):\n    try:\n        return client.{call}\n    except Exception:\n        {handler}\n"
    source, out = after(folder, SERVER + tool, "--no-wrap")
    assert (source != SERVER + tool, "Unsafe, because" in out) == (is_fixed, not is_fixed)


def test_a_handler_around_work_in_memory_is_not_for_an_outage(folder):
    helper = HELPER.replace("api.search()", "[time.ctime(api.at)]").replace(
        "OSError", "(TypeError, OSError)"
    )
    before = f"import time\n{SERVER}{helper}{TOOL}"
    assert after(folder, before, "--no-wrap")[0] == before


def test_a_verdict_from_the_cache_ends_when_a_caller_appears(folder):
    folder.write("a.py", SERVER + HELPER + TOOL)
    for _ in range(2):
        assert folder.rows("--select", "EH101")[0]["fix"]["applicability"] == "safe"
    folder.write("b.py", "from a import search\nROWS = search(1)\n")
    assert folder.rows("--select", "EH101")[0]["fix"]["applicability"] == "unsafe"


@pytest.mark.parametrize(
    "use",
    [
        "search = functools.lru_cache(maxsize=8)(search)",
        "if __name__ == '__main__':\n    print(search(1))",
    ],
)
def test_a_cache_or_a_demo_is_no_other_caller(folder, use):
    assert "except" not in after(folder, f"{SERVER}{HELPER}{TOOL}{use}\n", "--no-wrap")[0]


def test_an_error_that_an_inner_test_singles_out_is_left(folder):
    before = """
        def search(api):
            body = api.search()
            if "error" in body:
                if body["error"]["code"] in api.codes:
                    return "No such page."
                return "The wiki failed."
            return body["text"]
    """
    assert "raise" not in after(folder, before, "--unsafe-fixes")[0]


@pytest.mark.parametrize(("entry", "is_fixed"), [("app.resource", True), ("web.get", False)])
def test_an_mcp_resource_may_raise_but_a_web_route_may_not(folder, entry, is_fixed):
    other = f"@{entry}('/orders')\ndef listing(api):\n    return search(api)\n"
    source, _ = after(folder, SERVER + HELPER + TOOL + other, "--no-wrap")
    assert ("except" not in source) == is_fixed


def test_the_example_in_the_manual(folder):
    page = (ROOT / "docs/fix.md").read_text(encoding="utf-8")
    command, patch = re.findall(r"```(?:sh|diff)\n(.*?)```", page, re.S)[:2]
    shutil.copytree(ROOT / "examples/helpdesk", "examples/helpdesk")
    out = folder.run(*command.split()[1:]).out
    assert patch in out
    assert "emptyhanded" not in out


def test_libcst_takes_no_wrap(folder):
    folder.write("a.py", SERVER + HELPER + TOOL)
    command = [
        "codemod",
        "-x",
        "emptyhanded.codemod.FixCommand",
        "--no-format",
        "--no-wrap",
        "a.py",
    ]
    subprocess.run([sys.executable, "-m", "libcst.tool", *command], check=True, capture_output=True)
    assert folder.read("a.py") == SERVER + RAISING + TOOL


@pytest.mark.parametrize(("module", "is_optional"), [("yaml", True), ("threading", False)])
def test_only_an_import_that_can_fail_is_kept(folder, module, is_optional):
    body = f"import {module}\n        return api.search({module})"
    helper = HELPER.replace("return api.search()", body).replace("OSError", "Exception")
    assert ("except ImportError" in after(folder, helper, "--unsafe-fixes")[0]) == is_optional
