"""The whole loop on the bundled example, which is a real MCP server."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[3] / "examples" / "helpdesk"


def test_check_finds_it_probe_is_red_fix_probe_is_green(project, server, monkeypatch):
    shutil.copytree(EXAMPLE, project.folder, dirs_exist_ok=True)
    monkeypatch.setenv("TICKETS_URL", server.url)

    found = json.loads(project.run("check", "--output-format", "json").stdout)
    (swallow,) = (finding for finding in found if finding["code"] == "EH101")

    red = project.probe("server")
    row = red["rows"]["open_tickets", "http_500"]
    assert (red["status"], row["verdict"], row["check"]) == (1, "swallowed", "confirmed")
    assert Path(row["location"]["filename"]).samefile(swallow["filename"])
    assert row["location"]["row"] == swallow["location"]["row"]

    assert project.run("fix").returncode == 0

    green = project.probe("server")
    assert green["verdicts"] == dict.fromkeys(red["verdicts"], "surfaced")
    assert "TOOL FAILED" in green["rows"]["open_tickets", "http_500"]["model_text"]
    assert (green["status"], project.run("check").returncode, server.connections) == (0, 0, 0)


def test_the_probe_page_shows_what_is_printed(project, server, monkeypatch):
    shutil.copytree(EXAMPLE, project.folder, dirs_exist_ok=True)
    monkeypatch.setenv("TICKETS_URL", server.url)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    page = (EXAMPLE.parents[1] / "docs" / "probe.md").read_text(encoding="utf-8")
    command, output = re.search(r"```console\n\$ emptyhanded (.*?)\n(.*?)```", page, re.S).groups()
    assert project.run(*command.split()).stdout == output

    config = {"mcpServers": {"helpdesk": {"command": "python", "args": ["server.py"]}}}
    Path("mcp.json").write_text(json.dumps(config))
    command = re.search(r"```sh\nemptyhanded (.*)", page)[1]
    assert project.run(*command.split()).returncode == 1
    assert json.loads(Path("probe.sarif").read_bytes())["runs"][0]["results"]
