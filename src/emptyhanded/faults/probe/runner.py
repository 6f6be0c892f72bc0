"""Decide which tool meets which fault, and in which worker."""

from collections import defaultdict, deque
from collections.abc import Callable

from emptyhanded.faults.probe.process import WorkerProcess
from emptyhanded.faults.probe.rows import FIRST_FAULT, Plan, Row
from emptyhanded.intercept.fault import KINDS, Kind

# Told the rows done, the rows known so far, and what runs next.
Progress = Callable[[int, int, str], None]


def probe(plan: Plan, progress: Progress) -> list[Row]:
    runner = _Runner(plan, progress)
    try:
        return runner.run()
    finally:
        runner.worker.close()


class _Runner:
    def __init__(self, plan: Plan, progress: Progress) -> None:
        self.worker = WorkerProcess(plan)
        self._plan = plan
        self._progress = progress
        self._rows: list[Row] = []
        self._waiting: deque[tuple[str, Kind]] = deque()
        self._queued: defaultdict[str, set[Kind]] = defaultdict(set)
        self._fitting: defaultdict[str, set[Kind]] = defaultdict(set)

    def run(self) -> list[Row]:
        self._progress(0, 0, f"loading {self._plan.target}")
        tools = self.worker.load()
        for name, reason in tools.items():
            if reason:
                skipped = Row(tool=name, fault=None, verdict="skipped", reason=reason)
                named = [skipped.model_copy(update={"fault": each}) for each in self._plan.faults]
                self._rows += named or [skipped]
            else:
                self._queue(name, self._plan.faults or [FIRST_FAULT])
        while self._waiting:
            self._waiting.extend(self._round())
            if self._waiting:
                self.worker.close()
        order = {name: index for index, name in enumerate(tools)}
        kinds = [None, *KINDS]
        return sorted(self._rows, key=lambda row: (order[row.tool], kinds.index(row.fault)))

    def _queue(self, tool: str, faults: list[Kind]) -> None:
        new = [fault for fault in faults if fault not in self._queued[tool]]
        self._queued[tool].update(new)
        self._waiting.extend((tool, fault) for fault in new)

    def _round(self) -> list[tuple[str, Kind]]:
        """Run what is waiting, and return what must be tried again in a new process.

        A tool that attempts no I/O may be answering from a cache, or behind a circuit breaker,
        that an earlier row filled. Only a process in which nothing has failed yet can tell.
        """
        again: list[tuple[str, Kind]] = []
        touched = False
        while self._waiting:
            total = len(self._rows) + len(self._waiting) + len(again)
            tool, fault = self._waiting.popleft()
            self._progress(len(self._rows), total, f"probing {tool}: {fault}")
            if not self.worker.alive:
                self.worker, touched = WorkerProcess(self._plan), False
                self.worker.load()
            row, fitting = self.worker.run(tool, fault)
            missed = not row.calls or fault in self._fitting[tool] - fitting
            if touched and self.worker.alive and not row.fired and missed:
                again.append((tool, fault))
            else:
                self._finish(row, fitting)
            touched = touched or bool(row.calls)
        return again

    def _finish(self, row: Row, fitting: set[Kind]) -> None:
        plan = self._plan
        self._fitting[row.tool] |= fitting
        if not plan.faults:
            wanted = fitting - {*plan.excluded_faults, "exception"}
            self._queue(row.tool, [kind for kind in KINDS if kind in wanted])
            if row.fault in plan.excluded_faults and wanted:
                return  # It ran only to show which faults fit.
            if row.fault in plan.excluded_faults:
                reason = "every fault that fits its I/O is excluded" if fitting else row.reason
                verdict = "skipped" if fitting else row.verdict
                row = Row(tool=row.tool, fault=None, verdict=verdict, reason=reason)
        self._rows.append(row)
