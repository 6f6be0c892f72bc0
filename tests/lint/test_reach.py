"""Following tools to swallows across modules."""

import pytest

CLIENT = """
class Client:
    def search(self):
        try:
            return self.http.get("/search").json()
        except OSError:
            return []

    def ask(self):
        try:
            return self.http.get("/ask").json()
        except OSError:
            return None

    def honest(self):
        return self.http.get("/search").json()

def search():
    return Client().search()

shared = Client()
"""
HEAD = "import asyncio, contextlib, functools, typing\nfrom langchain_core.tools import tool\n"


def chains(folder, body, *arguments):
    """Return the functions beneath the tool, for each EH202."""
    folder.write(
        "src/shop/__init__.py", "from .client import Client as Exported\nfrom .client import *"
    )
    folder.write("src/shop/client.py", CLIENT)
    folder.write("src/shop/tools/orders.py", HEAD + body)
    rows = folder.rows("--select", "EH202", *arguments)
    return [" ".join(step["function"] for step in row["chain"][1:]) for row in rows]


def calling(expression, setup="from shop.client import Client", parameters=""):
    return f"{setup}\n@tool\nasync def orders({parameters}):\n    return len({expression})\n"


@pytest.mark.parametrize(
    "body",
    [
        calling("Client().search()"),
        calling("cast(Client, thing).search()"),
        calling(
            "api.search()",
            "from shop.client import Client\napi = None\ndef start():\n    global api\n    api = Client()",
        ),
        calling("C().search()", "from ..client import Client as C"),
        calling("shop.client.shared.search()", "import shop.client"),
        calling("client.shared.search()", "from .. import client"),
        calling("Exported().search()", "from shop import Exported"),
        calling("shared.search()", "from shop import *"),
        calling("client.search()", parameters="client: Client"),
        calling("client.search()", parameters="client: 'typing.Optional[Client]'"),
        calling("client.search()", parameters="client: typing.Annotated[Client | None, 1]"),
        calling("[c.search() for c in clients]", parameters="clients: list[Client]"),
        calling("await asyncio.to_thread(Client().search)"),
        calling("await loop.run_in_executor(None, functools.partial(Client().search))"),
        calling("await asyncio.to_thread(lambda: Client().search())"),
        calling(
            "(await make()).search()",
            "from shop.client import Client\nasync def make() -> Client: ...",
        ),
        calling(
            "make().search()", "from shop.client import Client\ndef make():\n    return Client()"
        ),
        calling("Sub().search()", "from shop.client import Client\nclass Sub(Client): ..."),
        calling(
            "deps.client.search()",
            "from shop.client import Client\nclass Deps:\n    client: Client",
            "deps: Deps",
        ),
        calling(
            "ctx.deps.search()",
            "from shop.client import Client\nfrom pydantic_ai import RunContext",
            "ctx: RunContext[Client]",
        ),
        """
from shop.client import Client
@contextlib.contextmanager
def opened() -> typing.Iterator[Client]: ...
@tool
def orders():
    with opened() as client:
        return len(client.search())
""",
        """
from langchain_core.tools import BaseTool
class Orders(BaseTool):
    def __init__(self):
        self.client = None
    def connect(self, client=None):
        from shop.client import Client
        self.client = client or Client()
    def _run(self):
        return len(self.client.search())
""",
    ],
)
def test_a_tool_is_followed_to_the_client(folder, body):
    assert chains(folder, body) == ["Client.search"]


@pytest.mark.parametrize(
    "body",
    [
        calling("client.search()", parameters="client"),
        calling("Client().honest()"),
        calling("Client().search()", "from elsewhere import Client"),
        calling("search()", "from shop.client import search", parameters="search"),
        calling(
            "Sub().search()",
            "from shop.client import Client\nclass Sub(Client):\n    def search(self): return [1]",
        ),
        calling("Client().ask()"),
    ],
)
def test_nothing_is_guessed(folder, body):
    assert chains(folder, body) == []


def test_mixins_and_super_are_resolved_on_the_real_class(folder):
    body = """
from shop.client import Client
class Protocol:
    def search(self): ...
class Counting(Protocol):
    def count(self):
        return len(self.search())
class Logged(Client, Protocol):
    def search(self):
        return super().search()
class Fetcher(Counting, Logged): ...
@tool
def orders(fetcher: Fetcher):
    return fetcher.count()
"""
    assert chains(folder, body) == ["Counting.count Logged.search Client.search"]


@pytest.mark.parametrize(
    ("annotation", "step"),
    [
        ("Self", ""),
        ("typing.Self", ""),
        ("Self | None", ""),
        ('"Self"', ""),
        ("Optional[Self]", ""),
        ("Awaitable[Self]", ""),
        ("list[Self]", "[0]"),
        ("type[Self]", "()"),
    ],
)
def test_a_result_of_type_self_is_of_the_real_class(folder, annotation, step):
    body = f"""
from shop.client import Client
class Query:
    def where(self) -> {annotation}: ...
class Orders(Query, Client): ...
@tool
def orders():
    return len(Orders().where(){step}.search())
"""
    assert chains(folder, body) == ["Client.search"]


def test_an_abstract_method_leads_to_its_implementations(folder):
    body = """
from shop.client import search
class Store:
    def rows(self):
        raise NotImplementedError
class Remote(Store):
    def rows(self):
        return search()
@tool
def orders(store: Store):
    return len(store.rows())
"""
    assert chains(folder, body) == ["Remote.rows search Client.search"]


def test_a_decorator_that_swallows_is_found_on_its_line(folder):
    folder.write(
        "guards.py",
        """
        def quiet(function):
            def wrapper(*args):
                try:
                    return function(*args)
                except Exception:
                    return []
            return wrapper
        """,
    )
    folder.write(
        "app.py", HEAD + "from guards import quiet\n@tool\n@quiet\ndef orders(api):\n    return 1"
    )
    assert folder.found("--select", "EH202") == ["app.py:5 EH202"]


@pytest.mark.parametrize(
    "code",
    [
        "return ask() or []",
        "rows = ask()\n    if rows is None:\n        return 'No orders found.'\n    return rows",
        "rows = ask()\n    return rows if rows else {}",
    ],
)
def test_none_on_failure_counts_once_a_caller_makes_it_empty(folder, code):
    body = f"from shop.client import shared\ndef ask():\n    return shared.ask()\n@tool\ndef orders():\n    {code}"
    assert chains(folder, body) == ["ask Client.ask"]


def test_recursion_and_circular_imports_end(folder):
    folder.write(
        "a.py",
        HEAD + "from b import down, X\nclass Y(X): ...\n@tool\ndef up():\n    return down(Y().z())",
    )
    folder.write(
        "b.py",
        "from a import *\nfrom shop import search\nX = Y\ndef down(n):\n    return down(up()) or search()",
    )
    assert chains(folder, "") == ["down search Client.search"]


@pytest.mark.parametrize(
    "classes",
    [
        "class C0:\n    def __init__(self):\n        self.__call__ = C0()\n",
        "".join(f"class C{number}(C{number + 1}): ...\n" for number in range(7000)),
    ],
    ids=["calls itself", "deep hierarchy"],
)
def test_classes_without_end_do_not_stop_the_search(folder, classes):
    tool = "@tool\ndef up():\n    return C0()().rows() or search()"
    folder.write("a.py", f"{HEAD}from shop import search\n{classes}{tool}")
    assert chains(folder, "") == ["search Client.search"]


def test_the_rest_of_the_project_is_indexed_when_one_file_is_named(folder):
    assert chains(folder, calling("Client().search()"), "src/shop/tools/orders.py") == [
        "Client.search"
    ]
    assert folder.found("src/shop/tools/orders.py") == ["src/shop/tools/orders.py:6 EH202"]


def test_the_chain_is_shown_down_to_the_swallowing_line(folder):
    chains(folder, calling("search()", "from shop import search"))
    out = folder.run("check", "--select", "EH202").out
    assert "search -> Client.search drops it at client.py:5" in out
    assert "= src/shop/client.py:18: search calls on\n" in out
    assert "= src/shop/client.py:5: Client.search drops the failure\n" in out


def test_an_ignored_rule_or_a_suppressed_call_is_not_reported(folder):
    body = calling("Client().search()")
    assert chains(folder, body, "--ignore", "EH101") == []
    assert chains(folder, body.rstrip() + "  # noqa: EH202") == []


def test_two_services_with_the_same_module_names_are_kept_apart(folder):
    for service, client in (("a", folder.swallow), ("b", "def search(api): return api.search()")):
        folder.write(f"{service}/client.py", client)
        folder.write(f"{service}/app.py", HEAD + calling("search(1)", "from client import search"))
    assert folder.found("--select", "EH202") == ["a/app.py:6 EH202"]


@pytest.mark.parametrize("statement", ["from shop.db import search", "import shop.db"])
@pytest.mark.parametrize(
    ("package", "server"),
    [
        ("shop/src/shop", "shop/server.py"),
        ("shop/checkout/src/shop", "shop/checkout/server.py"),
        ("src/shop/src/shop", "src/shop/server.py"),
        ("shop/backend/shop", "shop/agent/server.py"),
        ("libs/shop/src/shop", "libs/agent/server.py"),
        ("libs/shop/shop", "libs/agent/server.py"),
    ],
)
def test_a_checkout_named_after_its_package_does_not_hide_it(folder, package, server, statement):
    call = "search" if "search" in statement else "shop.db.search"
    folder.write(f"{package}/__init__.py", "")
    folder.write(f"{package}/db.py")
    folder.write(server, f"{HEAD}{statement}\n@tool\ndef orders(api) -> list: return {call}(api)")
    assert folder.found("--select", "EH202") == [f"{server}:5 EH202"]
    folder.run("fix")
    assert "emptyhanded.tool" in folder.read(server)
    assert "return []" not in folder.read(f"{package}/db.py")


@pytest.mark.parametrize(
    ("other", "swallow", "is_reached"),
    [("one/shop/plugins/shop", "one/shop", True), ("two/shop", "two/shop", False)],
)
def test_a_folder_without_an_init_is_still_a_package(folder, other, swallow, is_reached):
    folder.write("one/shop/db.py", "def search(api): return api.search()")
    folder.write(f"{other}/__init__.py", "")
    folder.write(f"{swallow}/db.py")
    folder.write("one/a.py", f"{HEAD}from shop.db import search\n@tool\ndef a(): return search(1)")
    assert bool(folder.found("--select", "EH202")) == is_reached


def test_tools_that_only_another_module_reveals(folder):
    folder.write("base.py", "from crewai.tools import BaseTool\nclass Ours(BaseTool): ...")
    folder.write(
        "agent.py", "from agno.agent import Agent\nimport rows\nAgent(tools=[rows.listed])"
    )
    folder.write(
        "rows.py",
        "from base import Ours\ndef listed() -> list: ...\nclass Rows(Ours):\n    def _run(self) -> list: ...",
    )
    assert folder.found("rows.py") == ["rows.py:2 EH201", "rows.py:4 EH201"]


def test_a_result_collapsed_in_another_module(folder):
    folder.write(
        "tools.py", "import emptyhanded as eh\n@eh.tool(never_empty=True)\ndef orders(): ..."
    )
    folder.write("view.py", "from tools import orders\ndef show():\n    return orders() or []")
    assert folder.found("view.py") == ["view.py:3 EH301"]


def test_a_run_on_one_file_says_when_its_tool_calls_into_a_broken_one(folder):
    folder.write(
        "server.py",
        "from shop import search\n@app.tool\ndef total(api) -> int:\n    return search(api)\n",
    )
    folder.write("shop.py", "def search(:")
    folder.write("unrelated.py", "def (")
    assert folder.run("check", "server.py").out.splitlines()[1:] == [
        "Found 1 tool.",
        "A tool calls into shop.py, which could not be checked.",
    ]
