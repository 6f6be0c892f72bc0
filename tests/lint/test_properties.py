"""Seeded properties of the engine, over the fixtures and random functions."""

import ast
import random
import re
import textwrap
from pathlib import Path

import pytest

from emptyhanded.lint.engine import check_source
from emptyhanded.lint.source import Source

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


def random_block(chance, depth, in_loop=False):
    def inner(loop=in_loop):
        return textwrap.indent(random_block(chance, depth - 1, loop), "    ")

    shapes = [
        lambda: f"if {chance.choice(TESTS)}:\n{inner()}",
        lambda: f"if {chance.choice(TESTS)}:\n{inner()}else:\n{inner()}",
        lambda: f"try:\n{inner()}except {chance.choice(CAUGHT)}:\n{inner()}",
        lambda: f"try:\n{inner()}except {chance.choice(CAUGHT)}:\n{inner()}else:\n{inner()}",
        lambda: f"try:\n{inner()}finally:\n{inner()}",
        lambda: f"with suppress(OSError):\n{inner()}",
        lambda: f"for url in urls:\n{inner(True)}",
    ]
    simple = SIMPLE + ["continue", "break"] * in_loop
    return "".join(
        chance.choice(shapes)() if depth and chance.random() < 0.5 else f"{chance.choice(simple)}\n"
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


def findings(text, **options):
    found = check_source(Source(text), "module", **options).findings
    assert "EH001" not in [finding.code for finding in found], found
    return found


def test_the_screen_hides_nothing():
    texts = [path.read_text(encoding="utf-8") for path in FIXTURES] + list(
        map(random_module, range(8))
    )
    for text in texts:
        assert findings(text) == findings(text, screen=False)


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
