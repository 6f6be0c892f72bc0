"""For a terminal."""

from collections.abc import Iterable, Iterator

from emptyhanded._terminal import columns, paint
from emptyhanded._text import counted, printable, some
from emptyhanded.evals.formats import view
from emptyhanded.evals.results.run_result import RunResult

CHAINS_SHOWN = 5
_REASONS_SHOWN = 10
_WIDEST = 300


def one_line(text: str, widest: int = _WIDEST) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= widest else f"{text[: widest - 3]}..."


def as_text(report: RunResult, *, colour: bool = False, most: int | None = CHAINS_SHOWN) -> str:
    lines = []
    failing = view.failing(report)
    for case in failing[:most]:
        chain = view.chain(report, case)
        blame = f"; blame the {chain.blame}" if chain.blame else ""
        heading = printable(f"{chain.id}: {chain.headline}{blame}")
        lines += [f"{paint('FAIL', 'bad', colour)} {heading}", *step_lines(chain.steps), ""]
    if rest := [case.id for case in failing[most:]] if most else []:
        more = f"{counted(len(rest), 'more failing case')} (see --verbose): {some(rest)}"
        lines += [printable(more), ""]
    reasons = list(view.not_measured(report).items())
    for reason, ids in reasons[: most and _REASONS_SHOWN]:
        label = paint("NOT MEASURED", "warning", colour)
        lines += [f"{label} {printable(some(ids))}", f"  {one_line(reason)}", ""]
    if most and (unlisted := [name for _, ids in reasons[_REASONS_SHOWN:] for name in ids]):
        lines += [printable(f"Also not measured (see --verbose): {some(unlisted)}"), ""]
    lines.append(paint(f"Suite {report.suite}: {view.title(report)}", "bold", colour))
    lines += columns(
        (
            (name, "lower is better" if metric.safety else "", view.metric_text(metric))
            for name, metric in view.metrics(report)
        ),
        "  ",
    )
    lines += ["", *columns(view.facts(report), "  "), ""]
    lines += [f"Note: {one_line(note, 600)}" for note in view.notes(report)]
    lines.append(paint(report.status, "good" if report.passed else "bad", colour))
    return "\n".join(lines) + "\n"


def step_lines(steps: Iterable[view.Step]) -> Iterator[str]:
    for label, text in steps:
        if label == "Rerun":
            parts = [printable(text)]
        else:
            parts = [*map(one_line, text.split("\n") if label == "Swallowed at" else [text])]
        yield f"  {label:<13} {parts[0]}"
        yield from (f"  {'':<13}   {part}" for part in parts[1:])
