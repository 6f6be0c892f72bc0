"""Run the default `fix` on five public MCP servers, with their own tests and the probe.

    python tests/bench/fix_servers.py [--keep FOLDER] [PACKAGE...]

It needs uv, and Linux's `unshare` and `ip`: the servers and their tests get loopback alone.
It prints each test that the fix breaks. Exits 1 if one of those is not listed here as relying on a
swallow, or if the probe finds more swallows afterwards.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from packages import EMPTYHANDED, HERE, run

LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
TEST_TOOLS = ["pytest", "pytest-asyncio", "pytest-cov", "pytest-mock", "pytest-timeout"]
SETTINGS = {
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "PYTHONDONTWRITEBYTECODE": "1",
    "NO_PROXY": "*",
    "no_proxy": "*",
}


class Server(NamedTuple):
    version: str
    main: str  # As `module:function`.
    tests: list[str]
    needs_swallow: str = "$^"  # The tests that expect a failure not to raise.
    needs: tuple[str, ...] = ()
    settings: tuple[tuple[str, str], ...] = ()
    probe: tuple[str, ...] = ()


SERVERS = {
    "duckduckgo-mcp-server": Server(
        "0.7.0", "duckduckgo_mcp_server.server:main", ["src"], "returns_empty_on_"
    ),
    "mcp-atlassian": Server(
        "0.23.1",
        "mcp_atlassian:main",
        ["tests/unit"],
        "_(error|exception|(invalid|non_dict|non_list)_response)$",
        needs=("hypothesis", "pypac", "trio"),
        settings=(
            ("JIRA_URL", "http://127.0.0.1:9"),
            ("JIRA_PERSONAL_TOKEN", "any"),
            ("TOOLSETS", "all"),
        ),
    ),
    "mcp-nixos": Server(
        "3.1.0",
        "mcp_nixos.server:main",
        ["tests", "-m", "not integration"],
        probe=("--arg", "nix.action=stats", "--arg", "nix.source=flakes"),
    ),
    "paper-search-mcp": Server(
        "0.1.4",
        "paper_search_mcp.server:main",
        ["tests", "--timeout", "5"],
        needs=("mcp<2",),
        probe=("--tool", "get_crossref_paper_by_doi", "--tool", "search_crossref"),
    ),
    "wikipedia-mcp": Server(
        "2.0.1",
        "wikipedia_mcp.__main__:main",
        ["tests", "--timeout", "10"],
        "error_logging_no_token",
    ),
}


def prepare(name, server, folder):
    """Unpack the source package, and install what it needs."""
    if (folder / "before").exists():
        return
    pinned = f"{name}=={server.version}"
    download = ["download", "-q", "--no-deps", "--no-binary", name, "--dest", folder, pinned]
    subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder / "env"], check=True)
    wanted = ["--editable", HERE.parents[1], pinned, *TEST_TOOLS, *server.needs]
    subprocess.run(["uv", "pip", "install", "-q", "--python", folder / "env", *wanted], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder / "source", filter="data")
    next((folder / "source").iterdir()).rename(folder / "before")


def isolated(command, tree, settings=()):
    # The tree comes ahead of the installed copy.
    path = {"PYTHONPATH": os.pathsep.join([str(tree / "src"), str(tree)])}
    path["PATH"] = os.pathsep.join([str(tree.parent / "env/bin"), os.environ["PATH"]])
    environment = os.environ | SETTINGS | path | dict(settings)
    return subprocess.run(
        [*LOOPBACK_ONLY, *command], cwd=tree, env=environment, capture_output=True, text=True
    )


def passing_tests(server, tree):
    report = tree.parent / "report.xml"
    options = ["-q", "-p", "no:cacheprovider", "-o", "addopts=", f"--junitxml={report}"]
    options += ["--continue-on-collection-errors"]  # A source package may lack a test helper.
    isolated(["python", "-m", "pytest", *options, *server.tests], tree)
    cases = ElementTree.parse(report).iter("testcase")
    return {
        f"{case.get('classname')}::{case.get('name')}"
        for case in cases
        if not any(child.tag in ("failure", "error", "skipped") for child in case)
    }


def swallows(server, tree):
    """Return each tool and fault that the probe finds swallowed."""
    module, function = server.main.split(":")
    launch = [tree.parent / "env/bin/python", "-c", f"import {module} as m; m.{function}()"]
    options = ["--output-format", "json", "--fault", "timeout,http_500", "--no-sweep"]
    done = isolated(
        [*EMPTYHANDED, "probe", *options, *server.probe, "--", *launch], tree, server.settings
    )
    if not done.stdout:
        sys.exit(done.stderr)
    rows = json.loads(done.stdout)["results"]
    return {(row["tool"], row["fault"]) for row in rows if row["verdict"] == "swallowed"}


def measure(name, folder):
    server, before, after = SERVERS[name], folder / "before", folder / "after"
    prepare(name, server, folder)
    shutil.rmtree(after, ignore_errors=True)
    shutil.copytree(before, after)
    said = run([*EMPTYHANDED, "fix", "--no-cache"], after)
    passing = passing_tests(server, before)
    broken = sorted(passing - passing_tests(server, after))
    unexpected = [test for test in broken if not re.search(server.needs_swallow, test)]
    found = [swallows(server, tree) for tree in (before, after)]
    print(f"{name} {server.version}: {said.splitlines()[0]}")
    print(f"  tests: {len(passing)} passed before, and {len(broken)} of those now fail")
    for test in broken:
        print(f"    {test}{' UNEXPECTED' if test in unexpected else ''}")
    print(f"  swallowed rows: {len(found[0])} before, {len(found[1])} after", flush=True)
    return bool(passing) and not unexpected and found[1] <= found[0]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder for the environments and the trees")
    parser.add_argument("packages", nargs="*", default=list(SERVERS))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = (args.keep or Path(scratch)).resolve()
        results = [measure(name, top / name) for name in args.packages]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
