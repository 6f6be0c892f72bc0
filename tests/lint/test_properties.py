"""Seeded properties of the engine, over the fixtures and random functions."""

import ast
import random
import re
import textwrap
from pathlib import Path
from unittest import mock

import libcst as cst
import pytest

from emptyhanded.lint import engine
from emptyhanded.lint.analysis.fragment import Fragment
from emptyhanded.lint.engine import check_source, index
from emptyhanded.lint.index.serialize import pack, unpack
from emptyhanded.lint.source.cst import walk
from emptyhanded.lint.source.text import Source

ROOT = Path(__file__).parents[2]
FIXTURES = sorted([*ROOT.glob("rules/EH[123]*/*.py"), *ROOT.glob("tests/lint/data/**/*.py")])

SIMPLE = [
    *("rows = api.search()", "rows.extend(api.search())", "rows = []", "rows = None", "pass"),
    *("reply = requests.get(url)", "rows = reply.json().get('rows', [])", "log.error('x')"),
    *("reply.raise_for_status()", "return rows", "return []", "return api.search()", "return None"),
    *(
        "return 'No rows found'",
        "return {'rows': rows}",
        "raise RuntimeError",
        "rows = helper(api)",
    ),
]
TESTS = [
    "not rows",
    "rows is None",
    "reply.status_code != 200",
    "reply.ok",
    "url",
    "not isinstance(rows, list)",
]
CAUGHT = [
    "Exception",
    "OSError as error",
    "KeyError",
    "(ValueError, FileNotFoundError)",
    "ImportError",
]


def random_block(chance, depth, in_loop=False, simple=SIMPLE, tests=TESTS):
    def inner(loop=in_loop):
        return textwrap.indent(random_block(chance, depth - 1, loop, simple, tests), "    ")

    shapes = [
        lambda: f"if {chance.choice(tests)}:\n{inner()}",
        lambda: f"if {chance.choice(tests)}:\n{inner()}else:\n{inner()}",
        lambda: f"try:\n{inner()}except {chance.choice(CAUGHT)}:\n{inner()}",
        lambda: f"try:\n{inner()}except {chance.choice(CAUGHT)}:\n{inner()}else:\n{inner()}",
        lambda: f"try:\n{inner()}finally:\n{inner()}",
        lambda: f"with suppress(OSError):\n{inner()}",
        lambda: f"for url in urls:\n{inner(True)}",
    ]
    lines = simple + ["continue", "break"] * in_loop
    return "".join(
        chance.choice(shapes)() if depth and chance.random() < 0.5 else f"{chance.choice(lines)}\n"
        for _ in range(chance.randint(1, 2))
    )


def random_module(seed):
    chance = random.Random(seed)
    head = "import requests\nfrom contextlib import suppress\n"
    helper = "def helper(api):\n try:\n  return api.fetch()\n except OSError:\n  return None\n"
    bodies = [
        f"rows = []\nreply = requests.get(url)\n{random_block(chance, 3)}return rows\n"
        for _ in range(24)
    ]
    functions = [
        f"def search_{n}(api, url, urls):\n{textwrap.indent(b, '    ')}"
        for n, b in enumerate(bodies)
    ]
    return "\n".join([head, helper, *functions])


VALUES = [
    *(
        "[]",
        "{}",
        "None",
        "''",
        "False",
        "0",
        "rows",
        "page",
        "body",
        "url",
        "list(rows)",
        "NO_ROWS",
    ),
    *(
        "api.search()",
        "helper(api)",
        "wrapped(api)",
        "api.client.get('/x')",
        "nothing()",
        "tidy(rows)",
    ),
    *(
        "{'rows': rows}",
        "{'rows': rows, 'n': 1}",
        "{'a': page}",
        "{'error': 'failed'}",
        "(rows, 0)",
    ),
    *("Page(query=url)", "Page(rows=rows)", "Page()", "json.dumps(rows)", "[r for r in rows]"),
    *(
        "rows or []",
        "body.get('rows', [])",
        "body['rows']",
        "rows[:5]",
        "', '.join(rows)",
        "[*rows]",
    ),
    *("f'No rows for {url}'", "'It failed'", "page.splitlines()", "rows if reply.ok else []"),
    *(
        "Page(rows=rows, size=9)",
        "{'a': page, 'b': None}",
        "api.search(rows)",
        "LIMIT",
        "Text.NOT_FOUND",
    ),
    *("{'success': False, 'rows': []}", "Page(rows=[], note=page)", "tidy([], f'Failed: {url}')"),
    *("subprocess.run(url).stdout", "self.rows", "reply.json()", "len(rows)"),
]
MORE_TESTS = [
    *("'error' in body", "body.get('status') != 'ok'", "not body.success", "page is None", "ok"),
    *("isinstance(body, dict)", "body.returncode", "not self.rows", "rows"),
    *("reply.status_code in (200, 204)", "reply.status_code >= 400", "body['status'] == 'failed'"),
    *("body.status == Stage.paused", "body.ok and rows", "not url or body.get('error')"),
    *(
        "'error' not in body",
        "body.returncode == 0",
        "not body.get('rows')",
        "(page := api.fetch())",
    ),
]
OTHERS = [
    *(
        "pass",
        "raise",
        "log.error('x')",
        "return",
        "rows.append(api.fetch())",
        "rows += api.search()",
    ),
    *("reply = requests.get(url)", "body = api.search()", "ok = reply.status_code == 200"),
    *("rows, page = api.search()", "rows[url] = api.fetch()", "reply.raise_for_status()"),
    *("rows.append(url)", "rows.extend(page)", "sys.exit()", "log.info(f'{reply.status_code}')"),
    *("reply = api.client.get('/x')", "body = reply.json()", "rows = body.get('rows', [])"),
    *("page.tries += 1", "page.add(api.search())", "page.size = 1", "page[url] = rows"),
]
HELPERS = """
import json, requests, subprocess, sys
from contextlib import suppress
NO_ROWS = []
LIMIT = 5
def nothing():
    return []
def helper(api):
    try:
        return api.fetch()
    except OSError:
        pass
def wrapped(api):
    try:
        return api.fetch()
    except OSError as error:
        return {"error": str(error)}
"""


def varied_module(seed):
    """Short functions, so that the filter's verdict on each hangs on a single feature."""
    chance = random.Random(seed)
    functions = [HELPERS]
    for number in range(60):
        give = chance.choice(["return"] * 5 + ["yield", "yield from"])
        names = ("rows", "page", "body", "self.rows")
        sets = [f"{chance.choice(names)} = {value}" for value in chance.sample(VALUES, 6)]
        gives = [f"{give} {value}" for value in chance.sample(VALUES, 4)]
        block = random_block(
            chance,
            chance.randint(0, 2),
            False,
            sets + gives + chance.sample(OTHERS, 6),
            TESTS + MORE_TESTS,
        )
        start = chance.sample([*OTHERS[6:8], "rows = []", *sets[:2]], chance.randint(0, 3))
        if chance.random() < 0.4:
            earlier = [f"{give} page", *chance.sample(OTHERS, 5)]
            start.append(random_block(chance, 2, False, earlier, TESTS + MORE_TESTS))
        if chance.random() < 0.5:
            work = chance.choice([f"{give} api.search()", *OTHERS[4:]])
            block = f"try:\n    {work}\nexcept {chance.choice(CAUGHT)}:\n{textwrap.indent(block, '    ')}"
        if chance.random() < 0.2:
            block = f"for url in urls:\n{textwrap.indent(block, '    ')}"
        last = chance.choice([*gives, f"{give} api.search()", f"{give} rows"])
        body = "\n".join([*start, block + last])
        functions.append(
            f"def get_{number}(self, api, url, urls):\n{textwrap.indent(body, '    ')}"
        )
    return "\n".join(functions) + "\n"


def findings(text, **options):
    found = check_source(Source(text), "module", **options)
    assert "EH001" not in [finding.code for finding in found], found
    return found


def unfiltered(text):
    with mock.patch.object(engine, "is_candidate", lambda *_: True):
        return findings(text, rewrites=False)


def assert_nothing_is_hidden(text):
    assert findings(text, rewrites=False) == unfiltered(text)


def test_the_filter_hides_nothing_in_the_fixtures():
    for path in FIXTURES:
        assert_nothing_is_hidden(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("seed", range(12))
def test_the_filter_hides_nothing_in_random_functions(seed):
    assert_nothing_is_hidden(varied_module(seed))


@pytest.mark.parametrize(
    "body",
    [
        "log.info(f'{reply.status_code}')\nif not reply.json().get('rows'):\n    return []",
        "if reply.status_code != 200:\n    log.warning('x')\nreturn reply.json().get('rows', [])",
        "if ERROR in reply:\n    return []",
        "log.info(f'{reply.status_code}')\nif KEY not in reply.json():\n    return []",
        "log.info(f'{reply.returncode}')\nif reply['stderr']:\n    return []",
        "try:\n    return api.search()\nexcept OSError:\n    return b'[]'",
        "page = Page(hits=[])\nfor _ in range(3):\n    page.tries += 1\n    with suppress(OSError):\n        return api.search()\nreturn page",
        "page = Page(url)\nfor each in url:\n    try:\n        page.add(api.search())\n    except OSError:\n        return page",
        "log.info(f'{reply.returncode}')\nif not reply.stdout:\n    return []",
        "try:\n    pass\nfinally:\n    with suppress(OSError):\n        return api.search()\nreturn []",
        "rows = []\nif url:\n    rows.append(url)\n    sys.exit()\nwith suppress(OSError):\n    rows += api.search()\nreturn rows",
    ],
)
def test_the_filter_passes_failures_that_are_easy_to_overlook(body):
    body = textwrap.indent(f"reply = api.client.get('/x')\n{body}\nreturn reply.rows", "    ")
    text = f"import sys\nERROR = 'error'\nKEY = 'rows'\ndef search(api, url):\n{body}\n"
    assert findings(text)
    assert_nothing_is_hidden(text)


@pytest.mark.parametrize(
    "body",
    [
        "try:\n    return api.search()\nexcept OSError as error:\n    raise Failed from error",
        "try:\n    import rich\nexcept ImportError:\n    return []",
        "reply = requests.get(urls)\nreply.raise_for_status()\nreturn reply.text",
        "log.error('x')\nreturn {'error': api.search()}",
    ],
)
def test_the_filter_passes_over_a_function_where_no_failure_is_let_go(body):
    text = f"import requests\ndef search(api, urls):\n{textwrap.indent(body, '    ')}\n"
    assert not index(Source(text), "module").functions[0].failure_sites
    assert_nothing_is_hidden(text)


@pytest.mark.parametrize("end", ["):\n    'Doc.'\n   ", "):  # Note.\n    # More.\n   ", "):"])
def test_a_long_signature_changes_no_finding(end):
    head = f"async def search(\n    url: str = '):',\n    /,\n    *more: int,\n    reply: Reply = None,\n{end}"
    (found,) = findings(f"{head} return [] if reply.status_code != 200 else reply.json()\n")
    start = (head.count("\n") + 1, len(head.rpartition("\n")[2]) + len(" return "))
    assert (found.code, found.span.start) == ("EH104", start)


def test_a_summary_unpacks_to_what_was_packed():
    for path in FIXTURES:
        packed = pack(index(Source(path.read_text(encoding="utf-8")), "module"))
        assert pack(unpack(packed)) == packed


def test_both_parsers_place_each_statement_alike():
    odd = "class A:\n\tasync def f(s):\n\t\tif 'é': (s); return (\n1)\n\t\telif s: pass;\n"
    texts = [odd, varied_module(1), *(path.read_text(encoding="utf-8") for path in FIXTURES[:20])]
    compared = 0
    for source in map(Source, texts):
        for function in index(source, "module").functions:
            fragment = Fragment(source, function)
            for node in walk(fragment.node.body, into_functions=True):
                if not isinstance(node, cst.IndentedBlock) and (span := fragment._quick_span(node)):
                    assert span == fragment._exact_span(node)
                    compared += 1
    assert compared > 500


@pytest.mark.parametrize("seed", range(4))
def test_layout_comments_and_local_names_change_no_finding(seed):
    text = random_module(seed)
    expected = [(finding.function, finding.code) for finding in findings(text)]
    assert len(expected) > 2
    commented = "\n\n".join(f"{line}  # note" for line in text.split("\n"))
    renamed = re.sub(r"(?<!')\b(rows|reply)\b(?!'| found)", lambda m: f"my_{m[0]}", text)
    for variant in (ast.unparse(ast.parse(text)), commented, renamed):
        assert [(finding.function, finding.code) for finding in findings(variant)] == expected


@pytest.mark.parametrize("seed", range(6))
def test_every_fix_compiles_removes_its_finding_and_happens_once(folder, seed):
    folder.write("a.py", random_module(seed))
    first = folder.run("fix", "--unsafe-fixes", "--select", "EH1").out
    assert "made to raise" in first
    assert "alone:" not in first
    fixed = folder.read("a.py")
    ast.parse(fixed)
    assert {row["fix"]["applicability"] for row in folder.rows("--select", "EH1")} <= {
        "display-only"
    }
    folder.run("fix", "--unsafe-fixes", "--select", "EH1")
    assert folder.read("a.py") == fixed
