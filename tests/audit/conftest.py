import json
from pathlib import Path

import pytest

from emptyhanded.cli import main

CONFORMANCE = Path(__file__).parent / "conformance"


def pytest_ignore_collect(collection_path, config):
    """`.ci/audit` installs the frameworks that conformance/ needs, and names it."""
    named = (config.invocation_params.dir / arg.partition("::")[0] for arg in config.args)
    if collection_path == CONFORMANCE and not any(
        path.resolve().is_relative_to(CONFORMANCE) for path in named
    ):
        return True
    return None


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    """Audit records, bytes or named files. Gives the JSON report, with the exit status in it."""
    monkeypatch.chdir(tmp_path)

    def run(content, *options, name="log.jsonl"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content).encode()
        if content is not None:
            Path(name).write_bytes(content)
        status = main(["audit", name, "--output-format", "json", *options])
        output, errors = capsys.readouterr()
        report = json.loads(output) if output else {"error": errors}
        handlings = {name: n for name, n in report.get("handlings", {}).items() if n}
        return {**report, "exit": status, "handlings": handlings}

    return run
