import json
import subprocess
from pathlib import Path
from textwrap import indent

import pytest

SWALLOW = "def search(api):\n    try:\n        return api.search()\n    except OSError:\n        return []"
TOOL = "@server.tool\ndef orders(api) -> list:\n    return search(api)"
MAGICS = """\
%pip install -q fastmcp \\
    "it's more"
!echo "(unclosed
files = !ls *.csv
search??
cd ..
matplotlib inline
saved["k"] = %env A
names: list = !ls
run if run else env
pip install requests
mkdir data
rm -rf ./build
cp ./a $HOME
ls *.csv
time = 5
for name in files:
    !cat {name}
text = '''
%not a magic
'''
rest = (7
        % 2
        != 1)
rows = await load()"""


def notebook(*cells, indent=1, as_lines=True, **metadata):
    def cell(code):
        kind = "markdown" if code.startswith("## ") else "code"
        source = code.splitlines(keepends=True) if as_lines else code
        outputs = [{"output_type": "stream", "text": ['é "source": [1.50]'], "source": ["x"]}]
        return {"cell_type": kind, "outputs": outputs, "source": source, "metadata": {}}

    document = {"cells": list(map(cell, cells)), "metadata": metadata, "nbformat": 4}
    return json.dumps(document, indent=indent, ensure_ascii=False).encode() + b"\n"


def codes(folder):
    return ["".join(cell["source"]) for cell in json.loads(folder.read("a.ipynb"))["cells"]]


def test_findings_are_by_cell_and_magics_are_tolerated(folder):
    folder.write(
        "a.ipynb", notebook("## Title", MAGICS, "%%bash\nls | (", f"%%time\n{SWALLOW}", "", TOOL)
    )
    rows = folder.rows()
    assert [(row["cell"], row["location"]["row"], row["code"]) for row in rows] == [
        (4, 5, "EH101"),
        (6, 2, "EH201"),
        (6, 3, "EH202"),
    ]
    assert [step["cell"] for step in rows[2]["chain"]] == [6, 4]
    out = folder.run("check").out
    assert "a.ipynb:cell 4:5:5: EH101" in out
    assert "drops it at a.ipynb:cell 4:5;" in out
    assert "_magic_" not in out


def test_the_example_in_the_docs(folder):
    folder.write("agent.ipynb", notebook("## Title", SWALLOW))
    line = folder.run("check", "--output-format", "concise").out.split("\n")[0]
    assert f"\n{line}\n" in (Path(__file__).parents[2] / "docs/check.md").read_text("utf-8")


def test_a_tool_in_a_notebook_is_traced_into_a_module(folder):
    folder.write("shop.py")
    folder.write("a.ipynb", notebook("from shop import search", TOOL))
    assert folder.found("--select", "EH202") == ["a.ipynb:3 EH202"]


def test_ci_formats_point_at_the_line_of_the_json(folder):
    folder.write("a.ipynb", notebook("## Title", SWALLOW))
    (issue,) = json.loads(folder.run("check", "--output-format", "gitlab").out)
    line = issue["location"]["lines"]["begin"]
    assert "except OSError:" in folder.read("a.ipynb").split("\n")[line - 1]
    assert (
        f"line={line},endLine={line}::a.ipynb:cell 2:4:5"
        in folder.run("check", "--output-format", "github").out
    )


@pytest.mark.parametrize("layout", [{}, {"indent": None}, {"indent": 4}, {"as_lines": False}])
def test_fix_changes_only_the_lines_that_it_must(folder, layout):
    setup = "%pip install fastmcp\nfrom fastmcp import FastMCP\nserver = FastMCP('é')"
    noisy = SWALLOW.replace("return []", "!echo {api} failed\n        return []")
    folder.write("a.ipynb", notebook("## Title", setup, MAGICS, noisy, TOOL, **layout))
    assert folder.run("fix").status == 0
    wrapper = '@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="fastmcp")'
    expected = notebook(
        "## Title",
        setup.replace("from", "import emptyhanded\nfrom"),
        MAGICS,
        noisy.replace("return []", "raise"),
        TOOL.replace("def", f"{wrapper}\ndef"),
        **layout,
    )
    assert folder.read("a.ipynb") == expected.decode()
    assert folder.found() == []


@pytest.mark.parametrize("first", ["import json", "%%time\nx = 1", "%pip install .\nx = 1"])
def test_the_new_import_never_goes_above_a_magic_or_into_a_later_cell(folder, first):
    folder.write("a.ipynb", notebook(first, "%%time\n" + SWALLOW, TOOL))
    folder.run("fix", "--unsafe-fixes")
    one, two, _ = codes(folder)
    assert one.startswith(first.split("\n")[0]) and "import emptyhanded" in one
    assert two.startswith("%%time\ndef search")


@pytest.mark.parametrize("timed", ["x = 1", "import zarr", "import emptyhanded"])
@pytest.mark.parametrize("magic", ["%%timeit -n1", "%%capture\n%%timeit"])
def test_the_new_import_outlives_a_timed_cell(folder, magic, timed):
    cells = [f"{magic}\n{timed}", "%%timeit\ny = 2", f"%%time\n{SWALLOW}", TOOL]
    folder.write("a.ipynb", notebook(*cells))
    folder.run("fix", "--unsafe-fixes")
    *untouched, three, four = codes(folder)
    assert untouched == cells[:2]
    magic, statement, *_ = three.split("\n")
    assert magic == "%%time" and statement.startswith("import emptyhanded")
    assert f"@{statement.split()[-1]}.tool(" in four


def test_windows_line_ends_a_bom_and_a_patch(folder):
    data = b"\xef\xbb\xbf" + notebook(SWALLOW.replace("\n", "\r\n")).replace(b"\n", b"\r\n")
    folder.write("a.ipynb", data)
    patch = folder.run("fix", "--unsafe-fixes", "--diff").out
    subprocess.run(["git", "apply"], input=patch.encode(), check=True, capture_output=True)
    fixed = notebook("def search(api):\r\n    return api.search()").replace(b"\n", b"\r\n")
    assert folder.read("a.ipynb").encode() == b"\xef\xbb\xbf" + fixed


def test_noqa_and_a_baseline_work_in_cells(folder):
    folder.write("a.ipynb", notebook(MAGICS, SWALLOW))
    folder.run("check", "--baseline", "old.json", "--write-baseline")
    folder.write("a.ipynb", notebook("x = 1", MAGICS, SWALLOW))
    assert folder.found("--baseline", "old.json") == []
    assert folder.run("check", "--add-noqa").status == 0
    assert codes(folder) == [
        "x = 1",
        MAGICS,
        SWALLOW.replace("OSError:", "OSError:  # noqa: EH101"),
    ]


def test_cells_that_are_not_python_are_counted_as_not_checked(folder):
    folder.write("a.ipynb", notebook("x <- c(1,", kernelspec={"language": "R"}))
    folder.write(
        "b.IPYNB",
        notebook(f"%%writefile a.py\n{SWALLOW}", SWALLOW, language_info={"name": "pyspark"}),
    )
    assert folder.found() == ["b.IPYNB:4 EH101"]
    assert "Not checked: 2 notebook cells" in folder.run("check").out


@pytest.mark.parametrize(
    ("cell", "safety"),
    [("%time search(1)", "unsafe"), ("%%timeit\nsearch(1)", "unsafe"), ("%time other(1)", "safe")],
)
def test_a_magic_counts_as_a_caller(folder, cell, safety):
    folder.write(
        "a.ipynb", notebook("from fastmcp import FastMCP\nserver = FastMCP()", SWALLOW, TOOL, cell)
    )
    assert folder.rows("--select", "EH101")[0]["fix"]["applicability"] == safety


def prompted(code):
    return "".join(("... " if x[0] == " " else ">>> ") + x for x in code.splitlines(keepends=True))


PASTED = {
    "indented": (lambda code: indent(code, "  "), 4, 7),
    "a tab and blank lines": (lambda code: "\n \n" + indent(code, "\t") + "\n   ", 6, 6),
    "under a magic": (lambda code: "%%time\n" + indent(code, "    "), 5, 9),
    "prompts": (lambda code: prompted(code) + "\n...\n", 4, 9),
    "indented prompts": (lambda code: indent(prompted(code), " "), 4, 10),
}


@pytest.mark.parametrize(("paste", "row", "column"), PASTED.values(), ids=PASTED)
def test_pasted_code_is_read_as_ipython_runs_it_and_keeps_its_margin(folder, paste, row, column):
    setup = "from fastmcp import FastMCP\nserver = FastMCP()"
    folder.write("a.ipynb", notebook(*map(paste, [setup, SWALLOW, TOOL, "!ls\nx = 1"])))
    (found,) = folder.rows("--select", "EH001,EH101")
    assert (found["cell"], found["location"]) == (2, {"row": row, "column": column})
    folder.write("plain.ipynb", notebook(setup, SWALLOW, TOOL, "!ls\nx = 1"))
    assert folder.run("fix").status == 0
    plain = ["".join(cell["source"]) for cell in json.loads(folder.read("plain.ipynb"))["cells"]]
    assert "return []" not in plain[1]
    assert codes(folder) == list(map(paste, plain))


@pytest.mark.parametrize("start", [" !pip install x", " import os", "    # Note.", "#\n  x = 1"])
def test_a_stray_indent_at_the_start_of_a_cell_is_left_as_it_is(folder, start):
    folder.write("a.ipynb", notebook(f"{start}\n{SWALLOW}"))
    assert folder.run("check", "--add-noqa").status == 0
    assert codes(folder) == [f"{start}\n{SWALLOW}".replace("Error:", "Error:  # noqa: EH101")]


def test_a_prompt_in_a_docstring_and_an_ellipsis_are_code(folder):
    stub = 'def stub():\n    """\n    >>> stub()\n    """\n    ...'
    folder.write("a.ipynb", notebook(f"...\n{stub}\n{SWALLOW}"))
    folder.run("check", "--add-noqa")
    assert codes(folder) == [f"...\n{stub}\n{SWALLOW}".replace("Error:", "Error:  # noqa: EH101")]


def test_a_syntax_error_is_put_in_its_cell(folder):
    folder.write("a.ipynb", notebook("x = 1", "y = 2\ndef (:", SWALLOW))
    (row,) = folder.rows()
    assert (row["code"], row["cell"], row["location"]["row"]) == ("EH001", 2, 2)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not valid JSON"),
        (b'<<<<<<< HEAD\n{"cells": []}', "not valid JSON"),
        (b"[]", "not a notebook in format 4"),
        (b'{"worksheets": []}', "not a notebook in format 4"),
        (b'{"cells": [1]}', "cell 1 is not an object"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1 is not text"),
        (b'{"cells": [{"cell_type": "code", "source": "x = \'\\ud800\'"}]}', "half of a surrogate"),
        ('{"cells": []}'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_broken_notebook_is_not_passed_as_clean(folder, data, reason):
    folder.write("a.ipynb", data)
    (row,) = folder.rows()
    assert row["code"] == "EH001" and reason in row["message"]
    assert folder.run("check").status == folder.run("fix").status == 1
