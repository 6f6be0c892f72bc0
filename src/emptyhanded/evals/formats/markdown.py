"""For a pull request's comment or a job's summary."""

import re
from collections.abc import Iterable, Sequence

from emptyhanded._text import counted, some
from emptyhanded.evals.formats import view
from emptyhanded.evals.formats.text import one_line, step_lines
from emptyhanded.evals.results.run_result import RunResult

_SHOWN = 20  # A comment on GitHub holds 65,536 characters.


def code(text: str) -> str:
    """Inside a code span nothing is a link, a tag or a mention."""
    text = one_line(text, 600)
    fence = "`" * (_longest_ticks(text) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def table(rows: Iterable[Sequence[str]]) -> list[str]:
    head, *body = (
        "| " + " | ".join(re.sub(r"\\*\|", r"\\|", cell) for cell in row) + " |" for row in rows
    )
    return [head, "|" + "---|" * (head.count(" | ") + 1), *body, ""]


def as_markdown(report: RunResult) -> str:
    lines = [f"## {code(report.suite)}: {report.status}", "", f"{view.title(report)}.", ""]
    rows = [
        (code(name), view.metric_text(metric), "lower" if metric.safety else "higher")
        for name, metric in view.metrics(report)
    ]
    lines += table([("Metric", "Rate, 95% interval", "Better"), *rows])
    for label, text in view.facts(report):
        lines.append(f"- **{label}:** {code(text) if label == 'Judge' else text}")
    lines += [f"- **Note:** {code(note)}" for note in view.notes(report)]
    if failing := view.failing(report):
        lines += ["", "### Failing cases"]
    for case in failing[:_SHOWN]:
        chain = view.chain(report, case)
        blame = f"; blame the {chain.blame}" if chain.blame else ""
        body = "\n".join(line[2:] for line in step_lines(chain.steps))
        fence = "`" * max(3, _longest_ticks(body) + 1)
        heading = f"{code(chain.id)}: {code(chain.headline)}{blame}"
        lines += ["", heading, "", f"{fence}text", body, fence]
    if rest := [case.id for case in failing[_SHOWN:]]:
        lines += ["", f"And {counted(len(rest), 'more case')}: {code(some(rest))}"]
    if reasons := list(view.not_measured(report).items()):
        lines += ["", "### Not measured", ""]
        lines += [f"- {code(some(ids))}: {code(reason)}" for reason, ids in reasons[:_SHOWN]]
        if len(reasons) > _SHOWN:
            lines.append(f"- And others, for {counted(len(reasons) - _SHOWN, 'more reason')}.")
    return "\n".join(lines) + "\n"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
