"""What a validation found."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from emptyhanded.evals.results.trial import Spend

SCHEMA_VERSION = 1

Verdict = Literal["OK", "BROKEN_TASK_OR_GRADER", "NO_DISCRIMINATION", "UNVALIDATABLE"]
Status = Literal["PASSED", "FAILED", "NOTHING_VALIDATED"]


@dataclass(frozen=True)
class Finding:
    """One reason for a verdict, with the grader and the output that it concerns, if any."""

    verdict: Verdict
    message: str
    grader: str | None = None
    output: str | None = None
    traceback: str | None = None


@dataclass
class CaseValidation:
    """One case's verdict.

    Attributes:
        reference: Where its known-good output came from.
        informative: The reference passes, some known-bad output was tried, and each one fails.
        graders: Those that decided on the reference.
        skipped: The others, each with the reason.
    """

    id: str
    verdict: Verdict = "OK"
    reference: Literal["reference_output", "expected_output", "built_in"] | None = None
    informative: bool = False
    findings: list[Finding] = field(default_factory=list)
    graders: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)


@dataclass(repr=False)
class Validation:
    """The result of `suite.validate()`.

    Attributes:
        problems: What is wrong with the suite as a whole.
        skipped_judge_graders: The rubrics that were not run.
        judge: What the judge's calls used, if it was asked to take part.
    """

    suite: str
    cases: list[CaseValidation]
    problems: list[str]
    skipped_judge_graders: list[str]
    judge: Spend | None
    contrast: bool
    strict: bool
    min_coverage: float

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(case.verdict for case in self.cases)
        return {verdict: counts[verdict] for verdict in get_args(Verdict)}

    @property
    def validated(self) -> int:
        return sum(case.verdict != "UNVALIDATABLE" for case in self.cases)

    @property
    def informative(self) -> int:
        return sum(case.informative for case in self.cases)

    @property
    def _referenced(self) -> int:
        return sum(case.reference is not None for case in self.cases)

    @property
    def reasons(self) -> list[str]:
        """Why it did not pass. Empty if it did."""
        counts, total = self.counts, len(self.cases)
        reasons = list(self.problems)
        if not self.validated:
            reasons.append("no case could be validated" if total else "the suite has no cases")
            return reasons
        if broken := counts["BROKEN_TASK_OR_GRADER"]:
            reasons.append(f"broken tasks or graders: {broken:,}")
        if self.strict and (warnings := counts["NO_DISCRIMINATION"] + counts["UNVALIDATABLE"]):
            reasons.append(f"warnings, which are failures when strict: {warnings:,}")
        if self._referenced / total < self.min_coverage:
            reasons.append(
                f"{self._referenced:,} of {total:,} cases have a reference, "
                f"which is below the floor of {self.min_coverage:g}"
            )
        return reasons

    @property
    def status(self) -> Status:
        if not self.validated:
            return "NOTHING_VALIDATED"
        return "FAILED" if self.reasons else "PASSED"

    @property
    def passed(self) -> bool:
        return self.status == "PASSED"

    def __str__(self) -> str:
        from emptyhanded.evals.validation.text import validation_text

        return validation_text(self)

    def __repr__(self) -> str:
        return f"<Validation {self.suite}: {self.status}, {self.counts}>"


def as_data(validations: list[Validation]) -> dict[str, Any]:
    """The JSON, which has one shape however many suites there are."""
    statuses = {each.status for each in validations}
    return {
        "schema_version": SCHEMA_VERSION,
        "status": statuses.pop() if len(statuses) == 1 else "FAILED",
        "passed": all(each.passed for each in validations),
        "suites": [
            {
                "suite": each.suite,
                "status": each.status,
                "passed": each.passed,
                "reasons": each.reasons,
                "summary": {
                    "cases": len(each.cases),
                    **{verdict.lower(): count for verdict, count in each.counts.items()},
                    "validated": each.validated,
                    "effective_informative_cases": each.informative if each.contrast else None,
                    "with_reference": each._referenced,
                },
                **asdict(each),
            }
            for each in validations
        ],
    }
