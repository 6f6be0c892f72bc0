"""An exclusion holds however the path is spelled, and through links."""

import os

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")


def changed(folder, *arguments):
    folder.run("fix", "--unsafe-fixes", *arguments)
    names = ("app/a.py", "vendor/b.py")
    return [name for name in names if folder.read(name) != folder.swallow]


@pytest.fixture
def project(folder):
    folder.write("app/a.py")
    folder.write("vendor/b.py")
    (folder.path.parent / "al[i]as").symlink_to(folder.path)
    (folder.path.parent / "alias").symlink_to(folder.path)
    return folder


@pytest.mark.parametrize(
    "pattern",
    ["../vendor", "../vendor/", "../v*/b.py", "vendor", "b.py", "{}/vendor", "../../alias/vendor", "./../app/../vendor"],
)  # fmt: skip
@pytest.mark.parametrize("named", ["..", "../../al[i]as"])
def test_a_pattern_outside_the_working_folder(project, monkeypatch, pattern, named):
    monkeypatch.chdir("app")
    assert changed(project, named, "--exclude", pattern.format(project.path)) == ["app/a.py"]


def test_an_anchored_pattern_stays_anchored(project, monkeypatch):
    monkeypatch.chdir("app")
    assert changed(project, "..", "--exclude", "./vendor") == ["app/a.py", "vendor/b.py"]


@pytest.mark.parametrize("arguments", [[], ["--force-exclude", "app/a.py", "app/link.py"]])
def test_a_link_into_an_excluded_folder(project, arguments):
    project.write("pyproject.toml", '[tool.emptyhanded]\nexclude = ["vendor"]')
    (project.path / "app/link.py").symlink_to("../vendor/b.py")
    assert changed(project, *arguments) == ["app/a.py"]


def test_naming_an_excluded_folder_overrides_the_exclusion(project):
    assert changed(project, "../alias/vendor", "--exclude", "vendor") == ["vendor/b.py"]
