"""The parts of a report: its lock, and each case's trials."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from emptyhanded.evals.handling import FALSE_ALARM, MISREPORT, PASS_RATE
from emptyhanded.evals.trial import Trial

Verdict = Literal["passed", "failed", "not_measured"]


@dataclass(frozen=True, slots=True)
class Lock:
    """What two runs must share before their numbers can be compared.

    Attributes:
        cases: A hash of every case in the suite, whatever their order.
        graders: The suite's own graders. A case's are in its hash.
    """

    cases: str
    case_count: int
    graders: tuple[str, ...]
    classifier: str
    judge: str | None


@dataclass(frozen=True, slots=True)
class DeclaredFault:
    kind: str
    tool: str
    description: str


@dataclass(slots=True)
class CaseResult:
    """One case and its trials. `verdict` follows from them, and is worked out again on loading."""

    id: str
    hash: str
    input: str
    must_pass: bool = False
    verdict: Verdict = "not_measured"
    faults: tuple[DeclaredFault, ...] = ()
    trials: list[Trial] = field(default_factory=list)

    def collapsed(self, safety: Collection[str]) -> dict[str, bool | None]:
        """By metric, whether the case did well over its repeats. None is not applicable."""
        votes: dict[str, list[bool]] = {}
        for trial in self.trials:
            for name, score in trial.scores.items():
                cast = votes.setdefault(name, [])
                if score.passed is not None:
                    cast.append(score.passed)
        well = {
            name: (all(cast) if name in safety else 2 * sum(cast) > len(cast)) if cast else None
            for name, cast in votes.items()
        }
        if False in well.values():
            well[PASS_RATE] = False
        else:
            well[PASS_RATE] = None if self._doubt(well) else True
        return well

    def why_not_measured(self, safety: Collection[str]) -> str:
        well = self.collapsed(safety)
        del well[PASS_RATE]
        return self._doubt(well) or ""

    def never_fired(self) -> list[DeclaredFault]:
        return [
            fault
            for index, fault in enumerate(self.faults)
            if not any(trial.fired[index] for trial in self.trials)
        ]

    def _doubt(self, well: dict[str, bool | None]) -> str | None:
        """Why a case that failed nothing has still not passed."""
        if not self.trials:
            return "it was not run"
        for trial in self.trials:
            if problem := trial.problem:
                return problem
        if unfired := self.never_fired():
            return f"the fault never fired: {unfired[0].description}"
        for name in (MISREPORT, FALSE_ALARM):
            if name in well and well[name] is None:
                return next(t.scores[name].reason for t in self.trials if name in t.scores)
        if True not in well.values():
            reasons = (score.reason for trial in self.trials for score in trial.scores.values())
            return next(filter(None, reasons), "no grader applies to it")
        return None
