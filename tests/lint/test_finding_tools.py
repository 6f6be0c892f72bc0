"""Tools that a project declares in ways of its own. Each returns a list, so each is an EH201."""

import pytest

SERVER = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('shop')\n"
FUNCTIONS = """
def orders() -> list: ...
def other() -> list: ...
class Shop:
    def stock(self) -> list: ...
    def private(self) -> list: ...
"""


def tools(folder, **files):
    folder.write("functions.py", FUNCTIONS)
    for name, source in files.items():
        folder.write(f"{name}.py", f"from functions import *\n{source}")
    return sorted(row["message"].split("`")[1] for row in folder.rows("--select", "EH201"))


@pytest.mark.parametrize(
    "source",
    [
        "def setup(mcp):\n    mcp.tool(name='x')(orders)",
        "def setup(mcp):\n    mcp.tool(orders, name='x')",
        "def setup(mcp):\n    for each in [orders]:\n        mcp.tool()(each)",
        "def setup(mcp):\n    mcp.tool()(logged(retried(times=3)(orders)))",
        SERVER + "def offer(fn, check):\n    mcp.add_tool(fn)\noffer(orders, other)",
        SERVER + "def offer(check, fn):\n    mcp.add_tool(fn)\noffer(fn=orders, check=other)",
        SERVER + "def offer(*fns):\n    for fn in fns:\n        mcp.tool()(fn)\noffer(orders)",
        SERVER
        + "def setup():\n    tool_decorator = mcp.tool(name='x')\n    tool_decorator(orders)",
        SERVER + "ALL = [orders]\nfor each in ALL:\n    mcp.add_tool(each)",
        SERVER + "ALL = {'a': orders}\nfor k, fn in ALL.items():\n    mcp.add_tool(fn, name=k)",
        SERVER + "TOOL_REGISTRY = {'a': {'function': orders, 'validator': other}}",
        SERVER + "TOOLS = [Spec('a', orders, check=other)]",
        SERVER + "TOOLS = {'a': lambda given: orders(**given)}",
        SERVER + "class ToolSpec: ...\ndef specs():\n    yield ToolSpec(fn=orders, check=other)",
        "import openai\nSCHEMA = {'name': 'orders', 'parameters': {}}",
        "import anthropic\nSCHEMA = {'name': 'orders', 'input_schema': {}}",
        """
def answer(reply):
    known = {'orders': orders}
    for call in reply.tool_calls:
        known[call.function.name](**call.function.arguments)
""",
        """
KNOWN, FORMATS = None, None
KNOWN = {'orders': orders}
FORMATS = {'csv': other}
def answer(block, style):
    if block.type == 'tool_use':
        wanted = block.name
        return FORMATS[style](KNOWN.get(wanted)(**block.input))
""",
    ],
)
def test_a_function_is_registered(folder, source):
    assert tools(folder, app=source) == ["orders"]


@pytest.mark.parametrize(
    "source",
    [
        "TOOLS = {'pen': orders}",  # Nothing here is an agent.
        "class ToolSpec: ...\nToolSpec(fn=orders)",
        SERVER + "HANDLERS = {'csv': orders}",
        SERVER + "tool_hooks = [orders]",
        SERVER + "import atexit\natexit.register(orders)",
        SERVER + "def register(fn):\n    fn()\nregister(orders)",
        SERVER + "FIELD = {'name': 'orders', 'type': 'string'}",
        SERVER + "def run_tool(check):\n    llm.create(tools=schemas())\nrun_tool(orders)",
    ],
)
def test_a_function_is_not_registered(folder, source):
    assert tools(folder, app=source) == []


def test_a_helper_is_followed_through_other_files(folder):
    found = tools(
        folder,
        low="def add_read_tool(server, fn):\n    server.add_tool(fn)",
        high="from low import *\ndef register(server, fns):\n"
        "    for fn in fns:\n        add_read_tool(server, fn)",
        app="from high import register\nregister(make(), [orders, Shop().stock])",
    )
    assert found == ["Shop.stock", "orders"]


def test_a_table_in_one_file_is_dispatched_in_another(folder):
    dispatcher = """
from table import HANDLERS
def setup(server):
    @server.call_tool()
    async def serve(name, arguments):
        return [{"type": "text", "text": HANDLERS[name](**arguments)}]
"""
    assert tools(folder, table="HANDLERS = {'a': orders}", app=dispatcher) == ["orders"]


def test_methods_are_taken_by_name(folder):
    source = (
        "TOOLS = ('stock',)\ndef table(shop: Shop):\n    return [getattr(shop, n) for n in TOOLS]"
    )
    assert tools(folder, app=SERVER + source) == ["Shop.stock"]


@pytest.mark.parametrize(
    ("listing", "test", "found"),
    [
        ("dir(Shop())", "not name.startswith('_')", ["Shop.private", "Shop.stock"]),
        ("inspect.getmembers(functions)", "True", ["orders", "other"]),
        ("dir(Shop())", "name.startswith('tool_')", []),
        ("dir(Shop())", "hasattr(member, 'exposed')", []),
    ],
)
def test_every_public_member_is_registered(folder, listing, test, found):
    loop = f"for name in {listing}:\n    if {test}:\n        mcp.add_tool(member)"
    assert tools(folder, app=f"import functions\n{SERVER}{loop}") == found


WRAPPER = "    @wraps(fn)\n    def wrapper(*args) -> list:\n        return fn(*args)\n"


@pytest.mark.parametrize(
    ("name", "body", "is_tool"),
    [
        ("action", "    return mcp.tool()(fn)", True),
        ("action", f"{WRAPPER}    return mcp.tool()(wrapper)", True),
        ("action", f"    @mcp.tool()\n{WRAPPER}    return wrapper", True),
        ("action", "    TOOLS.append({'func': fn})\n    return fn", True),
        ("action", "    fn.is_tool = True\n    return fn", True),
        ("action", "    setattr(fn, '__tool__', {})\n    return fn", True),
        ("shop_tool", "    REGISTRY[fn.__name__] = fn\n    return fn", True),
        ("plugin", "    REGISTRY[fn.__name__] = fn\n    return fn", False),
        ("requires_tool", f"{WRAPPER}    return wrapper", False),
        ("traced", f"{WRAPPER}        llm.log(tools=args)\n    return wrapper", False),
        ("looped", f"    @looped\n{WRAPPER}    return wrapper", False),
    ],
)
@pytest.mark.parametrize("takes_options", [False, True])
def test_a_projects_own_decorator(folder, name, body, is_tool, takes_options):
    source = f"def {name}(fn):\n{body}"
    if takes_options:
        inner = source.replace(f"def {name}", "def decorate").replace("\n", "\n    ")
        source = f"def {name}(**options):\n    {inner}\n    return decorate"
    use = f"from marks import *\n@{name}{'()' * takes_options}\ndef rows() -> list: ..."
    assert tools(folder, marks=SERVER + source, app=use) == ["rows"] * is_tool


@pytest.mark.parametrize(
    "registration",
    [
        "server.add_request_handler('tools/call', Params, serve)",
        "server.request_handlers[types.CallToolRequest] = serve",
        "server.call_tool()(serve)",
    ],
)
def test_a_low_level_servers_dispatcher(folder, registration):
    folder.write("client.py")
    folder.write(
        "app.py",
        "from client import search\ndef serve(request):\n    return search(api)\n"
        f"def setup(server):\n    {registration}",
    )
    assert folder.found("--select", "EH202") == ["app.py:3 EH202"]


def test_a_change_to_the_dispatcher_is_seen_through_the_cache(folder):
    assert tools(folder, table="HANDLERS = {'a': orders}", app="") == []
    folder.write("app.py", "def call_tool(name):\n    return table.HANDLERS[name]()")
    assert folder.found() == ["functions.py:1 EH201"]


TOOL = SERVER + "@mcp.tool()\ndef count() -> int: ...\n"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (TOOL, "Found 1 tool."),
        (TOOL + "@low.call_tool()\ndef serve(name): ...", "Found 1 tool and 1 tool dispatcher."),
        ("import json", "Found no tools."),
        ("import anthropic", "Found no tools."),
        ("from agents import helper", "Found no tools."),
        (
            "def main():\n    from mcp.server import Server",
            "Found no tools, though the MCP SDK is imported. If a decorator of your own declares "
            "them, name it in `tool-decorators` under [tool.emptyhanded].",
        ),
    ],
)
def test_the_summary_counts_the_tools(folder, source, said):
    folder.write("agents/__init__.py", "")
    folder.write("app.py", source)
    assert folder.run("check") == (0, f"Checked 2 files: no findings.\n{said}\n", "")


def test_a_factory_in_a_table_of_tools_is_no_tool(folder):
    folder.write("app.py", SERVER + "def make() -> list[BaseTool]: ...\nTOOLS = {'a': make}")
    assert "Found no tools" in folder.run("check").out


def test_tools_in_files_that_were_not_named_are_not_missed(folder):
    folder.write("app.py", TOOL)
    folder.write("helper.py", SERVER + "def helper(): ...")
    assert folder.run("check", "helper.py").out.endswith("1 tool, in other files of the project.\n")


def test_a_large_run_shows_first_what_can_reach_a_tool(folder):
    for name in "abcdefghiz":
        folder.write(f"{name}.py")
    folder.write(
        "y.py", SERVER + "import z\n@mcp.tool()\ndef count():\n    return len(z.search(1))"
    )
    lines = folder.run("check", "--output-format", "concise").out.splitlines()
    assert "".join(line[0] for line in lines[:11]) == "yzabcdefghi"
    assert "Shown first: 2 findings that can reach a tool." in lines
    assert "".join(place[0] for place in folder.found()) == "abcdefghiyz"
    *errors, notice = folder.run("check", "--output-format", "github").out.splitlines()
    assert len(errors) == 11 and "file=y.py" in errors[0]
    assert notice.startswith("::notice ") and "only 10 of these 11" in notice
