"""A cached link must not outlast an edit that changes it."""

import random

import pytest

from emptyhanded.lint.project.call_graph import Node
from emptyhanded.lint.project.queries import scope_number
from emptyhanded.lint.project.run import Request, load

SERVER = """\
import client

@client.passed
def plain():
    return 1

@app.tool
def orders(api) -> list:
    return {}
"""
CLIENT = """\
from spare import *

def honest(api):
    return api.search()

def search(api):
    try:
        return api.search()
    except OSError:
        return []

class Base:
    def rows(self):
        return search(self.api)

class Other:
    def rows(self):
        return honest(self.api)
    def store(self):
        return Store()

class Store(Base):
    pass

def connect():
    made = Store()
    return made

def passed(function):
    return function

def unused():
    return Other()

def build():
    Parent = Base
    class Inner(Parent): ...
    return Inner()

awaited = missing
default = Store()
"""
SPARE = "import client\ndef starred(api):\n    return client.search(api)\n"


def edit(folder, old, new):
    assert old in CLIENT
    folder.write("client.py", CLIENT.replace(old, new, 1))


@pytest.fixture
def codes(folder):
    folder.write("client.py", CLIENT)
    folder.write("spare.py", SPARE)

    def codes():
        assert folder.rows() == folder.rows("--no-cache")
        return [finding.split()[-1] for finding in folder.found("server.py")]

    return codes


@pytest.mark.parametrize(
    ("call", "old", "new"),
    [
        ("search(api)", "default =", "search = honest\ndef search(api): ...\ndefault ="),
        ("default.rows()", "default = Store()", "default = Other()"),
        ("Store().rows()", "class Store(Base)", "class Store(Other)"),
        ("Store().rows()", "    pass", "    def rows(self):\n        return 1"),
        ("connect().rows()", "made = Store()", "made = Other()"),
        ("connect().rows()", "return made", "return Other()"),
        ("connect().rows()", "def connect()", "def connect() -> Other"),
        ("connect().rows()", "    made =", "    Store = Other\n    made ="),
        ("build().rows()", "Parent = Base", "Parent = Other"),
        ("starred(api)", "default =", "def starred(api): ...\ndefault ="),
        ("starred(api)", "from spare import *", ""),
        ("search(api)", "def search", "def renamed"),
    ],
)
def test_an_edit_that_cuts_the_way_to_a_swallow_is_seen(folder, codes, call, old, new):
    folder.write("server.py", SERVER.format(f"client.{call}"))
    assert "EH202" in codes()
    edit(folder, old, new)
    assert "EH202" not in codes()


@pytest.mark.parametrize(
    ("call", "old", "new"),
    [
        ("awaited(api)", "default =", "missing = search\ndefault ="),
        ("Other().store.rows()", "    def store", "    @property\n    def store"),
        ("later(api)", "default =", "later = search\ndefault ="),
        ("Other().later()", "class Other:", "class Other:\n    def later(self): return search(1)"),
        (
            "Other().rows",
            "class Other:",
            "class Other:\n    def __init__(self): self.rows = search(1)",
        ),
        ("default()", "    pass", "    def __call__(self): return search(1)"),
        (
            "honest(api) + plain()",
            "    return function",
            "    def inner(): return search(1)\n    return function",
        ),
        ("honest(api)", "    return api.search()", "    return search(api)"),
    ],
)
def test_an_edit_that_opens_a_way_to_a_swallow_is_seen(folder, codes, call, old, new):
    folder.write("server.py", SERVER.format(f"client.{call}"))
    assert "EH202" not in codes()
    edit(folder, old, new)
    assert "EH202" in codes()


def crosses_files(edge):
    return len({node.scope - scope_number(node.scope) for node in (edge.caller, edge.callee)}) > 1


def links(folder, cache):
    """Return every call of the project as it is resolved, whether or not a finding shows it."""
    project = load(Request(sorted(folder.path.rglob("*.py")), cache_folder=cache))
    index, graph = project.index, project.graph
    nodes = [Node(index.address(s)) for file in index.files for s in index.module(file).scopes]
    found = {node: graph.edges(node) for node in graph.closure(nodes)}
    project.remember()
    return found


KINDS = """\
import relay
class A:
    def run(self): return 1
    def __call__(self): return 1
class B:
    def run(self): return 2
"""


@pytest.mark.parametrize(
    ("hub", "old", "new", "relay", "use"),
    [
        ("x = A\ny = x\nz = y", "x = A", "x = B", "", "hub.z().run()"),
        ("x = A\ndef f():\n y = x()\n return y", "x = A", "x = B", "", "hub.f().run()"),
        ("x = A\nfrom hub import x as y", "x = A", "x = B", "", "hub.y().run()"),
        ("def f():\n def g(): return A()\n return g", "A()", "B()", "", "hub.f()().run()"),
        ("def f():\n def g():\n  def h(): ...", "def h(): ...", "pass", "", "@hub.f\ndef u(): ..."),
        ("class C(A):\n #\n def f(me): me.x = me()", "#", "@classmethod", "", "hub.C().x.run()"),
        ("x = A\nclass C:\n def __call__(me): return x()", "x = A", "x = B", "", "hub.C()().run()"),
        ("class C(A):\n def f(me) -> None: 1", "None", "Self", "", "hub.C().f().run()"),
        ("class C:\n def f(me): pass\nclass D(C): f = A.run", "pass", "print()", "", "hub.C().f()"),
        (
            "class C(relay.P): ...\nC().f()",
            "class C(relay.P): ...",
            "",
            "class P:\n def f(me): 1",
            "",
        ),
        ("x = A", "x = A", "x = B", "from hub import x as y", "relay.y().run()"),
        ("x = A", "x = A", "x = B", "def f():\n y = hub.x()\n return y", "relay.f().run()"),
        ("x = A", "x = A", "x = B", "class C(hub.x): ...", "relay.C().run()"),
        ("x = A\nclass C(x): ...", "x = A", "x = B", "", "hub.C().run()"),
        ("x = relay\nfrom hub.x import *", "x = relay", "x = A", "def f(): ...", "hub.f()"),
    ],
)
def test_a_change_is_seen_under_another_name(folder, tmp_path, hub, old, new, relay, use):
    folder.write("hub.py", KINDS + hub)
    folder.write("relay.py", f"import hub\n{relay}")
    folder.write("user.py", f"import hub, relay\n{use}")
    before = links(folder, tmp_path / "cache")
    folder.write("hub.py", KINDS + hub.replace(old, new, 1))
    assert links(folder, tmp_path / "cache") == links(folder, None) != before


def piece(chance):
    """Return one definition. Its names are few, so that they often meet those of others."""
    pick = chance.choice

    def name():
        return pick("fgh")

    def cls():
        return pick(["", "", f"m{chance.randrange(3)}."]) + pick("ABC")

    def value():
        module = f"m{chance.randrange(3)}"
        start = pick([name(), f"{module}.{name()}", f"{cls()}()", "self", "local", "super()"])
        return start + pick(["", "", "()", f".{name()}", f".{name()}()", f"().{name()}()"])

    def function(indent, names):
        lines = [
            *pick([[], [], [], ["@property"], ["@classmethod"], [f"@{name()}"]]),
            f"def {pick(names)}(self{pick(['', '', f', local: {cls()}'])}){pick(['', '', f' -> {cls()}'])}:",
            *pick(
                [[], [], [f"    def {name()}(): {value()}()"], [f"    self.{name()} = {value()}"]]
            ),
            *pick([[], [f"    {pick(['local', name()])} = {value()}"], [f"    {value()}()"]]),
            pick([f"    return {value()}", f"    {value()}()", "    pass"]),
        ]
        return [indent + line for line in lines]

    methods = [*"fgh", "__init__", "__call__", f"new{chance.randrange(99)}"]
    return pick(
        [
            function("", [*"fgh", f"new{chance.randrange(99)}"]),
            [f"class {pick('ABC')}({pick(['', cls()])}):", "    pass", *function("    ", methods)],
            [
                f"class {pick('ABC')}({cls()}):",
                *function("    ", methods),
                *function("    ", methods),
            ],
            [f"{name()} = {value()}"],
            [f"from m{chance.randrange(3)} import {pick([*'fgABC*', 'f as g'])}"],
        ]
    )


def revised(pieces, chance):
    """Return the file's definitions with one added or replaced, or with one line of one changed."""
    place, fresh = chance.randrange(len(pieces)), piece(chance)
    if chance.random() < 0.5:
        return [*pieces[:place], fresh, *pieces[place + chance.randrange(2) :]]
    old = pieces[place]
    line, given = chance.randrange(len(old)), chance.randrange(len(fresh))
    changed = [
        *old[:line],
        *fresh[given : given + chance.choice([1, 1, 2])],
        *old[line + chance.randrange(2) :],
    ]
    try:
        compile("\n".join(changed), "piece", "exec")
    except SyntaxError:
        return revised(pieces, chance)
    return [*pieces[:place], changed, *pieces[place + 1 :]]


@pytest.mark.parametrize("seed", range(8))
def test_small_random_edits_leave_no_stale_link(folder, tmp_path, seed):
    chance = random.Random(seed)
    files = [[piece(chance) for _ in range(6)] for _ in range(3)]
    for name in "fghABC":
        folder.write(f"uses_{name}.py", f"import m0\nm0.{name}().{chance.choice('fgh')}()()")
    crossings = 0
    for _ in range(20):
        for number in chance.sample(range(3), chance.choice([1, 1, 1, 2])):
            files[number] = revised(files[number], chance)
        for number, pieces in enumerate(files):
            lines = ["import m0, m1, m2", *(line for each in pieces for line in each)]
            folder.write(f"m{number}.py", "\n".join(lines))
        fresh = links(folder, None)
        assert links(folder, tmp_path / "cache") == fresh
        crossings += sum(crosses_files(edge) for edges in fresh.values() for edge in edges)
    assert crossings


def test_a_new_subclass_is_seen_though_its_base_took_the_place_of_another(folder):
    stubs = "class Reader:\n    def rows(self): ...\nclass Searcher:\n    def rows(self): ...\n"
    web = "import base, client\nclass Web(base.{}):\n    def rows(self): return client.search(1)\n"
    folder.write("client.py")
    folder.write("base.py", stubs)
    folder.write("web.py", web.format("Searcher"))
    folder.write(
        "server.py", "import base\n@app.tool\ndef orders(r: base.Reader): return r.rows()\n"
    )
    assert "server.py:3 EH202" not in folder.found()
    folder.write("base.py", f"class Error(Exception): ...\n{stubs}")
    folder.write("web.py", web.format("Reader"))
    assert "server.py:3 EH202" in folder.found()


@pytest.mark.parametrize("seed", range(4))
def test_classes_that_move_and_change_bases_leave_no_stale_link(folder, tmp_path, seed):
    chance = random.Random(seed)
    stubs = [f"class {name}:\n    def rows(self): ...\n" for name in "ABB"]
    subclass = "class {}(base.{}):\n    def rows(self): return 1\n"
    bases, names = ["A", "B"], ["X", "Y"]
    folder.write("user.py", "import base\ndef a(x: base.A): x.rows()\ndef b(x: base.B): x.rows()\n")
    for step in range(30):
        if chance.random() < 0.5:
            stubs.insert(chance.randrange(len(stubs)), f"class New{step}: ...\n")
        for order in (stubs, names):
            if chance.random() < 0.5:
                chance.shuffle(order)
        bases[chance.randrange(2)] = chance.choice("AB")
        folder.write("base.py", "".join(stubs))
        folder.write("kinds.py", "import base\n" + "".join(map(subclass.format, names, bases)))
        fresh = links(folder, None)
        assert links(folder, tmp_path / "cache") == fresh
        assert any(fresh.values())


def test_a_file_that_nothing_imports_comes_and_goes_without_relinking_others(folder, codes, work):
    folder.write("server.py", SERVER.format("client.connect().rows()"))
    assert "EH202" in codes()
    folder.write("another/__init__.py", "import client\nclient.honest(1)\n")
    work["link"].clear()
    folder.rows()
    assert set(work["link"]) == {"__init__"}
    (folder.path / "another/__init__.py").unlink()
    work["link"].clear()
    folder.rows()
    assert work["link"] == []
    assert "EH202" in codes()


@pytest.mark.parametrize(
    ("statement", "first", "then"),
    [
        ("import api", [], "api.py"),
        ("import api", ["api.py"], "app/api.py"),  # It is nearer.
        ("import api", ["api.py"], "api/__init__.py"),
        ("import api", ["api.py", "app/api.py"], "app/__init__.py"),  # Now it is `app.api`.
        ("import api", ["one/api/__init__.py"], "two/api/__init__.py"),  # Now it is a tie.
        ("from . import api", [], "app/api.py"),
        ("from . import f as api", [], "app/__init__.py"),
        ("import lib.api as api", ["lib.py"], "lib/api.py"),
        ("from lib import api", ["lib/__init__.py"], "lib/api.py"),
    ],
)
def test_a_file_that_changes_what_an_import_means_is_seen(folder, tmp_path, statement, first, then):
    folder.write("app/user.py", f"{statement}\napi.f()\n")
    for name in first:
        folder.write(name, "def f(): ...\n")

    def calls():
        found = links(folder, tmp_path / "cache")
        assert found == links(folder, None)
        return [edge for edges in found.values() for edge in edges]

    before = calls()
    folder.write(then, "def f(): ...\n")
    assert calls() != before
    (folder.path / then).unlink()
    assert calls() == before


@pytest.mark.parametrize("seed", range(8))
def test_files_that_come_and_go_at_random_leave_no_stale_link(folder, tmp_path, seed):
    chance = random.Random(seed)
    folders = ["", "m0/", "m1/", "m0/m1/", "src/", "src/m2/"]
    names = [f"{each}{stem}.py" for each in folders for stem in ("m0", "m1", "m2", "__init__")]
    imports = ["import m{}", "from . import m{}", "from .. import m{}", "from m0 import m{}"]
    crossings = 0
    for step in range(25):
        for name in chance.sample(names, 1 if step else 8):
            if (folder.path / name).exists() and chance.random() < 0.8:
                (folder.path / name).unlink()
                continue
            lines = [chance.choice(imports).format(number) for number in range(3)]
            lines += [line for _ in range(3) for line in piece(chance)]
            folder.write(name, "\n".join([*lines, "def f(): m0.f(), m1.f(), m2.f(), m0.m1.f()"]))
        fresh = links(folder, None)
        assert links(folder, tmp_path / "cache") == fresh
        crossings += sum(crosses_files(edge) for edges in fresh.values() for edge in edges)
    assert crossings
