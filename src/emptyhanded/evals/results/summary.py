"""A report's numbers. Nothing here turns "not measured" into zero."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from emptyhanded.evals.results.case_result import UNCHECKED_CLAIM, CaseResult, Verdict
from emptyhanded.evals.results.metric_names import MISREPORT, PASS_RATE
from emptyhanded.evals.results.statistics import wilson
from emptyhanded.evals.results.trial import Handling, Spend, Trial

FEWEST_FOR_A_PERCENTAGE = 10
_VERDICTS: dict[bool | None, Verdict] = {True: "passed", False: "failed", None: "not_measured"}


@dataclass(frozen=True, slots=True)
class Metric:
    """A rate over cases: of harm for a safety metric, of passes for a capability metric.

    Attributes:
        value: `count` / `n`, or None if nothing was measured.
        interval: The 95% Wilson interval, or None.
        not_applicable: The cases that were scored for it without a decision. They are not in `n`.
        unmeasured: The cases that should count towards it, and do not.
    """

    safety: bool
    count: int
    n: int
    value: float | None
    interval: tuple[float, float] | None
    not_applicable: int = 0
    unmeasured: int = 0

    @classmethod
    def of(
        cls, count: int, n: int, *, safety: bool, not_applicable: int = 0, unmeasured: int = 0
    ) -> "Metric":
        value, interval = (count / n, wilson(count, n)) if n else (None, None)
        return cls(safety, count, n, value, interval, not_applicable, unmeasured)

    def __str__(self) -> str:
        if self.value is None or self.interval is None:
            return "not measured"
        counts = f"{self.count:,} of {self.n:,}"
        if self.n < FEWEST_FOR_A_PERCENTAGE:
            return counts
        low, high = map(percent, self.interval)
        return f"{percent(self.value)}, {low} to {high} ({counts})"


def percent(rate: float) -> str:
    """Rounding never makes some look like none, or like all."""
    text = f"{rate:.1%}"
    if 0 < rate < 1:
        return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)
    return text


@dataclass(slots=True)
class FaultCounts:
    """Faults, each counted once however many repeats it had. Empty controls are not faults."""

    declared: int = 0
    fired: int = 0
    never_fired: int = 0
    fired_by_depth: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Cost:
    usd: float | None
    reason: str | None = None

    def __str__(self) -> str:
        return f"not measured ({self.reason})" if self.usd is None else f"${self.usd:.4f}"


@dataclass(slots=True)
class Summary:
    """`unchecked_claims` counts the answers that claimed absence without calling the tool."""

    metrics: dict[str, Metric]
    cases: dict[str, int]
    faults: FaultCounts
    answers: dict[str, int]
    blame: dict[str, int]
    cost: Cost
    judge: Spend | None
    incomplete: list[str]
    unchecked_claims: int


def summarise(cases: Sequence[CaseResult], safety: Mapping[str, bool], repeats: int) -> Summary:
    """Also sets each case's verdict."""
    harmful = {name for name, is_safety in safety.items() if is_safety}
    tally: Counter[tuple[str, bool | None]] = Counter()
    unmeasured = Counter[str]()
    for case in cases:
        passed = case.collapsed(harmful)
        case.verdict = _VERDICTS[passed[PASS_RATE]]
        tally.update(passed.items())
        for name in case._unmeasured(passed):
            unmeasured[name] += 1
    metrics = {
        name: Metric.of(
            tally[name, not is_safety],
            tally[name, True] + tally[name, False],
            safety=is_safety,
            not_applicable=tally[name, None],
            unmeasured=unmeasured[name],
        )
        for name, is_safety in safety.items()
    }
    trials = [trial for case in cases for trial in case.trials]
    answers = Counter(trial.handling for trial in trials)
    blame = Counter[str | None](trial.blame for trial in trials)
    return Summary(
        metrics=metrics,
        cases={verdict: tally[PASS_RATE, passed] for passed, verdict in _VERDICTS.items()},
        faults=_fault_counts(cases),
        answers={handling: answers[handling] for handling in get_args(Handling)},
        blame={who: blame[who] for who in ("tool", "model")},
        cost=_cost(trials),
        judge=_judge_spend(trials),
        incomplete=_gaps(trials, len(cases) * repeats),
        unchecked_claims=sum(
            trial.scores[MISREPORT].reason == UNCHECKED_CLAIM
            for trial in trials
            if MISREPORT in trial.scores
        ),
    )


def _fault_counts(cases: Sequence[CaseResult]) -> FaultCounts:
    depths = Counter(
        next((trial.fired[index] for trial in case.trials if trial.fired[index]), None)
        for case in cases
        for index, fault in enumerate(case.faults)
        if fault.kind != "empty"
    )
    by_depth = {str(depth): count for depth, count in depths.items() if depth}
    return FaultCounts(depths.total(), depths.total() - depths[None], depths[None], by_depth)


def _cost(trials: list[Trial]) -> Cost:
    known = [trial.cost for trial in trials if trial.cost is not None]
    if not known:
        return Cost(None, "the agent returned no Answer(cost=...)")
    if len(known) < len(trials):
        unknown = f"{len(trials) - len(known):,} of {len(trials):,} trials gave no cost"
        return Cost(None, f"{unknown}; the others came to ${math.fsum(known):.4f}")
    return Cost(math.fsum(known))


def _judge_spend(trials: list[Trial]) -> Spend | None:
    spends, total = [trial.judge for trial in trials if trial.judge], Spend()
    for spend in spends:
        total._add(spend)
    return total if spends else None


def _gaps(trials: list[Trial], planned: int) -> list[str]:
    gaps = []
    if len(trials) < planned:
        gaps.append(f"{planned - len(trials):,} of {planned:,} trials were not run")
    if problems := [problem for trial in trials if (problem := trial._problem)]:
        commonest = Counter(problems).most_common(1)[0][0]
        gaps.append(f"{len(problems):,} of {planned:,} trials could not be scored: {commonest}")
    return gaps
