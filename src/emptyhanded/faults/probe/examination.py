"""The trials that one tool needs, each chosen from what the earlier ones showed.

`steps` is a generator, so that the runner can interleave tools and restart their process.
"""

import re
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from emptyhanded.faults.probe import judging
from emptyhanded.faults.probe.rows import Plan, Row
from emptyhanded.faults.probe.session import Observation, ToolInfo, Trial
from emptyhanded.faults.recording.messages import Site, Spared
from emptyhanded.faults.recording.stand_ins import SHAPES
from emptyhanded.faults.verdicts.replies import Answer
from emptyhanded.intercept.fault import KINDS, MADE_UP_BODIES, Kind

MAX_DEPTH = 8

T = TypeVar("T")


class Phase(IntEnum):
    """Replies that a tool may cache come last, so that they spoil the fewest rows."""

    OUTAGES = 1
    BAD_BODIES = 2
    HEALTHY_REPLIES = 3


@dataclass(frozen=True)
class Step:
    """A trial, and what it should show in a process that earlier trials have not changed."""

    trial: Trial
    phase: Phase
    should_fire: bool = False
    first_site: str | None = None
    needs_new_process: bool = False


Steps = Generator[Step, Observation, T]


def first_site(seen: Observation) -> str | None:
    return next((site.key for site in seen.record.sites if not site.opening), None)


class Examination:
    """One tool under every fault.

    Args:
        candidates: The arguments to try, until some reach I/O.
    """

    def __init__(
        self, tool: ToolInfo, plan: Plan, candidates: list[dict[str, Any]], first_fault: Kind
    ) -> None:
        self.tool = tool
        self._plan = plan
        self._candidates = candidates
        self._arguments = candidates[0]
        self._first_fault = first_fault
        self._rows: dict[Kind, Row] = {}
        self._seen: dict[Kind, Observation] = {}
        self._fits: set[Kind] = set()
        self._healthy: dict[tuple[str, bool], Observation] = {}

    def steps(self) -> Steps[list[Row]]:
        plan = self._plan
        opening = yield from self._find_arguments((plan.faults or [self._first_fault])[0])
        while kinds := [kind for kind in self._wanted(self._fits) if kind not in self._rows]:
            phase = Phase.BAD_BODIES if kinds[0] in MADE_UP_BODIES else Phase.OUTAGES
            trial = self._trial(kinds[0])
            self._note(
                trial, (yield Step(trial, phase, kinds[0] in self._fits, first_site(opening)))
            )
        opening = yield from self._redo_if_spoilt(opening)
        if plan.nth == 1 and not plan.once and plan.faults != ["exception"]:
            for kind, row in self._rows.items():
                yield from self._compare_with_true_absence(row, self._seen[kind])
            if not plan.no_sweep and any(row.verdict != "swallowed" for row in self._rows.values()):
                yield from self._sweep(opening)
        return self._finished()

    def _wanted(self, fits: Iterable[Kind]) -> list[Kind]:
        fitting = set(fits) - {*self._plan.excluded_faults, "exception"}
        return [kind for kind in KINDS if kind in (self._plan.faults or fitting)]

    def _trial(self, fault: Kind | None, spared: Spared | None = None) -> Trial:
        text = f"{self.tool.name} {self.tool.description[:200]}" if spared else ""
        words = re.findall(r"[a-z]{3,}s\b", text.lower())  # A list is named by a plural.
        return Trial(
            tool=self.tool.name, arguments=self._arguments, fault=fault, spared=spared, words=words
        )

    def _note(self, trial: Trial, seen: Observation) -> None:
        assert trial.fault
        self._rows[trial.fault] = judging.make_row(self.tool, trial, seen)
        self._seen[trial.fault] = seen
        self._fits |= seen.fits

    def _find_arguments(self, fault: Kind) -> Steps[Observation]:
        for candidate in self._candidates:
            self._arguments = candidate
            trial = self._trial(fault)
            seen = yield Step(trial, Phase.OUTAGES)
            reached = seen.record.calls or seen.lost
            if reached or fault not in self._rows:
                self._note(trial, seen)
            if reached:
                return seen
        self._arguments = self._candidates[0]
        return self._seen[fault]

    def _redo_if_spoilt(self, opening: Observation) -> Steps[Observation]:
        """If the rows began at different calls, another tool's failure may have changed the first.

        It may have left a connection pool broken, say, so that this tool met only the reconnecting.
        """
        kind = next(iter(self._seen))
        if len({first_site(seen) for seen in self._seen.values()} - {None}) < 2:
            return opening
        trial = self._trial(kind)
        self._note(trial, (yield Step(trial, Phase.BAD_BODIES, needs_new_process=True)))
        return self._seen[kind]

    def _finished(self) -> list[Row]:
        excluded = self._plan.excluded_faults
        rows = [self._rows[kind] for kind in KINDS if kind in self._rows and kind not in excluded]
        if rows:
            return rows
        (only,) = self._rows.values()  # It ran only to show which faults fit.
        reason = "every fault that fits its I/O is excluded" if self._fits else only.reason
        verdict = "skipped" if self._fits else only.verdict
        return [Row(tool=self.tool.name, fault=None, verdict=verdict, reason=reason)]

    def _run_healthy(self, shape: str, *, empty: bool = False) -> Steps[Observation]:
        """Run the tool with no fault, and with a stand-in reply to each HTTP request."""
        if (shape, empty) not in self._healthy:
            trial = self._trial(None, Spared(None, shape, empty))
            self._healthy[shape, empty] = yield Step(trial, Phase.HEALTHY_REPLIES)
        return self._healthy[shape, empty]

    def _compare_with_true_absence(self, row: Row, seen: Observation) -> Steps[None]:
        uses_http = any(site.channel == "http" for site in seen.record.sites)
        if not (uses_http and seen.answer and judging.may_read_as_empty(row, seen.answer)):
            return
        absence = yield from self._true_absence()
        if absence and judging.reads_the_same(seen.answer, absence):
            reason = "it gives the same answer when the service is healthy and has no data"
            judging.mark_swallowed(row, self.tool, seen.record, reason)

    def _true_absence(self) -> Steps[Answer | None]:
        """The answer to an empty reply, of a shape that the tool is seen to read as data."""
        for shape in SHAPES:
            full = (yield from self._run_healthy(shape)).answer
            if not full or full.verdict != "masked":
                continue
            empty = yield from self._run_healthy(shape, empty=True)
            all_answered = all(site.outcome != "blocked" for site in empty.record.sites)
            is_sound = all_answered and not empty.record.messages
            if is_sound and empty.answer and not judging.reads_the_same(full, empty.answer):
                return empty.answer
        return None

    def _best_shape(self) -> Steps[tuple[str, Observation]]:
        """The stand-in that takes the tool furthest, and the answer that it leads to."""
        tried = {}
        for shape in SHAPES:
            seen = tried[shape] = yield from self._run_healthy(shape)
            if _is_data(seen) or not _used_stand_in(seen):
                break
        return max(tried.items(), key=lambda each: (_is_data(each[1]), len(each[1].record.sites)))

    def _sweep(self, opening: Observation) -> Steps[None]:
        """Fail each later call in turn, with those before it healthy."""
        shape, healthy = None, None
        if not self._plan.let_through:
            if not any(site.can_be_spared for site in _calls(opening.record.sites)[:1]):
                return
            shape, healthy = yield from self._best_shape()
        elif not opening.record.sites:
            return
        spared: list[str] = []
        for nth in range(1, MAX_DEPTH + 1):
            seen = self._seen.get(self._first_fault) if nth == 1 else None
            if seen is None:
                trial = self._trial(self._first_fault, Spared(spared, shape))
                seen = yield Step(trial, Phase.HEALTHY_REPLIES, should_fire=healthy is not None)
            ahead = _up_to_the_fault(seen.record.sites, spared)
            if not ahead:
                return
            fits = {kind for site in ahead for kind in site.fits}
            for kind in (kind for kind in self._wanted(fits) if kind in fits):
                known = self._seen.get(kind) if nth == 1 else None
                known = seen if kind == self._first_fault else known
                yield from self._fail_from(kind, nth, Spared(spared, shape), known, healthy)
            spared = [*spared, *(site.key for site in ahead)]
            if healthy and not (ahead[-1].can_be_spared and _unspared(healthy, spared)):
                return

    def _fail_from(
        self,
        kind: Kind,
        nth: int,
        spared: Spared,
        seen: Observation | None,
        healthy: Observation | None,
    ) -> Steps[None]:
        """Fail this call and all that follow it; and if the tool carries on, this call alone."""
        if (row := self._rows.get(kind)) and (row.verdict == "swallowed" or not row.calls):
            return
        trial = self._trial(kind, spared)
        seen = seen or (yield Step(trial, Phase.HEALTHY_REPLIES, should_fire=True))
        yield from self._keep_if_worse(trial, seen, nth, healthy)
        failed = [site.key for site in seen.record.sites if site.outcome in ("faulted", "blocked")]
        others = [key for key in _unspared(healthy, spared.sites or ()) if key not in failed[:1]]
        if seen.answer and seen.answer.verdict == "surfaced" and set(failed) & set(others):
            trial = self._trial(kind, Spared([*(spared.sites or ()), *others], spared.shape))
            seen = yield Step(trial, Phase.HEALTHY_REPLIES, should_fire=True)
            yield from self._keep_if_worse(trial, seen, nth, healthy)

    def _keep_if_worse(
        self, trial: Trial, seen: Observation, nth: int, healthy: Observation | None
    ) -> Steps[None]:
        assert trial.fault
        row = judging.make_row(self.tool, trial, seen)
        yield from self._compare_with_true_absence(row, seen)
        if _used_stand_in(seen) and row.verdict == "swallowed":
            # The absence may be the stand-in's, unless the tool answers otherwise when healthy.
            answer = healthy and healthy.answer
            if not (answer and seen.answer) or answer.verdict == "swallowed":
                return
            if judging.reads_the_same(answer, seen.answer):
                return
        known = self._rows.get(trial.fault)
        is_first_verdict = row.fired and (not known or known.verdict == "not_reached")
        is_first_catch = row.caught and not (known and known.location)
        if row.verdict == "swallowed" or is_first_verdict or is_first_catch:
            self._rows[trial.fault] = row.model_copy(update={"nth": nth})


def _is_data(seen: Observation) -> bool:
    return bool(seen.answer and seen.answer.verdict == "masked")


def _used_stand_in(seen: Observation) -> bool:
    return any(site.outcome == "answered" for site in seen.record.sites)


def _calls(sites: list[Site]) -> list[Site]:
    return [site for site in sites if not site.opening or site.outcome != "passed"]


def _unspared(healthy: Observation | None, spared: Iterable[str]) -> list[str]:
    """The calls that a healthy run makes, other than these."""
    known = set(spared)
    sites = _calls(healthy.record.sites) if healthy else []
    return [site.key for site in sites if site.key not in known]


def _up_to_the_fault(sites: list[Site], spared: list[str]) -> list[Site]:
    """The first call that failed, after the connections that were opened for it."""
    new = [site for site in sites if site.key not in spared]
    outcomes = [site.outcome for site in new]
    return new[: outcomes.index("faulted") + 1] if "faulted" in outcomes else []
