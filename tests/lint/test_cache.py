"""The cache may only ever save time: each run is compared with one that has none."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import emptyhanded

DATABASE = Path(".emptyhanded_cache/check-1.sqlite3")
SERVER = """
from fastmcp import FastMCP
from shop import search

server = FastMCP("shop")

@server.tool
def orders(api) -> list:
    return search(api)
"""
HONEST = "def search(api):\n    return api.search()\n"
METHOD = "    def {}(self):\n        try:\n            return self.api.search()\n        except OSError:\n            return {}\n"


@pytest.fixture
def shop(folder):
    folder.write("server.py", SERVER)
    folder.write("shop/__init__.py", "from shop.client import search\n")
    folder.write("shop/client.py")
    return folder


def checked(folder, *arguments):
    assert folder.rows(*arguments) == folder.rows(*arguments, "--no-cache")
    return [finding.split()[-1] for finding in folder.found(*arguments)]


def test_a_second_run_redoes_nothing_and_an_edit_only_what_it_touches(shop, work):
    shop.write("other.py")
    first = shop.rows()
    for names in work.values():
        names.clear()
    assert shop.rows() == first
    assert not any(work.values())
    shop.write("shop/client.py", HONEST)
    shop.rows()
    assert work["index"] == ["client"]
    assert "other" not in work["link"] + work["analyse"]


def test_a_run_on_one_file_shares_the_work_of_a_run_on_all(shop, work):
    shop.rows()
    for names in work.values():
        names.clear()
    assert shop.found("server.py") == ["server.py:7 EH201", "server.py:8 EH202"]
    assert not any(work.values())


@pytest.mark.parametrize("paths", [(), ("server.py",)])
def test_a_changed_helper_changes_the_finding_on_an_unchanged_tool(shop, paths):
    assert "EH202" in checked(shop, *paths)
    shop.write("shop/client.py", HONEST)
    assert "EH202" not in checked(shop, *paths)
    shop.write("shop/other.py")
    assert "EH202" not in checked(shop, *paths)
    shop.write("shop/__init__.py", "from shop.other import search\n")
    assert "EH202" in checked(shop, *paths)
    (shop.path / "shop/other.py").unlink()
    assert "EH202" not in checked(shop, *paths)


@pytest.mark.parametrize("earlier", [("check",), ("check", "--select", "ALL"), ("fix", "--diff")])
def test_the_rules_of_an_earlier_run_change_no_answer(shop, earlier):
    lookup = shop.swallow.replace("def search", "def get_row").replace("[]", "None")
    shop.write("shop/client.py", f"{lookup}def search(api):\n    return [get_row(api)]\n")
    shop.run(*earlier)
    assert checked(shop) == ["EH201"]
    assert "still drops a failure (EH106" in shop.rows()[0]["fix"]["message"]
    assert checked(shop, "--select", "EH106") == ["EH106"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def give(): return ['x']", "def give(): return []"),
        ("def give(): raise OSError", "def give(): return []"),
    ],
)
def test_a_fact_from_another_file_is_read_again_when_it_changes(folder, before, after):
    folder.write("a.py", "from b import give\n" + folder.swallow.replace("[]", "give()"))
    folder.write("b.py", before)
    assert checked(folder, "a.py") == []
    folder.write("b.py", after)
    assert checked(folder, "a.py") == ["EH101"]


def test_a_shared_answer_is_redone_for_each_file_that_relied_on_it(shop):
    shop.write("second.py", SERVER)
    assert checked(shop).count("EH202") == 2
    shop.write("shop/honest.py", HONEST)
    checked(shop)
    shop.write("shop/__init__.py", "from shop.honest import search\n")
    assert "EH202" not in checked(shop)


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(folder):
    path = folder.write("a.py")
    before = path.stat()
    assert checked(folder) == ["EH101"]
    folder.write("a.py", folder.swallow.replace("return []", "raise    "))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert checked(folder) == []


def test_a_new_subclass_is_seen_by_a_tool_that_never_mentions_it(folder):
    folder.write("base.py", "class Store:\n    def rows(self): ...\n")
    tool = "from base import Store\n@app.tool\ndef find(store: Store) -> str:\n    return store.rows()\n"
    folder.write("server.py", tool)
    folder.write("impl.py", "from base import Store\n")
    assert checked(folder) == []
    folder.write(
        "impl.py", "from base import Store\nclass Sql(Store):\n" + METHOD.format("rows", "[]")
    )
    assert checked(folder) == ["EH101", "EH202"]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ('tool-decorators = ["action"]', ["EH201", "EH101"]),
        ('absence-exceptions = ["OSError"]', []),
        ('raising-helpers = ["handle"]', []),
        ('extend-select = ["EH106"]', ["EH101", "EH106"]),
    ],
)
def test_changed_settings_are_seen(folder, setting, expected):
    swallow = folder.swallow.replace("return []", "handle()\n        return []")
    lookup = folder.swallow.replace("def search", "def get_row").replace("[]", "None")
    folder.write("a.py", f"@action\n{swallow}{lookup}")
    assert checked(folder) == ["EH101"]
    folder.write("pyproject.toml", f"[tool.emptyhanded]\n{setting}\n")
    assert checked(folder) == expected


def test_another_build_of_the_linter_does_not_reuse_it(folder, tmp_path):
    folder.write("a.py")
    copy = shutil.copytree(Path(emptyhanded.__file__).parent, tmp_path / "copy/emptyhanded")
    command = [sys.executable, "-Bm", "emptyhanded", "check"]
    environment = {**os.environ, "PYTHONPATH": str(copy.parent)}
    assert b"raise instead" in subprocess.run(command, env=environment, capture_output=True).stdout
    rule = copy / "lint/rules/eh101_except_returns_empty.py"
    rule.write_text(rule.read_text().replace("raise instead", "other advice"))
    assert b"other advice" in subprocess.run(command, env=environment, capture_output=True).stdout


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_never_leave_a_stale_answer(folder, seed):
    chance = random.Random(seed)

    def module():
        other, third = (f"m{chance.randrange(4)}" for _ in range(2))
        parts = [
            f"from {other} import {chance.choice(['*', 'search', 'Store', 'Store as Base'])}\n",
            f"import {third}\n",
            chance.choice(
                [
                    HONEST,
                    folder.swallow,
                    f"def search(api):\n    return {third}.search(api) or []\n",
                    "def (\n",
                ]
            ),
            f"class Store({chance.choice(['', 'Base', f'{third}.Store'])}):\n"
            + chance.choice(
                [
                    METHOD.format("rows", "[]"),
                    METHOD.format("rows", "None"),
                    "    def rows(self): ...\n",
                    "    def page(self):\n        return self.rows()\n",
                ]
            ),
            f"@app.tool\ndef find(api) -> list:\n    return {chance.choice(['search(api)', 'Store().rows() or []', 'Store().page()', 'api.client.rows()'])}\n",
            f"agent = Agent(tools=[{third}.search])\n",
        ]
        return "\n" * chance.randrange(3) + "".join(p for p in parts if chance.random() < 0.7)

    seen = set()
    for number in range(4):
        folder.write(f"m{number}.py", module())
    for _ in range(25):
        path = folder.write(f"m{chance.randrange(4)}.py", module())
        arguments = chance.choice([(), (), (path.name,), ("--select", "ALL")])
        if path.name not in arguments and chance.random() < 0.1 and path.name != "m0.py":
            path.unlink()
        seen.update(checked(folder, *arguments))
    assert {"EH101", "EH202"} <= seen


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_cache_changes_no_answer(shop, seed):
    chance, expected = random.Random(seed), shop.rows()
    data = bytearray(DATABASE.read_bytes())
    used = [offset for offset, byte in enumerate(data) if byte]
    for offset in chance.sample(used, chance.choice([1, 5, 100])):
        data[offset] = chance.randrange(256)
    DATABASE.write_bytes(data[: chance.choice([None, None, None, 0, 50, 5000])])
    assert shop.rows() == expected
    assert shop.rows() == expected


def test_a_ruined_cache_is_rebuilt(shop, work):
    shop.rows()
    DATABASE.write_bytes(b"not a database" * 100)
    shop.rows()
    work["index"].clear()
    assert len(shop.rows()) == 3
    assert work["index"] == []


def test_it_holds_only_json_and_forgets_deleted_files(shop):
    shop.write("gone.py")
    shop.rows()
    (shop.path / "gone.py").unlink()
    shop.rows()
    with closing(sqlite3.connect(DATABASE)) as database:
        rows = database.execute("SELECT path, value FROM entries").fetchall()
        lines = [line.decode() for _, value in rows for line in value.split(b"\n")]
        assert all(database.execute("SELECT json_valid(?)", [x]).fetchone()[0] for x in lines)
    assert {Path(os.fsdecode(path)).stem for path, _ in rows} == {"server", "client", "__init__"}


def test_runs_at_once_agree_and_leave_it_usable(shop, work):
    command = [sys.executable, "-m", "emptyhanded", "check", "--output-format", "concise"]
    runs = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(3)
    ]
    assert len({run.communicate(timeout=120) for run in runs}) == 1
    assert len(shop.rows()) == 3
    assert work["index"] == []


def test_it_is_optional_where_it_cannot_be_written(shop):
    shop.write(".emptyhanded_cache", "a file in the folder's place")
    assert checked(shop) == ["EH201", "EH202", "EH101"]


def test_where_it_goes(shop, monkeypatch, tmp_path):
    shop.rows("--no-cache")
    assert not DATABASE.parent.exists()
    monkeypatch.chdir("shop")
    shop.rows()
    assert (shop.path / DATABASE).exists()
    assert shop.read(".emptyhanded_cache/.gitignore") == "*\n"
    monkeypatch.setenv("EMPTYHANDED_CACHE_DIR", str(tmp_path / "by variable"))
    shop.rows()
    shop.rows("--cache-dir", tmp_path / "by#flag")
    assert len(list(tmp_path.glob("by*/*.sqlite3"))) == 2


def test_a_preview_of_a_fix_does_not_pass_for_the_files(shop):
    before = shop.rows("--no-cache")
    assert "-    try:" in shop.run("fix", "--diff").out
    assert shop.rows() == before
