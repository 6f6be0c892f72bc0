"""Make a row of what was observed."""

import re
from typing import Any

from emptyhanded._text import some
from emptyhanded.faults.probe.rows import Row, Verdict
from emptyhanded.faults.probe.session import Observation, ToolInfo, Trial
from emptyhanded.faults.recording.messages import CallRecord
from emptyhanded.faults.verdicts.prose import says_not_found
from emptyhanded.faults.verdicts.replies import Answer
from emptyhanded.intercept.hooks.replies import REPLIES
from emptyhanded.knowledge.phrases import find_absence
from emptyhanded.runtime.render import render, to_plain
from emptyhanded.runtime.scrub import excerpt

# From these, `False` means "that did not work", where from a lookup it means "there is none".
_REPORTS_SUCCESS = re.compile(
    r"(?:^|_)(?:send|post|create|add|update|delete|remove|save|write|upload|set|ping|connect"
    r"|health|healthy|alive|reachable|up|connection|login)(?:_|$)"
)
_TIMES = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+|\d+\.\d+|\d{6,}|\d+ ?ms\b")


def make_row(tool: ToolInfo, trial: Trial, seen: Observation) -> Row:
    row = Row(tool=tool.name, fault=trial.fault, verdict="unverified", reason=seen.lost)
    row.arguments = _scrubbed(trial.arguments)
    answer, record = seen.answer, seen.record
    if answer is None:
        return row
    row.model_text, row.calls = answer.text, record.calls
    if not record.own_hits:
        row.verdict, row.reason = _why_not_fired(answer, record)
        return row
    says_no = answer.text.lower() == "false" and _acts(tool)
    row.verdict, row.reason = ("surfaced", None) if says_no else (answer.verdict, answer.reason)
    if row.verdict == "swallowed":
        mark_swallowed(row, tool, record, row.reason)
    elif record.caught and row.verdict == "surfaced":
        row.caught, row.location, row.other_drops = True, record.caught[0], record.caught[1:]
    elif doubt := _own_doing(row, answer, record):
        row.verdict, row.reason = "unverified", doubt
    elif row.verdict == "masked" and record.blind_spots:
        unseen = ", ".join(record.blind_spots)
        row.reason = f"its data may have come through {unseen}, which has no seam"
    elif row.verdict == "surfaced":
        row.handled_at = record.drops
        if says_not_found(answer.text):
            row.reason = "it reports the failure, but also says that something was not found"
    return row


def mark_swallowed(row: Row, tool: ToolInfo, record: CallRecord, reason: str | None) -> None:
    row.verdict, row.reason, row.handled_at = "swallowed", reason, []
    row.location = record.drops[0] if record.drops else record.handler or tool.definition
    row.other_drops = record.drops[1:]


def may_read_as_empty(row: Row, answer: Answer) -> bool:
    """Whether only a comparison with a true absence can settle the row."""
    hedges = row.verdict == "surfaced" and not answer.failed and find_absence(answer.text)
    return row.verdict == "masked" or bool(hedges and not row.caught)


def reads_the_same(one: Answer, other: Answer) -> bool:
    return one.failed == other.failed and _TIMES.sub("", one.text) == _TIMES.sub("", other.text)


def _acts(tool: ToolInfo) -> bool:
    return tool.side_effects or bool(_REPORTS_SUCCESS.search(tool.name))


def _own_doing(row: Row, answer: Answer, record: CallRecord) -> str | None:
    """Say why the answer may be to something that the probe did, other than the fault."""
    if record.own_error:
        return f"the probe's own hook failed: {record.own_error}"
    if answer.disturbed:
        return answer.disturbed
    outcomes = [site.outcome for site in record.sites]
    later = record.sites[outcomes.index("faulted") :] if "faulted" in outcomes else []
    blocked = [f"{site.channel} {site.target}" for site in later if site.outcome == "blocked"]
    status = REPLIES[row.fault].status if row.fault in REPLIES else None
    names_the_fault = status and (str(status.value) in answer.text or status.phrase in answer.text)
    if blocked and row.verdict == "surfaced" and not names_the_fault:
        return f"it went on after the fault, and its error may be from the blocked {blocked[0]}"
    return None


def _why_not_fired(answer: Answer, record: CallRecord) -> tuple[Verdict, str]:
    calls = some(record.calls, 3)
    if record.own_error:
        return "unverified", f"the probe's own hook failed: {record.own_error}"
    if any(record.fired):
        return "unverified", (
            f"only a thread or task from outside the call did I/O ({calls}), "
            "so the fault may have nothing to do with this tool"
        )
    if record.calls:
        return "not_reached", excerpt(f"the fault fitted none of its I/O: {calls}")
    if answer.disturbed:
        return "unverified", answer.disturbed
    if record.blind_spots:
        unseen = ", ".join(record.blind_spots)
        return "unverified", f"no I/O was seen, but {unseen} is loaded and has no seam"
    if answer.failed or answer.verdict == "surfaced":
        text = excerpt(" ".join(answer.text.split()), 200)
        return "not_reached", f"it failed before any I/O, and may need --arg: {text}"
    return "not_reached", "no I/O on a covered channel"


def _scrubbed(arguments: dict[str, Any]) -> dict[str, Any]:
    def clean(name: str, value: Any) -> Any:
        # With its name, which is how a secret is known.
        labelled = f"{name}={render(value)}"
        scrubbed = excerpt(labelled)
        return to_plain(value) if scrubbed == labelled else scrubbed.removeprefix(f"{name}=")

    return {name: clean(name, value) for name, value in arguments.items()}
