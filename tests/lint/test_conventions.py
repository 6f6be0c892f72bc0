"""The settings through which a project names its own helpers and exceptions."""

import pytest

HEAD = "import requests\nfrom acme import errors\nfrom acme.errors import GoneError as Vanished, complain\n"


def guarded(caught, *handler):
    body = "".join(f"        {line}\n" for line in handler)
    return f"def search(api):\n    try:\n        return api.search()\n    except {caught}:\n{body}"


def checked(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"def search(api):\n    reply = requests.get(api)\n{body}"


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        (
            'raising-helpers = ["acme.errors.complain"]',
            guarded("OSError", "complain()", "return []"),
        ),
        (
            'raising-helpers = ["acme.errors.*"]',
            guarded("OSError as e", "errors.note(e)", "return []"),
        ),
        ('raising-helpers = ["_handle"]', guarded("OSError", "api._handle()", "return []")),
        (
            'raising-helpers = ["complain"]',
            checked("if not reply.ok:", "    complain()", "    return []", "return reply.json()"),
        ),
        (
            'raising-helpers = ["complain"]',
            checked("complain(reply)", "if not reply.ok:", "    return []", "return reply.json()"),
        ),
        ('absence-exceptions = ["acme.errors.GoneError"]', guarded("Vanished", "return []")),
        ('absence-exceptions = ["Gone*"]', guarded("errors.GoneError", "return []")),
        (
            'absence-exceptions = ["GoneError"]',
            "class Old(Vanished): ...\n" + guarded("Old", "return []"),
        ),
        (
            'absence-exceptions = ["GoneError"]',
            guarded("OSError as e", "if isinstance(e, Vanished):", "    return []", "raise"),
        ),
    ],
)
def test_a_setting_clears_the_finding_that_it_explains(folder, setting, code):
    folder.write("a.py", HEAD + code)
    assert len(folder.found()) == 1
    folder.write("pyproject.toml", f"[tool.emptyhanded]\n{setting}\n")
    assert folder.found() == []


@pytest.mark.parametrize(
    "code",
    [
        guarded("OSError", "log(api)", "return []"),
        guarded("OSError", "return []").replace("    try:", "    complain(api)\n    try:"),
        guarded("(Vanished, OSError)", "return []"),
        guarded("OSError as e", "if isinstance(e, Vanished):", "    raise", "return []"),
    ],
)
def test_the_settings_clear_nothing_else(folder, code):
    settings = 'raising-helpers = ["complain"]\nabsence-exceptions = ["GoneError"]'
    folder.write("pyproject.toml", f"[tool.emptyhanded]\n{settings}\n")
    folder.write("a.py", HEAD + code)
    assert [row["code"] for row in folder.rows()] == ["EH101"]


def test_fix_keeps_catching_a_listed_absence(folder):
    folder.write("pyproject.toml", '[tool.emptyhanded]\nabsence-exceptions = ["GoneError"]\n')
    folder.write("a.py", HEAD + guarded("(Vanished, OSError)", "return []"))
    folder.run("fix", "--unsafe-fixes")
    assert folder.read("a.py") == HEAD + guarded("Vanished", "return []")


def test_each_package_of_a_monorepo_has_its_own(folder):
    folder.write("pyproject.toml", '[tool.emptyhanded]\nabsence-exceptions = ["OSError"]\n')
    folder.write("strict/pyproject.toml", "[tool.emptyhanded]\n")
    for name in ("strict/a.py", "other/a.py"):
        folder.write(name)
    assert folder.found() == ["strict/a.py:4 EH101"]
