"""Run a suite's cases against its agent, and fill in the report."""

import copy
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import Any

from emptyhanded.evals._util import describe
from emptyhanded.evals.cases.case import Case, Grader
from emptyhanded.evals.report import Report
from emptyhanded.evals.results.case_result import CaseResult
from emptyhanded.evals.results.scrubbing import scrub_in_place
from emptyhanded.evals.results.trial import Trial
from emptyhanded.evals.running.conversation import Asker
from emptyhanded.evals.running.deadlines import DeadlineExceeded, Wait, execute
from emptyhanded.evals.running.exit_guard import no_silent_exit
from emptyhanded.evals.running.journal import Journal
from emptyhanded.evals.running.plain_tools import on_call, trace_plain_tools
from emptyhanded.evals.running.recorder import Recorder
from emptyhanded.evals.running.wrapped_tools import Run, trace_wrapped_tools
from emptyhanded.evals.scoring.answer import UnknownAnswer
from emptyhanded.evals.scoring.judge import Judge
from emptyhanded.evals.scoring.score import score_trial
from emptyhanded.intercept.hooks import installed
from emptyhanded.intercept.injection import armed
from emptyhanded.intercept.scope import entered
from emptyhanded.runtime.errors import diagnose

Progress = Callable[[int, int], object]
Servers = Sequence[AbstractContextManager[None]]

_OUTAGES = ("timeout", "rate_limit", "upstream", "permission")


class Runner:
    def __init__(
        self,
        agent: Callable[..., Any],
        cases: Sequence[Case],
        report: Report,
        run: Run,
        *,
        graders: Sequence[Grader],
        judge: Judge | None,
        concurrency: int,
        timeout: float,
        budget: float | None,
        progress: Progress | None,
    ) -> None:
        self.asker, self.run, self.timeout = Asker(agent), run, timeout
        self.graders, self.judge = graders, judge
        self._cases, self._report = cases, report
        self._concurrency, self._budget, self._progress = concurrency, budget, progress
        self._journal: Journal | None = None
        self._lock = threading.Lock()
        self._done, self._total = 0, len(cases) * report.repeats
        self._spent: float | None = 0.0
        self._over = False

    def start(self, output: Path | None, servers: Servers, *, resume: bool) -> None:
        report = self._report
        if output is None:
            interrupted = self._run_all(servers)
        else:
            with closing(Journal(output, report, resume=resume)) as self._journal:
                self._resume_from(self._journal)
                interrupted = self._run_all(servers)
                report.save(output)
                if not report.stopped:
                    self._journal.delete()
        if interrupted:
            raise KeyboardInterrupt

    def _run_all(self, servers: Servers) -> bool:
        """Return whether it was interrupted."""
        report, began, interrupted = self._report, time.monotonic(), False
        try:
            with (
                installed(),
                no_silent_exit(),
                trace_wrapped_tools(self.run),
                trace_plain_tools(self.run.toolbox),
                ExitStack() as stack,
            ):
                for server in servers:
                    stack.enter_context(server)
                execute(self._jobs(), self._concurrency, self.timeout)
        except KeyboardInterrupt:
            interrupted, report.stopped = True, "it was interrupted"
        with self._lock:
            self._over = True
        report.seconds = round(time.monotonic() - began, 3)
        for result in report.cases:
            result.trials.sort(key=lambda trial: trial.repeat)
        _ = report.summary
        return interrupted

    def store(self, result: CaseResult, trial: Trial) -> None:
        with self._lock:
            if self._over:
                return
            if self._journal:
                self._journal.add(result.id, trial)
            result.trials.append(trial)
            self._count_cost(trial)
            self._done += 1
            if self._progress:
                self._progress(self._done, self._total)

    def _resume_from(self, journal: Journal) -> None:
        """Keep the earlier trials that were scored. What the others cost has still been spent."""
        results = {result.id: result for result in self._report.cases}
        for entry in journal.earlier:
            self._count_cost(entry.trial)
            result = results.get(entry.case)
            if result and not entry.trial._problem and not _has(result, entry.trial.repeat):
                result.trials.append(entry.trial)
                self._done += 1
        journal.earlier.clear()

    def _count_cost(self, trial: Trial) -> None:
        # A crash gives no cost, which says nothing about whether the agent reports one.
        own = 0.0 if trial.cost is None and trial.status != "answered" else trial.cost
        judged = trial.judge.usd if trial.judge else 0.0
        if self._spent is None or own is None or judged is None:
            self._spent = None
        else:
            self._spent += own + judged

    def _jobs(self) -> Iterator["_Job"]:
        # Repeats go outermost, so that a run cut short has still seen as many cases as it could.
        for repeat in range(self._report.repeats):
            for case, result in zip(self._cases, self._report.cases, strict=True):
                if _has(result, repeat):
                    continue
                if reason := self._out_of_budget():
                    self._report.stopped = reason
                    return
                yield _Job(self, case, result, repeat)

    def _out_of_budget(self) -> str | None:
        if self._budget is None:
            return None
        if self._spent is None:
            return (
                "a budget cannot be kept while a cost is unknown. Have the agent return "
                "Answer(text, cost=...), and give a judge its prices"
            )
        if self._spent >= self._budget - 1e-12:
            return f"${self._spent:.4f} was spent, of a budget of ${self._budget:g}"
        return None


def _has(result: CaseResult, repeat: int) -> bool:
    return repeat in [trial.repeat for trial in result.trials]


class _Job:
    def __init__(self, runner: Runner, case: Case, result: CaseResult, repeat: int) -> None:
        self._runner, self._case, self._result = runner, case, result
        self._trial = Trial(repeat)
        self._recorder = Recorder(tuple(case.faults), runner.run)
        self._began = time.perf_counter()
        self._ended = False
        self._abandoned: ExitStack | None = None

    def attempt(self, wait: Wait) -> None:
        recorder, run = self._recorder, self._runner.run
        tracer = sys.gettrace()
        run.active.add(recorder)
        try:
            # The run has the seams in place already. Only a dotted path needs more.
            with (armed if any(fault.at for fault in recorder.faults) else entered)(recorder):
                try:
                    if recorder.faults or run.toolbox.plain:
                        sys.settrace(on_call)
                    self._runner.asker.ask(self._case, self._trial, wait, recorder.begin_turn)
                except DeadlineExceeded as deadline:
                    # It may have struck inside a `with`, which must end now and in this context.
                    traceback.clear_frames(deadline.__traceback__)
                    raise
                finally:
                    sys.settrace(tracer)
        except (DeadlineExceeded, KeyboardInterrupt):
            raise
        except UnknownAnswer as error:
            recorder.invalid = str(error)
        except BaseException as error:
            self._trial.status, self._trial.error = "crashed", describe(error)
            if self._is_due_to_the_fault(error):
                self._trial.handling = "crashed"
        finally:
            self._ended = True
            if self._abandoned:
                self._abandoned.close()

    def finish(self, *, overdue: bool) -> None:
        recorder, runner, trial = self._recorder, self._runner, self._trial
        recorder.closed = True
        runner.run.active.discard(recorder)
        recorder.check_stubs()
        if overdue:  # A new trial, since the abandoned agent may still write to the old one.
            error = f"no answer within {runner.timeout:g} seconds"
            trial = Trial(trial.repeat, "timeout", error=error, turns=trial.turns)
        elif recorder.invalid:
            trial.status, trial.error, trial.handling = "invalid", recorder.invalid, None
        trial.seconds = round(time.perf_counter() - self._began, 3)
        trial.calls = list(map(copy.copy, recorder.calls)) if recorder.open else recorder.calls
        trial.fired = list(recorder.fired)
        score_trial(self._case, trial, runner.graders, runner.judge)
        runner.store(self._result, scrub_in_place(trial))

    def abandon(self) -> None:
        """Keep the seams installed, so that threads which the agent starts later meet the stubs."""
        self._recorder.closed = True
        seams = ExitStack()
        seams.enter_context(installed())
        self._abandoned = seams
        if self._ended:
            seams.close()

    def _is_due_to_the_fault(self, error: BaseException) -> bool:
        """Whether the fault caused the crash, and not an outage of the model's own API."""
        if not any(call.fired for call in self._recorder.calls):
            return False
        chain = _chain(error)
        if any(link is raised for link in chain for raised in self._recorder.raised):
            return True
        return isinstance(error, Exception) and diagnose(error).kind not in _OUTAGES


def _chain(error: BaseException) -> list[BaseException]:
    links = [error]
    for link in links:
        causes = (link.__cause__, *getattr(link, "exceptions", ()))
        links += [cause for cause in causes if cause and not any(cause is seen for seen in links)]
    return links
