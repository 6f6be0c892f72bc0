"""Verdicts that need more than the first failed call: later calls, true absences, side effects."""

import json

import pytest

from emptyhanded.faults.probe.arguments import documented, make_arguments, quoted_choices
from emptyhanded.faults.verdicts.replies import Reply, from_mcp, judge_reply
from emptyhanded.faults.verdicts.values import ValueJudge

TOOLS = """
import sqlite3
import emptyhanded

def _rows():
    try:
        return _fetch()
    except OSError:  # dropped
        return []

def german():
    return f"{len(rows)} Rezepte" if (rows := _rows()) else "Leider keine Treffer."

def honest_german():
    try:
        return f"{len(rows)} Rezepte" if (rows := _fetch()) else "Leider keine Treffer."
    except OSError:
        return "Der Dienst ist gestört."

def hedges():
    return f"{len(rows)} found" if (rows := _rows()) else "No results found, or an API error."

def nested():
    try:
        hits = json.load(urllib.request.urlopen(URL)).get("page_set", {}).get("pages_found", [])
    except OSError:  # dropped
        hits = []
    return f"{len(hits)} Seiten" if hits else "Nichts."

def not_found():
    try:
        return _fetch()
    except OSError:  # dropped
        return {"status": "error", "message": "Parcel not found"}

def raises_not_found():
    try:
        return _fetch()
    except OSError:
        raise LookupError("No such parcel") from None  # dropped

@emptyhanded.tool(empty_when=emptyhanded.is_empty)
def wrapped_not_found():
    try:
        return _fetch()
    except OSError:
        pass
    raise ValueError("Room 7 does not exist")  # dropped

def after_a_token():
    urllib.request.urlopen(URL + "token")
    return _rows()

def before_an_audit():
    rows = _rows()
    urllib.request.urlopen(URL + "audit")
    return rows

def in_memory():
    db = sqlite3.connect(":memory:")
    db.execute("SELECT 1")
    return _rows()

def ignores_a_metric():
    rows = [row for row in _fetch() if row == "nothing that a stand-in holds"]
    try:
        urllib.request.urlopen(URL + "metric")
    except OSError:
        pass
    return rows

def then_blocked():
    rows = _rows()
    sqlite3.connect("audit.db").execute("SELECT 1")
    return rows

@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True)
def watched():
    return _rows()
"""


def test_each_verdict_rests_on_what_was_seen(project, server):
    project.write(TOOLS)
    report = project.probe("tools", "--fault", "http_500")
    rows = {row["tool"]: row for row in report["results"]}
    assert {tool: (row["verdict"], row["nth"]) for tool, row in rows.items()} == {
        **dict.fromkeys(["german", "hedges", "nested", "before_an_audit"], ("swallowed", 1)),
        **dict.fromkeys(["not_found", "raises_not_found", "in_memory"], ("swallowed", 1)),
        "wrapped_not_found": ("swallowed", 1),
        "after_a_token": ("swallowed", 2),
        "honest_german": ("masked", 1),
        "ignores_a_metric": ("surfaced", 1),
        "then_blocked": ("unverified", 1),
        "watched": ("surfaced", 1),
    }
    assert [tool for tool, row in rows.items() if row["caught"]] == ["watched"]
    for row in rows.values():
        if row["verdict"] == "swallowed" or row["caught"]:
            assert project.line(row["location"]).endswith("# dropped"), row
    assert server.connections == 0
    assert not (project.folder / "audit.db").exists()


def test_a_test_of_the_status_is_not_blamed_for_a_bad_200(project):
    project.write("""
        def orders():
            reply = urllib.request.urlopen(URL)
            if reply.status >= 400:
                raise OSError(reply.status)
            return json.load(reply).get("results", [])  # dropped
    """)
    (row,) = project.probe("tools", "--fault", "error_body")["results"]
    assert project.line(row["location"]).endswith("# dropped")


def test_a_row_does_not_meet_what_another_tool_broke(project):
    project.write("""
        import sqlite3
        _broken = []

        def _query():
            try:
                return sqlite3.connect("file:a?mode=memory", uri=True).execute("SELECT 1")
            except sqlite3.Error:
                _broken.append(True)
                raise

        def _reconnect():
            if _broken:
                _query()

        def first():
            _reconnect()
            _query()

        def second():
            _reconnect()
            try:
                return _query()
            except sqlite3.Error:
                return []

        def only_breaks():
            _query()
    """)
    for options in (["--tool=first"], ["--tool=only_breaks", "--restart"]):
        report = project.probe("tools", "--fault", "timeout,db_error", *options, "--tool=second")
        verdicts = [row["verdict"] for row in report["results"]]
        assert verdicts == ["surfaced", "surfaced", "swallowed", "swallowed"]


def test_a_tool_reads_its_own_files_and_leaves_the_users_folders_alone(project, monkeypatch):
    home = project.folder.parent / f"{project.folder.name}-home"
    (home / ".cache").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    for name in ("settings.txt", "old.txt", "log.txt"):
        (project.folder / name).write_text("mine")
    project.write("""
        import os, shutil, tempfile
        from pathlib import Path

        def manual():
            assert Path("settings.txt").read_text() == "mine"
            Path("old.txt").rename("moved.txt")
            with open("log.txt", "a") as log:
                log.write("!")
            assert Path("log.txt").read_text() == "mine!"
            assert {"moved.txt", "old.txt"} & set(os.listdir()) == {"moved.txt"}
            shutil.rmtree(tempfile.mkdtemp(dir="."))
            for cached in (Path("cache/manual"), Path.home() / ".cache/manual"):
                if cached.exists():
                    return cached.read_text()
                cached.parent.mkdir(exist_ok=True)
                cached.write_text("cached")
            try:
                return _fetch()
            except Exception:
                return []
    """)
    assert set(project.probe("tools")["verdicts"].values()) == {"swallowed"}
    left = {path.name: path.read_text() for path in project.folder.glob("[!t_]*")}
    assert left == dict.fromkeys(["settings.txt", "old.txt", "log.txt"], "mine")
    assert not list((home / ".cache").iterdir())


@pytest.mark.parametrize(
    ("error", "verdict"),
    [
        ("Error executing tool parcel: Parcel 7 not found", "swallowed"),
        ("MCP error -32603: Failed to get the user: no such user", "swallowed"),
        ("ValueError: Issue PROJ-1 does not exist", "swallowed"),
        ("Parcel 7 not found: the service returned status 500", "surfaced"),
        ("TimeoutError: no results found", "surfaced"),
        ("ValueError: no items found in the response", "surfaced"),
        ("Error: git: command not found", "surfaced"),
        ("Error: no healthy upstream", "surfaced"),
    ],
)
def test_an_error_that_claims_absence_is_a_swallow(error, verdict):
    assert judge_reply(Reply(None, error, failed=True), ValueJudge({})).verdict == verdict


def text(words, **annotations):
    return {"type": "text", "text": words, "annotations": annotations}


@pytest.mark.parametrize(
    ("content", "structured", "verdict"),
    [
        ([text("The search failed.")], None, "surfaced"),
        ([text("No rows found. This could indicate an API error, or a typo.")], None, "swallowed"),
        ([text("The search failed.")], {"results": []}, "swallowed"),
        ([text("[]")], {"error": "The search failed."}, "swallowed"),
        ([text("The search failed.", audience=["user"]), text("[]")], None, "swallowed"),
        ([{"type": "resource", "resource": {"text": "The search failed."}}], None, "surfaced"),
        ([text(json.dumps({"exists": False, "error": "'query'"}))], None, "swallowed"),
        ([text(json.dumps({"exists": False, "error": "timed out"}))], None, "surfaced"),
    ],
)
def test_the_worse_of_what_clients_give_the_model_counts(content, structured, verdict):
    reply = from_mcp({"content": content, "structuredContent": structured})
    assert judge_reply(reply, ValueJudge({})).verdict == verdict


def test_arguments_come_from_unquoted_examples_docstrings_and_quoted_choices():
    described = {"order": "Order number (for example: 2024.777).", "kind": "'local' or 'remote'"}
    described |= {"topic": "Such as the weather", "state": None}
    fields = {name: {"type": "string", "description": text} for name, text in described.items()}
    schema = {"properties": fields, "required": list(fields)}
    schema = documented(schema, "Args:\n    state: A code (e.g. CA, NY)")
    made = {"order": "2024.777", "kind": "example", "topic": "example", "state": "CA"}
    assert make_arguments(schema) == made
    assert quoted_choices(schema) == [{"kind": "local"}]
