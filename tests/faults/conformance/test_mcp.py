"""The probe on MCP servers. `.ci/faults` runs this on versions 1 and 2 of the SDK."""

import importlib.util

import pytest

from emptyhanded.faults import assert_no_swallow

SDK = (
    "from mcp.server import MCPServer as Server"
    if importlib.util.find_spec("mcp.server.mcpserver")
    else "from mcp.server.fastmcp import FastMCP as Server"
)
TASKS = (
    "from fastmcp_tasks import TasksExtension; server.add_extension(TasksExtension())"
    if importlib.util.find_spec("fastmcp_tasks")
    else ""
)
SERVERS = {"mcp": SDK, "fastmcp": "from fastmcp import FastMCP as Server"}

TOOLS = """
import contextlib, sqlite3
import emptyhanded
from mcp.types import ToolAnnotations
{imports}

state = {{}}

@contextlib.asynccontextmanager
async def lifespan(server):
    state["db"] = sqlite3.connect(":memory:")
    state["db"].execute("CREATE TABLE notes (text)")
    yield {{}}
    print("stopped")

server = Server("shop", lifespan=lifespan)

@server.tool()
async def notes() -> list[str]:
    try:
        return state["db"].execute("SELECT * FROM notes").fetchall()
    except sqlite3.Error:  # dropped
        return []

@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def lying(query: str) -> list[str]:
    try:
        return _fetch()
    except OSError:  # dropped
        return []

@server.tool()
def honest(query: str) -> list[str]:
    return _fetch()

@server.tool()
@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver={deliver!r})
def certified(query: str) -> list[str]:
    return lying_helper()

def lying_helper():
    with contextlib.suppress(OSError):  # dropped
        return _fetch()
    return []

@server.tool(annotations=ToolAnnotations(destructiveHint=False))
def append() -> str:
    return _fetch()

@server.tool(name="renamed")
@emptyhanded.tool(side_effects=True, deliver={deliver!r})
def delete() -> str:
    return _fetch()
"""


@pytest.mark.parametrize("kind", SERVERS)
def test_a_server_with_its_lifespan(project, server, kind, capfd):
    project.write(TOOLS.format(imports=SERVERS[kind], deliver=kind))
    report = project.probe("tools:server", "--fault", "timeout", "--verbose")
    assert {tool: verdict for (tool, _), verdict in report["verdicts"].items()} == {
        **dict.fromkeys(["notes", "lying", "certified"], "swallowed"),
        "honest": "surfaced",
        **dict.fromkeys(["append", "renamed"], "skipped"),
    }
    for row in report["results"]:
        if row["verdict"] == "swallowed":
            assert project.line(row["location"]).endswith("# dropped")
    assert "stopped" in capfd.readouterr().err
    assert server.connections == 0


def test_a_mounted_server_is_probed_once_under_its_prefix(project):
    source = TOOLS.format(imports=SERVERS["fastmcp"], deliver="fastmcp")
    project.write(
        source + "\nmain = Server('main')\nmain.mount(server, 'shop')\n"
        "main.tool(lambda: _fetch(), name='own')\n"
    )
    verdicts = project.probe("tools", "--fault", "timeout")["verdicts"]
    assert verdicts["shop_notes", "timeout"] == verdicts["shop_lying", "timeout"] == "swallowed"
    assert verdicts["shop_renamed", "timeout"] == verdicts["lying_helper", "timeout"] == "skipped"
    assert ("lying", "timeout") not in verdicts


def test_a_lifespan_that_fails_is_named(project):
    project.write(f"""
        import contextlib
        {SDK}

        @contextlib.asynccontextmanager
        async def lifespan(server):
            raise RuntimeError("DATABASE_URL is not set")
            yield

        server = Server("shop", lifespan=lifespan)
    """)
    done = project.run("probe", "tools")
    assert done.returncode == 2
    assert "DATABASE_URL is not set" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("kind", SERVERS)
def test_the_assertion_takes_a_server(project, kind):
    namespace = {"__name__": "tools"}
    exec(project.header + TOOLS.format(imports=SERVERS[kind], deliver=kind), namespace)
    assert_no_swallow(namespace["server"], name="honest")
    with pytest.raises(AssertionError, match="notes swallowed timeout, db_error"):
        assert_no_swallow(namespace["server"], name="notes")


BUILDERS = """
{imports}

def helper():
    return _fetch()

def create_server():
    app = Server("stock")

    @app.tool()
    def parts(kind: str) -> list[str]:
        try:
            return helper()
        except OSError:
            return []

    return app

def main():
    create_server().run()
"""


@pytest.mark.parametrize("kind", SERVERS)
@pytest.mark.parametrize("target", ["tools", "tools:create_server", "tools:main"])
def test_a_server_that_a_function_builds(project, kind, target):
    project.write(BUILDERS.format(imports=SERVERS[kind]))
    assert project.probe(target, "--fault", "timeout")["verdicts"] == {
        ("parts", "timeout"): "swallowed"
    }


ASKING = """
from mcp.types import SamplingMessage, TextContent, ToolAnnotations
{imports}

server = Server("shop")

def helper():
    try:
        return _fetch()
    except OSError:
        return []

@server.tool()
async def asks(ctx: Context) -> str:
    message = SamplingMessage(role="user", content=TextContent(type="text", text=str(helper())))
    return str(await ctx.session.create_message([message], max_tokens=10))

@server.tool(annotations=ToolAnnotations(idempotentHint=True))
def put() -> list[str]:
    return helper()
"""
CONTEXTS = {
    "mcp": SDK.replace("mcp.server import", "mcp.server.mcpserver import") + ", Context",
    "fastmcp": SERVERS["fastmcp"] + ", Context",
}


@pytest.mark.parametrize("kind", SERVERS)
def test_a_request_to_our_client_proves_nothing_and_a_helper_is_not_counted(project, kind):
    project.write(ASKING.format(imports=CONTEXTS[kind]))
    report = project.probe("tools", "--fault", "timeout")
    assert "asked the client" in report["rows"]["asks", "timeout"]["reason"]
    assert report["verdicts"] == {
        ("asks", "timeout"): "unverified",
        ("put", "timeout"): "skipped",
        ("helper", "timeout"): "skipped",
    }
    assert report["targets"][0]["tools"] == 2


def test_fastmcp_tools_that_need_a_token_or_a_task_are_not_lost(project):
    project.write(
        """
        from fastmcp import FastMCP
        from fastmcp.server.auth import require_scopes

        server = FastMCP("shop")
        TASKS

        @server.tool(auth=require_scopes("admin"))
        def private() -> list[str]:
            return _fetch()

        @server.tool(task=True)
        async def slow() -> list[str]:
            return _fetch()
    """.replace("TASKS", TASKS)
    )
    assert project.probe("tools", "--fault", "timeout")["verdicts"] == {
        ("private", "timeout"): "skipped",
        ("slow", "timeout"): "surfaced",
    }
