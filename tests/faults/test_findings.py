"""The probe beside the linter."""

import pytest


def test_findings_are_confirmed_and_misses_shown(project):
    project.write("""
        def found():
            try:
                return urllib.request.urlopen(URL).readlines()
            except OSError:
                return []

        def silenced():
            try:
                return urllib.request.urlopen(URL).readlines()
            except OSError:  # noqa: EH101
                return []

        def _never_called():
            try:
                return urllib.request.urlopen(URL).readlines()
            except OSError:
                return []

        def hidden():
            answer = eval("list")
            try:
                return urllib.request.urlopen(URL).readlines()
            except OSError as error:
                return answer(error.args[9:])
    """)
    report = project.probe("tools", "--fault", "timeout")
    assert [row["check"] for row in report["results"]] == ["confirmed", "confirmed", "missed"]
    assert [(f["code"], f["suppressed"], f["confirmed_by"]) for f in report["findings"]] == [
        ("EH101", False, ["found"]),
        ("EH101", True, ["silenced"]),
        ("EH101", False, []),
    ]
    text = project.run("probe", "tools", "--fault", "timeout").stdout
    assert "confirmed EH101 at tools.py:8\n" in text
    assert "2 findings confirmed, 1 swallowing line missed, 1 other finding" in text


@pytest.mark.parametrize("helper", ["get_rows", "_call"])
def test_a_finding_that_rests_on_another_file_is_confirmed(project, helper):
    source = """
        def NAME():
            try:
                return json.load(urllib.request.urlopen(URL))
            except OSError:
                return None
    """
    project.write(source.replace("NAME", helper), "api.py")
    project.write(f"""
        import api, emptyhanded

        @emptyhanded.tool(never_empty=True)
        def orders():
            return api.{helper}() or "No orders found."
    """)
    assert "api.py:8:5: EH106" in project.run("check").stdout
    text = project.run("probe", "tools", "--fault", "timeout").stdout
    assert "confirmed EH106 at api.py:8\n" in text


def test_a_linter_that_cannot_run_costs_no_verdict(project):
    project.write("""
        def search():
            try:
                return _fetch()
            except OSError:
                return []
    """)
    (project.folder / "pyproject.toml").write_text("[tool.emptyhanded]\nmisspelt = 1\n")
    (row,) = project.probe("tools", "--fault", "timeout")["results"]
    assert (row["verdict"], row["check"]) == ("swallowed", "unchecked")
