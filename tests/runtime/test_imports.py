import subprocess
import sys

import pytest

import emptyhanded

PYDANTIC = {
    "annotated_types",
    "pydantic",
    "pydantic_core",
    "typing_extensions",
    "typing_inspection",
}
REPORT = """
import sys
before = set(sys.modules)
{}
loaded = {{name.partition(".")[0] for name in set(sys.modules) - before}}
print(*(name for name in loaded - sys.stdlib_module_names if not name.startswith("_sysconfig")))
"""


def packages_loaded_by(code):
    command = [sys.executable, "-c", REPORT.format(code)]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_the_package_alone_loads_nothing():
    assert packages_loaded_by("import emptyhanded") == {"emptyhanded"}


def test_the_runtime_loads_only_pydantic_even_for_a_failure():
    loaded = packages_loaded_by("from emptyhanded import tool; str(tool(lambda: 1 / 0)())")
    assert loaded - PYDANTIC == {"emptyhanded"}
    assert "pydantic" in loaded


def test_every_public_name_resolves_and_no_other():
    assert all(getattr(emptyhanded, name) is not None for name in emptyhanded.__all__)
    assert set(emptyhanded.__all__) <= set(dir(emptyhanded))
    with pytest.raises(AttributeError, match="Tool"):
        _ = emptyhanded.Tool
