"""What becomes of a swallowed value decides whether, and where, it is reported."""

import textwrap

import pytest

HEAD = """\
import asyncio, contextlib, functools, json, logging
import httpx
from fastmcp import FastMCP
server = FastMCP("shop")
log = logging.getLogger(__name__)
def raw(word):
    return httpx.get("https://shop.example/" + word).raise_for_status().json()
"""
SWALLOW = """\
def search(word):
    try:
        return raw(word)
    except httpx.HTTPError:
        return {}
"""


def codes(folder, code, *flags):
    folder.write("app.py", HEAD + textwrap.dedent(code))
    return sorted(row["code"] for row in folder.rows("--ignore", "EH201", *flags))


def tool(body, blank="[]"):
    body = textwrap.indent(textwrap.dedent(body), "    ")
    return f"{SWALLOW.format(blank)}@server.tool\nasync def orders(word: str):\n{body}\n"


@pytest.mark.parametrize(
    "body",
    [
        "return search(word)",
        "return len(search(word))",
        'return f"{len(search(word))} orders"',
        "return json.dumps({'orders': [row['id'] for row in search(word)]})",
        "return {'customer': raw('me'), 'orders': search(word)}",
        "return await asyncio.to_thread(search, word)",
        "return await asyncio.wait_for(asyncio.to_thread(lambda: search(word)), 3)",
        "return search(word) if word else raw('all')",
        "text = 'Orders:'\nfor row in search(word):\n    text += row\nreturn text",
        "rows = search(word)\nif not rows:\n    return '没有订单'\nreturn rows",
        "rows = search(word)\nif not rows:\n    raise ValueError('No orders found')\nreturn rows",
        "return {'shop': search}[word](word)",
    ],
)
def test_a_value_that_becomes_the_answer_is_traced_to_the_tool(folder, body):
    assert codes(folder, tool(body)) == ["EH101", "EH202"]


@pytest.mark.parametrize(
    "body", ["search(word)\nreturn 'Done.'", "log.info(search(word))\nreturn raw(word)"]
)
def test_a_value_that_the_answer_does_not_use_is_only_a_swallow(folder, body):
    assert codes(folder, tool(body)) == ["EH101"]


def test_a_write_after_an_empty_result_is_no_fallback(folder):
    body = "if word not in search(word):\n    httpx.post(word)\nreturn 'Saved.'"
    assert "EH101" in codes(folder, tool(body))


HANDLING = [
    "return search(word) or raw('mirror/' + word)",
    "rows = search(word)\nif rows:\n    return rows\nreturn raw('mirror/' + word)",
    "rows = search(word)\nif not rows:\n    rows = raw('mirror/' + word)\nreturn rows",
    "rows = search(word)\nif not rows:\n    raise RuntimeError('The search failed')\nreturn rows",
    "rows = search(word)\nif not rows:\n    return 'The shop is unavailable.'\nreturn rows",
]


@pytest.mark.parametrize("body", HANDLING)
def test_a_swallow_counts_only_while_some_caller_does_not_deal_with_it(folder, body):
    assert codes(folder, tool(body)) == []
    assert codes(folder, tool(body) + "def report(): return search('all')") == ["EH101"]


@pytest.mark.parametrize("body", ["return search(word) or []", "return search(word)"])
def test_a_none_that_empties_an_answer_is_shown_by_default(folder, body):
    assert codes(folder, SWALLOW.format("None")) == []
    assert codes(folder, tool(body, "None")) == ["EH106", "EH202"]
    assert codes(folder, tool(body, "None"), "--ignore", "EH106") == ["EH202"]
    assert codes(folder, tool(body, "None"), "--select", "EH101") == []


FAN_OUT = """\
def search(words):
    rows = {}
    for word in {}:
        try:
            rows += raw(word)
        except httpx.HTTPError:
            log.warning("skipped")
    return rows
"""


def test_a_partial_result_is_shown_by_default_only_if_an_outage_empties_it(folder):
    assert codes(folder, FAN_OUT.format("[]", "words")) == ["EH105"]
    for start, words in [("[]", "raw('index')"), ("raw('first')", "words")]:
        assert codes(folder, FAN_OUT.format(start, words)) == []
        assert codes(folder, FAN_OUT.format(start, words), "--select", "EH1") == ["EH105"]


def test_tasks_that_can_all_fail_empty_the_result(folder):
    code = """
        async def search(shops, word):
            tasks = [asyncio.create_task(shop.search(word)) for shop in shops]
            replies = await asyncio.gather(*tasks, return_exceptions=True)
            return [row for rows in replies if not isinstance(rows, Exception) for row in rows]
    """
    assert codes(folder, code) == ["EH105"]


ATTEMPT = """\
def attempt(call, default):
    try:
        return call()
    except Exception:
        return default
def search(word):
    return attempt(lambda: {}, default={})
"""
DECORATOR = """\
def on_failure(default):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*arguments):
            try:
                return function(*arguments)
            except Exception:
                return default
        return wrapper
    return decorate
@on_failure({1})
def search(word):
    return {0}
"""


@pytest.mark.parametrize("helper", [ATTEMPT, DECORATOR])
def test_a_helper_with_a_default_swallows_if_given_io_and_an_empty_default(folder, helper):
    assert codes(folder, helper.format("raw(word)", "[]")) == ["EH101"]
    assert codes(folder, helper.format("raw(word)", "{'error': 'down'}")) == []
    assert codes(folder, helper.format("word.split()", "[]")) == []


GENERATOR = """\
@contextlib.contextmanager
def quietly():
    try:
        yield
    except Exception:
        {}
"""
CLASS = """\
class quietly:
    def __enter__(self): ...
    def __exit__(self, *error):
        {}
"""


@pytest.mark.parametrize(
    ("manager", "found"),
    [
        (GENERATOR.format("log.exception('failed')"), ["EH102"]),
        (GENERATOR.format("raise"), []),
        (CLASS.format("return True"), ["EH102"]),
        (CLASS.format("return False"), []),
    ],
)
def test_the_projects_own_context_manager_can_swallow(folder, manager, found):
    folder.write("managers.py", HEAD + manager)
    code = """
        from managers import quietly
        def search(word):
            rows = []
            with quietly():
                rows = raw(word)
            return rows
    """
    assert codes(folder, code) == found


@pytest.mark.parametrize(
    ("member", "use"),
    [
        ("@property\n    def rows", "return Shop().rows"),
        ("def __iter__", "return [r for r in Shop()]"),
    ],
)
def test_a_swallow_is_reached_with_no_call_written(folder, member, use):
    code = (
        f"class Shop:\n    {member}(self):\n        try:\n            return raw('all')\n"
        "        except httpx.HTTPError:\n            return []\n"
        f"@server.tool\ndef orders():\n    {use}\n"
    )
    assert codes(folder, code) == ["EH101", "EH202"]


@pytest.mark.parametrize(
    ("good", "bad", "careless", "careful"),
    [
        (
            "{'rows': raw(word)}",
            "{'error': str(error)}",
            "return reply.get('rows', [])",
            "return reply if 'error' in reply else reply['rows']",
        ),
        (
            "Reply(rows=raw(word))",
            "Reply(error=str(error))",
            "return reply.rows or []",
            "return reply.error or reply.rows or []",
        ),
        (
            "raw(word), None",
            "None, error",
            "rows, _ = reply\n    return rows or []",
            "rows, error = reply\n    if error:\n        raise error\n    return rows or []",
        ),
    ],
)
def test_an_error_that_a_helper_returns_must_be_read(folder, good, bad, careless, careful):
    helpers = (
        f"def send(word):\n    try:\n        return {good}\n"
        f"    except httpx.HTTPError as error:\n        return {bad}\n"
        "def get(word):\n    return send(word)\n"
        "def search(word):\n    reply = get(word)\n    "
    )
    assert codes(folder, helpers + careless) == ["EH104"]
    assert codes(folder, helpers + careful) == []


def test_the_exit_code_of_a_piped_program_must_be_read(folder):
    code = """
        async def search(word):
            process = await asyncio.create_subprocess_exec("finder", word, stdout=-1)
            output, _ = await process.communicate()
            {}
            return output.decode().splitlines()
    """
    assert codes(folder, code.format("")) == ["EH104"]
    assert codes(folder, code.format("assert process.returncode == 0")) == []


@pytest.mark.parametrize(
    ("guard", "found"),
    [
        ("self.client is None", ["EH104"]),
        ("not self.api_key", ["EH104"]),
        ("not self.client.is_ready()", ["EH104"]),
        ("not self.client.has_rows()", []),
        ("not word", []),
    ],
)
def test_a_guard_for_a_dependency_that_is_not_ready(folder, guard, found):
    code = f"""
        class Shop:
            def search(self, word):
                if {guard}:
                    return []
                return self.client.query(word)
    """
    assert codes(folder, code) == found


def test_a_parser_swallows_only_if_it_is_given_a_reply(folder):
    code = """
        def rows_in(text):
            try:
                return json.loads(text)
            except json.JSONDecodeError:
                return []
        def search(word):
            return rows_in({})
    """
    assert codes(folder, code.format("word")) == []
    assert codes(folder, code.format("httpx.get(word).raise_for_status().text")) == ["EH101"]


@pytest.mark.parametrize(
    ("helper", "handler", "found"),
    [
        ("*, reraise=True): \n    if reraise: raise error", "report(error); return []", []),
        (
            "*, reraise=True): \n    if reraise: raise error",
            "report(error, reraise=False); return []",
            ["EH101"],
        ),
        ("): \n    if error.args: raise error", "report(error); return None", []),
        ("): \n    if error.args: raise error", "report(error); return []", ["EH101"]),
        ("): \n    log.info(error)", "report(error); return None", ["EH106"]),
    ],
)
def test_a_helper_that_is_handed_the_exception(folder, helper, handler, found):
    code = (
        f"def report(error, {helper}\n@server.tool\ndef orders(word):\n    try:\n"
        f"        return raw(word)\n    except Exception as error:\n        {handler}\n"
    )
    assert codes(folder, code) == found
