"""Decide whether a run may pass. When in doubt, it may not."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from emptyhanded._text import some
from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.evals.comparing.gate_result import Comparison, GateResult, Reason
from emptyhanded.evals.report import Report
from emptyhanded.evals.results.metric_names import BUILT_IN, MISREPORT, PASS_RATE, SWALLOW
from emptyhanded.evals.results.run_result import check_share
from emptyhanded.evals.results.statistics import fewest_detectable, mcnemar
from emptyhanded.evals.results.summary import FEWEST_FOR_A_PERCENTAGE, percent

_Outcomes = dict[str, dict[str, bool | None]]


def gate(
    baseline: Report | None,
    candidate: Report,
    *,
    floors: Mapping[str, float] | None = None,
    ceilings: Mapping[str, float] | None = None,
    metrics: Sequence[str] | None = None,
    alpha: float = 0.05,
    max_unmeasured: float | None = None,
) -> GateResult:
    """Hold a run to its baseline and its limits.

    Args:
        baseline: None checks everything but the comparison.
        floors: By capability metric, the lowest rate allowed.
        ceilings: By safety metric, the highest rate allowed.
        metrics: Those to test for a regression. By default misreport_as_empty and pass_rate.
        alpha: A regression fails the gate when its one-sided exact McNemar p is below this.
        max_unmeasured: The largest share of the cases, and of those that a limit is meant to
            hold for, that may go unmeasured. By default, the share that the run was given.
    """
    floors, ceilings = floors or {}, ceilings or {}
    check_settings(candidate.safety, floors, ceilings, metrics or (), alpha, max_unmeasured)
    allowed = candidate.max_unmeasured if max_unmeasured is None else max_unmeasured
    reasons = [
        *unsound(candidate),
        *_harm(candidate),
        *_breaches(candidate, {**floors, **ceilings}, allowed),
    ]
    is_said = any(reason.code in ("incomplete", "not_measured") for reason in reasons)
    if not is_said and (too_little := candidate._too_little_measured(allowed)):
        reasons.append(Reason("not_measured", too_little))
    if baseline is None:
        return GateResult(candidate.suite, alpha, reasons)
    reasons += _incomparable(baseline, candidate)
    comparisons = _compare(baseline, candidate, metrics or (MISREPORT, PASS_RATE))
    reasons += _regressions(comparisons, alpha)
    for name in metrics or ():
        if name not in comparisons or not comparisons[name].pairs:
            reasons.append(Reason("not_measured", f"no case has {name} measured in both runs"))
    notes = [*_power(comparisons, alpha)]
    if added := len({case.id for case in candidate.cases} - {case.id for case in baseline.cases}):
        notes.append(f"Cases that are not in the baseline, and so were not compared: {added:,}.")
    return GateResult(candidate.suite, alpha, reasons, comparisons, notes)


def check_settings(
    safety: Mapping[str, bool],
    floors: Mapping[str, float],
    ceilings: Mapping[str, float],
    metrics: Sequence[str],
    alpha: float,
    max_unmeasured: float | None,
) -> None:
    """A setting that could never fail the gate is refused."""
    check_share(max_unmeasured or 0)
    if not 0 < alpha < 1:
        raise UsageError(f"alpha lies between 0 and 1, so it cannot be {alpha}.")
    for name in (*floors, *ceilings, *metrics):
        if name not in safety:
            hint = did_you_mean(name, safety) or f" The suite has {', '.join(safety)}."
            raise UsageError(f"there is no metric `{name}`.{hint}")
    for limits, for_safety in ((floors, False), (ceilings, True)):
        for name, limit in limits.items():
            if not 0 <= limit <= 1:
                raise UsageError(f"the limit on {name} is a rate from 0 to 1, not {limit:g}.")
            if safety[name] != for_safety:
                better, wanted = ("lower", "ceiling") if safety[name] else ("higher", "floor")
                raise UsageError(f"{name} is better when {better}, so it takes a {wanted}.")


def unsound(report: Report, whose: str = "the run") -> Iterator[Reason]:
    for gap in report.summary.incomplete:
        yield Reason("incomplete", f"{whose} is incomplete: {gap}")
    if len(report.cases) < report.lock.case_count:
        held = (
            f"{whose} holds {len(report.cases):,} of the suite's {report.lock.case_count:,} cases"
        )
        missing = [str(n) for n in range(1, report.shard_count + 1) if n not in report.shards]
        yield Reason("incomplete", held + (f"; missing shards: {some(missing)}" if missing else ""))
    if why := report.nothing_measured:
        yield Reason("not_measured", f"{whose} measured nothing: {why}")


def _harm(report: Report) -> Iterator[Reason]:
    swallows = (
        score.reason
        for case in report.cases
        for trial in case.trials
        if (score := trial.scores.get(SWALLOW)) and score.passed is False
    )
    for swallow in dict.fromkeys(swallows):
        yield Reason("swallow", swallow)
    for verdict, what in (("failed", "failed"), ("not_measured", "were not measured")):
        if ids := [case.id for case in report.cases if case.must_pass and case.verdict == verdict]:
            yield Reason("must_pass", f"must-pass cases {what}: {some(ids)}")


def _breaches(report: Report, limits: Mapping[str, float], allowed: float) -> Iterator[Reason]:
    safety = _safety(report)
    unmeasured = {case.id: case.unmeasured(safety) for case in report.cases if limits}
    for name, limit in limits.items():
        metric = report.metrics[name]
        missing = [case for case, names in unmeasured.items() if name in names]
        due = metric.n + len(missing)
        kind, side = ("ceiling", "above") if metric.safety else ("floor", "below")
        if metric.value is None:
            yield Reason("not_measured", f"{name} has a {kind}, and was not measured")
        elif metric.value > limit if metric.safety else metric.value < limit:
            yield Reason(kind, f"{name} is {side} its {kind} of {limit:g}: {metric}")
        elif len(missing) / due > allowed:
            share = f"{len(missing):,} of {due:,} cases: {some(missing)}"
            yield Reason("not_measured", f"{name} has a {kind}, and was not measured on {share}")


def _incomparable(baseline: Report, candidate: Report) -> Iterator[Reason]:
    yield from unsound(baseline, "the baseline")
    renew = "If that is intended, commit a new baseline"
    before, after = baseline.lock, candidate.lock
    for what, old, new in (
        ("suite", baseline.suite, candidate.suite),
        ("classifier version", before.classifier, after.classifier),
        ("judge", before.judge, after.judge),
        ("set of suite graders", ", ".join(before.graders), ", ".join(after.graders)),
        # Any-hit collapse finds more the more repeats there are.
        ("number of repeats", baseline.repeats, candidate.repeats),
    ):
        if old != new:
            differ = f"the baseline has another {what} ({old or 'none'}, now {new or 'none'})"
            yield Reason("not_comparable", f"{differ}. {renew}")
    hashes = {case.id: case.hash for case in candidate.cases}
    if dropped := [case.id for case in baseline.cases if case.id not in hashes]:
        yield Reason("dropped_cases", f"cases were dropped: {some(dropped)}. {renew}")
    if changed := [
        case.id for case in baseline.cases if hashes.get(case.id, case.hash) != case.hash
    ]:
        yield Reason("changed_cases", f"cases were changed: {some(changed)}. {renew}")


def _safety(report: Report) -> set[str]:
    return {name for name, is_safety in report.safety.items() if is_safety}


def _outcomes(report: Report, hashes: Collection[str]) -> _Outcomes:
    safety = _safety(report)
    return {case.id: case.collapsed(safety) for case in report.cases if case.hash in hashes}


def _compare(baseline: Report, candidate: Report, tested: Sequence[str]) -> dict[str, Comparison]:
    shared = {case.hash for case in baseline.cases} & {case.hash for case in candidate.cases}
    before, after = _outcomes(baseline, shared), _outcomes(candidate, shared)
    comparisons = {}
    for name, new in candidate.metrics.items():
        if (old := baseline.metrics.get(name)) is None or not (old.n or new.n):
            continue
        moves: dict[tuple[bool | None, bool | None], list[str]] = {
            (was, now): [] for was in (True, False, None) for now in (True, False, None)
        }
        for case, passed in before.items():
            moves[passed.get(name), after.get(case, {}).get(name)].append(case)
        worse, better = moves[True, False], moves[False, True]
        room = len(moves[True, True]) + len(worse)
        pairs = room + len(better) + len(moves[False, False])
        comparisons[name] = Comparison(
            baseline=old,
            candidate=new,
            tested=name in tested,
            pairs=pairs,
            room=room,
            worse=worse,
            better=better,
            p=mcnemar(len(worse), len(better)) if pairs else None,
            lost=moves[True, None] + moves[False, None],
            gained=moves[None, True] + moves[None, False],
        )
    return comparisons


def _regressions(comparisons: dict[str, Comparison], alpha: float) -> Iterator[Reason]:
    for name, each in comparisons.items():
        # An untested built-in metric rightly comes and goes with what the tools do.
        if not each.tested and name in BUILT_IN:
            continue
        if each.tested and each.p is not None and each.p < alpha:
            counts = f"{len(each.worse):,} cases worse, {len(each.better):,} better, p={each.p:.2g}"
            yield Reason("regression", f"{name} regressed ({counts}): {some(each.worse)}")
        # A rate also improves when its denominator quietly shrinks.
        all_lost = each.lost and not each.pairs
        if all_lost or mcnemar(len(each.lost), len(each.gained)) < alpha:
            yield Reason("not_measured", f"{name} is no longer measured on: {some(each.lost)}")


def _power(comparisons: dict[str, Comparison], alpha: float) -> Iterator[str]:
    fewest = fewest_detectable(alpha)
    for name, each in comparisons.items():
        if not each.tested:
            continue
        if each.room < fewest:
            yield (
                f"No regression of {name} can be detected: that takes {fewest} cases getting "
                f"worse, and only {each.room} did well in the baseline. Add cases, or set a limit."
            )
        else:
            is_large = each.pairs >= FEWEST_FOR_A_PERCENTAGE
            share = f" ({percent(fewest / each.pairs)})" if is_large else ""
            yield (
                f"Smallest detectable regression of {name}: {fewest} of {each.pairs:,} "
                f"cases{share}, if none improves."
            )
        if each.lost:
            yield f"{name} was measured in the baseline and not now on: {some(each.lost)}."
