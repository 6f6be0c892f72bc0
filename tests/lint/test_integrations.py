"""The real flake8, pre-commit and libcst.tool, and a built wheel."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from emptyhanded.lint.catalogue import RULES

ROOT = Path(__file__).parents[2]
NOQA = {
    "# noqa": True,
    "# NOQA:EH101": True,
    "# noqa: E501, EH101 - a cache": True,
    "# noqa: EH1": True,
    "# noqa: EH": True,
    "# noqa EH999": True,
    "# type: ignore # noqa: EH101": True,
    "# noqa: EH102": False,
    "# noqa: eh101": False,
    "#noqa": False,
    "# noqa: E501 # noqa: EH101": False,
}


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def flake8(*arguments, **options):
    run = python("-m", "flake8", "--isolated", *arguments, **options)
    assert run.stderr == ""
    return sorted(line.removeprefix("./") for line in run.stdout.splitlines() if " EH" in line)


def concise(folder, *arguments):
    lines = folder.run("check", "--output-format", "concise", *arguments).out.splitlines()
    return sorted(line.replace(" [*]", "") for line in lines if re.match(r"\S+: EH", line))


def git(*arguments, cwd="."):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("flags", [[], ["--extend-select", "EH"], ["--ignore", "EH101"]])
def test_flake8_reports_what_the_command_does(folder, flags):
    for bad in ROOT.glob("rules/EH[123]*/bad.py"):
        # flake8 itself stops at syntax that this Python lacks.
        folder.write(f"{bad.parent.name[:5]}.py", bad.read_bytes().replace(b"except*", b"except"))
    # Only the command follows a value up to a tool.
    (folder.path / "EH202.py").unlink()
    expected = [line for line in concise(folder, *flags) if " EH202 " not in line]
    assert len(expected) > 30
    assert flake8(*flags) == expected


def test_flake8_reads_the_editors_buffer_and_our_settings(folder):
    folder.write("src/a.py", "")
    (line,) = flake8("--stdin-display-name", "src/a.py", "-", input=folder.swallow)
    assert line.startswith("src/a.py:4:5: EH101 ")
    folder.write("pyproject.toml", '[tool.emptyhanded.per-file-ignores]\n"src/*" = ["EH101"]')
    assert flake8("--stdin-display-name", "src/a.py", "-", input=folder.swallow) == []


def test_the_plugin_never_raises(folder):
    folder.write("deep.py", folder.swallow.replace("search()", "search(" + "'a' " * 600 + ")"))
    folder.write("wrong/pyproject.toml", "[tool.emptyhanded]\nselcet = []")
    folder.write("wrong/a.py")
    folder.write("z.py")
    deep, wrong, fine = flake8("--select", "EH", "-j1", "deep.py", "wrong", "z.py")
    assert "EH001" in deep
    assert re.search("EH001 .* Did you mean `select`", wrong)
    assert "EH101" in fine


def test_noqa_is_read_as_flake8_reads_it(folder):
    for number, comment in enumerate(NOQA):
        folder.write(f"n{number:02}.py", folder.swallow.replace("OSError:", f"OSError:  {comment}"))
    folder.write("on_return.py", folder.swallow.replace("[]", "[]  # noqa: EH101"))
    folder.write(
        "closing_bracket.py", folder.swallow.replace("OSError:", "(\n OSError\n):  # noqa")
    )
    folder.write("continued.py", folder.swallow.replace("OSError:", "\\\n OSError:  # noqa"))
    folder.write("whole_file.py", f"# flake8: noqa: EH101\n{folder.swallow}")
    reported = [f"n{number:02}.py" for number, hides in enumerate(NOQA.values()) if not hides]
    ours = concise(folder)
    assert [line.partition(":")[0] for line in ours] == [
        "closing_bracket.py",
        *reported,
        "on_return.py",
    ]
    assert ours == flake8()


def test_the_libcst_command(folder):
    shutil.copy(ROOT / "rules/EH205-error-as-success/bad.py", "clean.py")
    bad = (ROOT / "rules/EH202-tool-reaches-swallow/bad.py").read_text(encoding="utf-8")
    folder.write("bad.py", re.sub(r"  # expect: .*", "", bad))
    before = folder.read("clean.py")
    command = ["codemod", "-x", "emptyhanded.codemod.FixCommand", "--no-format", "-j1", "."]
    run = python("-m", "libcst.tool", *command)
    assert run.returncode == 0, run.stderr
    assert folder.read("bad.py") == (ROOT / "rules/EH202-tool-reaches-swallow/fixed.py").read_text()
    assert folder.read("clean.py") == before


def copy_of_the_package(destination):
    """try-repo needs a commit, and the checkout may be unpacked from an archive."""
    for name in ("src", "rules"):
        shutil.copytree(
            ROOT / name, destination / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, destination)
    git("init", cwd=destination)
    git("add", ".", cwd=destination)
    git("commit", "-m", "Copy", cwd=destination)
    return destination


def test_the_pre_commit_hooks(folder, tmp_path):
    hooks = copy_of_the_package(tmp_path / "hooks")
    assert (
        python("-m", "pre_commit", "validate-manifest", hooks / ".pre-commit-hooks.yaml").returncode
        == 0
    )
    shutil.copytree(ROOT / "examples/helpdesk", ".", dirs_exist_ok=True)
    folder.write("pyproject.toml", '[tool.emptyhanded]\nexclude = ["generated"]')
    folder.write("generated/a.py")
    git("init")
    git("add", ".")

    environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache")}
    run = python("-m", "pre_commit", "try-repo", hooks, "--all-files", env=environment)
    assert run.returncode == 1
    assert re.findall(r"^(\S+?):\d+:\d+: (EH\d+)", run.stdout, re.M) == [
        ("server.py", "EH201"),
        ("server.py", "EH202"),
        ("tickets.py", "EH101"),
    ], run.stdout
    assert "files were modified by this hook" in run.stdout
    assert folder.found() == []
    assert folder.read("generated/a.py") == folder.swallow


def test_a_wheel_holds_the_pages_and_runs_outside_the_checkout(tmp_path):
    build = python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    assert build.returncode == 0, build.stderr
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert (site / "emptyhanded/py.typed").exists()
    script = "import emptyhanded.cli as c, sys; print(c.__file__); [c.main(['rule', r]) for r in sys.argv[1:]]"
    location, pages = python("-c", script, *RULES, cwd=site).stdout.split("\n", 1)
    assert Path(location).resolve().is_relative_to(site.resolve())
    assert pages == "".join(page.read_text() for page in sorted(ROOT.glob("rules/*/README.md")))
