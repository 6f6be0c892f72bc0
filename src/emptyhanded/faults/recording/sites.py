"""A scope that tells calls apart by where they come from, so that it can spare some of them.

Counting calls would not do: a token that an earlier call cached would shift every number.
"""

import hashlib
import linecache
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FrameType

from emptyhanded.faults.recording.messages import CallRecord, Instructions, Site
from emptyhanded.faults.recording.stand_ins import stand_in
from emptyhanded.faults.tracing.tracer import is_traced
from emptyhanded.intercept.fault import Fault
from emptyhanded.intercept.hooks.replies import StandIn
from emptyhanded.intercept.ledger import Outcome
from emptyhanded.intercept.scope import Attempt, Scope
from emptyhanded.runtime.scrub import excerpt

MAX_FAILURES = 500
_MAX_SHOWN = 20
_LOOKUP = re.compile(r"""(?:\.get\(\s*|\[)["']([\w-]+)["']""")
# A loop over pages ends at an empty one. A loop that polls ends only when a request fails.
_FULL_PAGES = 2
_MAX_STAND_INS = 20

# Takes `fits`, the faults that fit the I/O so far, or `lost`, why the call will never end.
Progress = Callable[..., object]


@dataclass(frozen=True)
class OutsideAttempt(Attempt):
    """I/O seen from outside its process, where the URL's path has to stand for the stack."""

    path: str = ""


class SiteScope(Scope):
    def __init__(self, instructions: Instructions, progress: Progress | None = None) -> None:
        super().__init__(instructions.faults, block=instructions.block, allow=instructions.allow)
        self._instructions = instructions
        self._progress = progress
        self._sites: dict[str, Site] = {}
        self._stand_ins: Counter[str] = Counter()

    def aim(self, attempt: Attempt, *, peek: bool = False) -> int | None:
        return None if self._spares(attempt) else super().aim(attempt, peek=peek)

    def blocks(self, attempt: Attempt) -> bool:
        return self.block and not _is_in_memory(attempt)

    def stand_in(self, attempt: Attempt) -> Fault | None:
        spared = self._instructions.spared
        if not (spared and spared.shape and attempt.channel == "http" and self._spares(attempt)):
            return None
        given = self._stand_ins[_site_key(attempt)]
        if given >= _MAX_STAND_INS:
            return None
        words = [*_keys_looked_up(), *self._instructions.words]
        reply = stand_in(spared.shape, words, empty=spared.empty or given >= _FULL_PAGES)
        return StandIn("error_body", reply=reply)

    def record(self, attempt: Attempt, outcome: Outcome, index: int | None, stray: bool) -> None:
        super().record(attempt, outcome, index, stray)
        if outcome == "answered":
            self._stand_ins[_site_key(attempt)] += 1
            if not self.faults:  # Sleeps are skipped, and exceptions traced, after a failure.
                self.failures += 1
        if stray or outcome == "late" or any(map(attempt.goes_to, self.allow)):
            return
        key = _site_key(attempt) + "+" * attempt.opening
        if key not in self._sites:
            self._sites[key] = Site(
                key=key.rstrip("+"),
                channel=attempt.channel,
                operation=attempt.operation,
                target=attempt.target,
                fits=list(attempt.fits),
                outcome=outcome,
                opening=attempt.opening,
                can_be_spared=attempt.channel == "http" or _is_in_memory(attempt),
            )
            hosts = [fault.host for fault in self.faults if fault.host]
            if self._progress and all(map(attempt.goes_to, hosts)):
                self._progress(fits=attempt.fits)  # At once, since the tool may never return.
        if self._progress and self.failures == MAX_FAILURES:
            self._progress(lost=f"it was still retrying after {MAX_FAILURES} failed calls")

    def summary(self) -> CallRecord:
        calls = dict.fromkeys(f"{call} ({call.outcome})" for call in self.ledger.calls)
        return CallRecord(
            calls=[excerpt(call) for call in calls][:_MAX_SHOWN],
            sites=list(self._sites.values()),
            fired=[fault not in self.ledger.unfired for fault in self.faults],
            own_hits=self.own_hits,
        )

    def _spares(self, attempt: Attempt) -> bool:
        spared = self._instructions.spared
        return bool(spared and (spared.sites is None or _site_key(attempt) in spared.sites))


def _is_in_memory(attempt: Attempt) -> bool:
    return attempt.channel == "sqlite" and attempt.host in (":memory:", "")


def _site_key(attempt: Attempt) -> str:
    """The same in every process that runs the same code."""
    if isinstance(attempt, OutsideAttempt):
        place: object = attempt.operation, attempt.path
    else:
        place = [(frame.f_code.co_filename, frame.f_lineno) for frame in _tool_frames()]
    return hashlib.sha256(ascii((attempt.channel, attempt.host, place)).encode()).hexdigest()[:12]


def _tool_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        if is_traced(frame):
            yield frame
        frame = frame.f_back


def _keys_looked_up() -> Iterator[str]:
    """The keys that the running functions read after the line that they have reached."""
    for frame in _tool_frames():
        code = frame.f_code
        last = max(row or 0 for _, _, row in code.co_lines())
        rest = linecache.getlines(code.co_filename)[frame.f_lineno - 1 : last]
        yield from _LOOKUP.findall("".join(rest))
