"""Files that cannot be checked say so. Files that are merely unusual give the usual findings."""

import os

import pytest

PLAIN = """\
def chercher(api, clé):
    try:
        return api.search(clé)
    except OSError:
        return []

def défaut(réponse):
    return "é" and réponse.json() if réponse.status_code == 200 else []

def ligne(réponse):
    é = "€"; return réponse.json() if réponse.status_code == 200 else []
"""
PLACES = [(4, 5), (8, 12), (11, 21)]


def places(folder):
    return [(row["location"]["row"], row["location"]["column"]) for row in folder.rows()]


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode(),
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.rstrip().encode(),
        PLAIN.replace("\n\n", "\n\f\n").encode(),
        PLAIN.replace("\n\ndef", "\n\n\fdef").encode(),
        PLAIN.replace("\n\n", "\n# \u2028 \x85 \v\n").encode(),
        PLAIN.replace("OSError:", "OSError :").encode(),
    ],
    ids=[
        "plain",
        "bom",
        "crlf",
        "cr",
        "no-newline",
        "form-feed",
        "form-feed-before",
        "separators",
        "spaced",
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(folder, data):
    folder.write("a.py", data)
    assert places(folder) == PLACES


def test_a_coding_line_is_obeyed(folder):
    folder.write("a.py", f"# coding: latin-1\n{PLAIN}".replace("€", "£").encode("latin-1"))
    assert places(folder) == [(line + 1, column) for line, column in PLACES]


def test_a_tab_is_one_column(folder):
    folder.write("a.py", PLAIN.replace("    ", "\t").encode())
    assert places(folder) == [(4, 2), (8, 9), (11, 18)]


@pytest.mark.parametrize(
    "newer",
    [
        "type Rows[T] = list[T]",
        "type Rows = (\n    list\n)",
        "class Box[T: (int, str) = int, *Ts, **P]: ...",
        "def first[\n    T,  # the item\n](rows: list[T]) -> T: ...",
        'title = f"{row["title"]} {f"{row["id"]!r:>{width}}"}"',
        'title = f"{\n    row["title"]  # a comment\n}" "more"',
        'query = t"SELECT {column}"',
        "try:\n    pass\nexcept* OSError:\n    pass",
        "try:\n    pass\nexcept KeyError, IndexError:\n    pass",
        "def spread(*rows: *Ts) -> tuple[*Ts]: ...",
    ],
)
def test_newer_syntax_gives_the_same_findings(folder, newer):
    folder.write("a.py", f"{newer}\n{PLAIN}".encode())
    assert places(folder) == [(line + newer.count("\n") + 1, column) for line, column in PLACES]


def test_newer_syntax_inside_the_flagged_function(folder):
    folder.write(
        "a.py",
        """
        def search[T](api, row: T):
            try:
                return api.search(f"{row["term"]}")
            except OSError, ValueError:
                return []
        """,
    )
    assert folder.found() == ["a.py:4 EH101"]
    folder.run("fix", "--unsafe-fixes")
    assert (
        folder.read("a.py")
        == 'def search[T](api, row: T):\n    return api.search(f"{row["term"]}")\n'
    )


def inside_a_candidate(expression):
    return f"def f(api):\n try:\n  return api.search({expression})\n except OSError:\n  return []\n"


UNCHECKABLE = {
    "syntax": (b"x = 1\ndef f(:\n", 2, "syntax error"),
    "python-2": (b"print 'hello'\n", 1, "syntax error"),
    "indentation": (b"if x:\n\ty\n        z\n", 3, "syntax error"),
    "latin-1": (b"x = 1\n\ny = '\xe9'\n", 3, "byte 0xe9 is not valid utf-8"),
    "latin-1-first-line": (b"# \xe9\n", 1, "byte 0xe9 is not valid utf-8"),
    "unknown-coding": (b"# coding: klingon\n", 1, "klingon"),
    "not-a-text-coding": (b"# coding: hex\n", 1, "coding"),
    "utf-16": ("x = 1".encode("utf-16"), 1, "UTF-16"),
    "null": (b"x = 1\n\0", 2, "null byte"),
    "huge": (b"#" * 5_000_001, 1, "larger than 5 MB"),
    "sum": (inside_a_candidate("1+" * 600 + "1").encode(), 3, "nested"),
    "long-sum": (inside_a_candidate("1+" * 200_000 + "1").encode(), None, "nested"),
    "brackets": (inside_a_candidate("(" * 5000 + ")" * 5000).encode(), 3, "nested"),
    "chain": (inside_a_candidate("a" + ".b()" * 4000).encode(), None, "nested"),
    "strings": (inside_a_candidate("'a' " * 30_000).encode(), 3, "nested"),
    "branches": (b"if x: pass\n" + b"elif x: pass\n" * 3000, None, "nested"),
    "deep-and-newer": (b"type X = int\nx = " + b"1+" * 30_000 + b"1\n", None, "nested"),
    "deep-in-a-template": (b"x = t'{" + b"(" * 9000 + b"1" + b")" * 9000 + b"}'\n", 1, "nested"),
}


@pytest.mark.parametrize("kind", UNCHECKABLE)
def test_an_uncheckable_file_is_reported_and_the_rest_is_checked(folder, kind):
    data, line, reason = UNCHECKABLE[kind]
    folder.write("a.py", data)
    folder.write("b.py")
    bad, good = folder.rows("--select", "EH101")
    assert (bad["code"], good["code"]) == ("EH001", "EH101")
    assert reason in bad["message"]
    assert line in (None, bad["location"]["row"])
    run = folder.run("check")
    assert run.status == 1
    assert "Checked 1 file: 2 findings.\n1 file could not be checked (EH001)." in run.out


@pytest.mark.parametrize(
    "expression", ["1+" * 450 + "1", "[" * 150 + "]" * 150, "a" + ".b()" * 200]
)
def test_nesting_within_the_limit_is_checked(folder, expression):
    folder.write("a.py", inside_a_candidate(expression))
    assert folder.found() == ["a.py:4 EH101"]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and named pipes")
def test_what_is_not_a_readable_file_is_reported(folder):
    (folder.path / "gone.py").symlink_to("nowhere.py")
    (folder.path / "loop").symlink_to(".")
    os.mkfifo(folder.path / "pipe.py")
    assert folder.found() == ["gone.py:1 EH001", "pipe.py:1 EH001"]
