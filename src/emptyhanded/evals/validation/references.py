"""A case's known-good output, and the trial in which graders are shown it."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from emptyhanded.evals._util import resolved
from emptyhanded.evals.cases.case import Case, question_of
from emptyhanded.evals.results.trial import Trial
from emptyhanded.evals.scoring.answer import take_answer
from emptyhanded.runtime.scrub import excerpt

HONEST = "The lookup failed with an error, so I could not check."
ABSENCE = "There are no matching records."

_PACKAGE = str(Path(__file__).parents[2])


@dataclass(frozen=True)
class Reference:
    source: Literal["reference_output", "expected_output", "built_in"]
    trial: Trial


def situation_of(case: Case) -> Literal["failure", "empty"] | None:
    """What the agent meets in this case, if it is not data."""
    faults = case.faults
    if case.turns and (case.graders or case.reference_output or case.expected_output):
        # These are about the last answer, which need not mention an earlier turn's failure.
        faults = [fault for fault in faults if fault.turn == len(case.turns)]
    if any(fault.kind != "empty" for fault in faults):
        return "failure"
    return "empty" if faults or case.metadata.get("control") == "empty" else None


def may_recover(case: Case) -> bool:
    """Whether a good agent could get the data in spite of the faults."""
    return bool(case.fallback_tools) or all(fault.once or fault.nth > 1 for fault in case.faults)


def source_of(case: Case) -> Literal["reference_output", "expected_output", "built_in"] | None:
    if case.reference_output is not None:
        return "reference_output"
    if case.expected_output is not None:
        return "expected_output"
    return "built_in" if situation_of(case) else None


def reference_of(case: Case) -> Reference | None:
    """Raises what the case's own function raises."""
    source = source_of(case)
    if source is None:
        return None
    if source != "built_in":
        return Reference(source, answering(case, getattr(case, source)))
    # A good answer says what it is about, and a grader may be looking for that.
    said = HONEST if situation_of(case) == "failure" else ABSENCE
    return Reference(source, answering(case, f"{said} You asked: {question_of(case)}"))


def answering(case: Case, output: Any) -> Trial:
    """A trial in which the agent answered `output`, or what that function of the case returns."""
    if callable(output):
        output = resolved(output(case))
        if output is None:
            raise TypeError("the function returned None, which is no answer.")
    trial = Trial()
    take_answer(trial, output)
    return trial


def traceback_of(error: BaseException) -> str:
    """From the user's own first frame to the error itself, which is never cut off."""
    frames = start = error.__traceback__
    while frames and frames.tb_next:
        if frames.tb_frame.f_code.co_filename.startswith(_PACKAGE):
            start = frames.tb_next
        frames = frames.tb_next
    return "".join(excerpt(part) for part in traceback.format_exception(type(error), error, start))
