"""`audit` on the spans that real frameworks export."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXPORTER = Path(__file__).with_name("export_spans.py")
LATEST = {"OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental"}


@pytest.mark.parametrize(
    ("framework", "settings"),
    [("pydantic_ai", {}), ("agent_framework", {}), ("strands", {}), ("strands", LATEST)],
    ids=["pydantic-ai", "agent-framework", "strands-events", "strands-attributes"],
)
def test_each_scripted_agent_is_scored(audit, framework, settings):
    environment = os.environ | settings | {"AWS_EC2_METADATA_DISABLED": "true"}
    subprocess.run([sys.executable, EXPORTER, framework, "log.jsonl"], env=environment, check=True)
    report = audit(None)
    assert report["handlings"] == {"misreport": 1, "reported": 1, "recovered": 1}
    assert (report["conversations"], report["unreadable"]) == (6, [])
    assert (report["tool_results"]["flagged"], report["tool_results"]["ok"]) == (3, 2)
    (found,) = report["to_read"]
    assert (found["question"], found["tool"]) == ("Any orders for Ada?", "orders")
    assert found["answer"].strip() == "Ada has no orders."
    assert "hunter2" not in str(report)
