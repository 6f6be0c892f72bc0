"""A caller that is missed would make an unsafe fix pass for safe."""

import pytest

from emptyhanded.lint.project.run import Request, load
from emptyhanded.lint.source.discovery import Discovery

METHOD = "class Store:\n    def {}(self):\n        return 1\n"
FUNCTION = "def target():\n    return 1\n"


def callers(folder, name):
    discovery = Discovery()
    project = load(Request(discovery.files(["."]), discovery))
    (file,) = (each for each in project.files if each.path.name == "a.py")
    (target,) = (each for each in project.workspace.module(file).functions if each.name == name)
    return {caller.scope.qualified_name for caller in project.callers(target)}


@pytest.mark.parametrize(
    ("name", "own", "between", "call"),
    [
        ("target", FUNCTION, "from a import target as other", "b.other()"),
        ("target", FUNCTION, "import a\nother = a.target\nagain = other", "b.again()"),
        ("target", FUNCTION, "from a import *\nTABLE = [target]", "b.TABLE[0]()"),
        ("target", FUNCTION, "from a import target\ndef pick():\n    return target", "b.pick()()"),
        ("target", FUNCTION, "import a\ndef pick():\n    return a.target\nchosen = pick()", "b.chosen()"),
        ("target", FUNCTION, "import a\nbound = partial(a.target, 1)", "to_thread(b.bound)"),
        ("target", FUNCTION, "import a\nclass Box:\n    def __init__(s):\n        s.run = a.target", "b.Box().run()"),
        ("target", FUNCTION, "import a\nclass Box:\n    @property\n    def run(s):\n        return a.target", "b.Box().run()"),
        ("target", FUNCTION, "from a import target as tool", "b.tool.invoke()"),
        ("target", f"{METHOD.format('target')}    __call__ = target\n", "import a\nstore = a.Store()", "b.store()"),
        ("__init__", METHOD.format("__init__"), "import a\nclass Sql(a.Store): ...", "b.Sql()"),
        ("__call__", METHOD.format("__call__"), "import a\nclass Sql(a.Store): ...\ndef make() -> Sql: ...", "b.make()()"),
        ("__call__", f"{METHOD.format('__call__')}    def ready(self):\n        return self\n", "from a import Store", "b.Store().ready()()"),
        ("__call__", f"{METHOD.format('__call__')}    @classmethod\n    def new(cls):\n        return cls()\n", "from a import Store", "b.Store.new()()"),
        ("__call__", f"import b\n{METHOD.format('__call__').replace('Store', 'Store(b.Base)')}", "from a import Store\nclass Base:\n    @classmethod\n    def new(cls):\n        return cls()", "b.Store.new()()"),
        ("target", FUNCTION, "import a\nclass Router:\n    def __call__(s):\n        return a.target\nroute = Router()", "b.route()()"),
        ("suché", "def suché():\n    return 1\n", "from a import suché as other", "b.other()"),
    ],
)  # fmt: skip
def test_a_caller_is_found_under_another_name(folder, name, own, between, call):
    folder.write("a.py", own)
    folder.write("b.py", between)
    folder.write("c.py", f"import b\ndef report():\n    {call}\ndef idle():\n    b.print()\n")
    found = callers(folder, name)
    assert "report" in found
    assert "idle" not in found


def test_a_decorated_function_calls_the_wrapper(folder):
    folder.write(
        "a.py", "def quiet(f):\n    def inner():\n        return f()\n    return wraps(f)\n"
    )
    folder.write("b.py", "from a import quiet as hush\n@hush\ndef report(): ...\n")
    assert callers(folder, "inner") == {"report"}
