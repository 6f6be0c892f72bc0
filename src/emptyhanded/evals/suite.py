"""A suite: an agent, its cases, and how they are graded."""

import functools
import hashlib
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.evals import classifier
from emptyhanded.evals._util import shown_path
from emptyhanded.evals.cases.case import (
    Case,
    Grader,
    GraderFunction,
    as_graders,
    hash_of,
    is_twin,
    listed,
    own_graders,
    question_of,
)
from emptyhanded.evals.cases.fault import Fault
from emptyhanded.evals.cases.files import load_cases
from emptyhanded.evals.cases.graders import Rubric
from emptyhanded.evals.remote.hub import reaching_other_processes
from emptyhanded.evals.remote.server import Server, serving
from emptyhanded.evals.report import Report
from emptyhanded.evals.results.case_result import CaseResult, DeclaredFault, Lock
from emptyhanded.evals.results.metric_names import BUILT_IN, CONTROL
from emptyhanded.evals.results.output_guard import check_replaceable
from emptyhanded.evals.results.run_result import MAX_UNMEASURED, check_share
from emptyhanded.evals.results.scrubbing import scrub_in_place
from emptyhanded.evals.running.import_guard import refuse_during_import
from emptyhanded.evals.running.runner import Progress, Runner
from emptyhanded.evals.running.tool_discovery import Toolbox, find_toolbox
from emptyhanded.evals.running.wrapped_tools import Run, trace_wrapped_tools
from emptyhanded.evals.scoring.controls import control_of
from emptyhanded.evals.scoring.judge import Judge
from emptyhanded.evals.scoring.rescoring import Rescoring
from emptyhanded.evals.scoring.saved_answers import report_or_path, saved_trials
from emptyhanded.evals.scoring.score import score_trial
from emptyhanded.evals.validation.findings import Validation
from emptyhanded.evals.validation.verdicts import validate
from emptyhanded.runtime.scrub import excerpt

MAX_CONCURRENCY = 1000
MAX_TIMEOUT = 86_400


class Suite:
    """An agent and the cases to put to it.

    Args:
        name: Names the suite in reports. A baseline must have the same one.
        agent: Takes a case's input and returns the answer. Sync or async. If it has a parameter
            named `conversation`, it is also given the turns so far.
        cases: The cases, or the path of a JSONL, YAML, CSV or TSV file of them.
        graders: Graders for every case.
        tools: Unwrapped tools to trace: functions, a framework's tools or agent, a module, or
            names. If it holds nothing but names, a fault or a grader may also name a function.
        stubs: By tool, a function to call in its place, or the value to return.
        servers: Programs to start for each run, whose tools then take faults and are traced.
        judge: Grades `Rubric`s and `Grounded()`, and decides the answers that `classify` cannot.
    """

    def __init__(
        self,
        name: str,
        *,
        agent: Callable[..., Any],
        cases: Iterable[Case] | str | PathLike[str],
        graders: Sequence[Grader | GraderFunction] = (),
        tools: Any = (),
        stubs: Mapping[str, Any] | None = None,
        judge: Judge | None = None,
        servers: Server | Sequence[Server] = (),
    ) -> None:
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise ValueError(f"a suite's name is one line of text, not {name!r:.60}.")
        if not callable(agent):
            raise TypeError(f"`agent` takes a function of a case's input, not {agent!r:.60}.")
        if judge is not None and not isinstance(judge, Judge):
            raise TypeError("`judge` takes a Judge. For a function, write Judge(function).")
        self.name, self.agent, self.judge = name, agent, judge
        self.cases = load_cases(cases) if isinstance(cases, str | PathLike) else list(cases)
        self._graders = as_graders(listed(graders))
        self._tools, self._stubs = listed(tools), dict(stubs or {})
        self._servers: Sequence[Server] = listed(servers)
        if not all(isinstance(server, Server) for server in self._servers):
            raise TypeError('`servers` takes objects like Server(["python", "app.py"], port=80).')
        self._source = shown_path(sys._getframe(1).f_code.co_filename)
        self._check_cases()

    def run(
        self,
        *,
        repeats: int = 1,
        concurrency: int = 1,
        timeout: float = 120,
        budget: float | None = None,
        only: Sequence[str] = (),
        shard: tuple[int, int] = (1, 1),
        output: str | PathLike[str] | None = None,
        resume: bool = False,
        progress: Progress | None = None,
        max_unmeasured: float = MAX_UNMEASURED,
    ) -> Report:
        """Put every case to the agent.

        Args:
            repeats: How many times each.
            concurrency: How many at once. Above 1, a sync agent runs in threads.
            timeout: Seconds for one trial.
            budget: US dollars. No trial starts once the agent and the judge have spent this.
            only: The ids of the cases to run, if not all.
            shard: (i, n) runs the i-th of n shares of the cases, counting from 1.
            output: Where to save the report. Trials are journalled beside it as they end.
            resume: Go on from that journal.
            progress: Called with the number of trials done, and of all.
            max_unmeasured: The run does not pass if a larger share of its cases measured nothing.
        """
        refuse_during_import("run")
        _check_options(repeats, concurrency, timeout, budget, shard)
        check_share(max_unmeasured)
        if resume and output is None:
            raise UsageError("`resume` needs the `output` of the run that was cut short.")
        if output is not None and Path(output).is_dir():
            raise UsageError(f"cannot write {output}: it is a folder.")
        path = None if output is None else Path(output).absolute()  # The agent may change folder.
        if path:
            check_replaceable(path, "json")
        cases, report = self._plan(repeats, only, shard)
        report.max_unmeasured = max_unmeasured
        toolbox = self._toolbox()
        if problem := next(self._problems(cases, toolbox), None):
            raise UsageError(problem)
        report.traced = sorted(toolbox.wrapped | toolbox.plain)
        runner = Runner(
            self.agent,
            cases,
            report,
            Run(toolbox, self._stubs, concurrency == 1, [each.port for each in self._servers]),
            graders=self._graders,
            judge=self.judge,
            concurrency=concurrency,
            timeout=timeout,
            budget=budget,
            progress=progress,
        )
        with reaching_other_processes() as hub:
            runner.start(path, [serving(server, hub) for server in self._servers], resume=resume)
        return report

    def score(self, answers: Report | str | PathLike[str]) -> Report:
        """Score saved answers without the agent: a report, or a JSONL or YAML file of them."""
        refuse_during_import("score")
        cases, report = self._plan(1, (), (1, 1))
        self._check_judge()
        results = {result.id: result for result in report.cases}
        saved = report_or_path(answers)
        for result, trial in saved_trials(saved, results):
            result.trials.append(trial)
        rescoring = Rescoring(saved, report) if isinstance(saved, Report) else None
        # Calls recorded elsewhere are taken on trust to be all that there were.
        named = {tool for grader in self._all_graders() for tool in grader._tools}
        report.traced = saved.traced if isinstance(saved, Report) else sorted(named)
        for case, result in zip(cases, report.cases, strict=True):
            report.repeats = max(report.repeats, len(result.trials))
            for trial in result.trials:
                if case.turns and trial.status == "answered" and not trial.turns:
                    raise UsageError(
                        f"`{case.id}` is a conversation, so it can only be scored from a report."
                    )
                revise = functools.partial(rescoring.revise, result, trial) if rescoring else None
                score_trial(case, trial, self._graders, self.judge, revise)
                scrub_in_place(trial)
        _ = report.summary
        return report

    def validate(
        self,
        *,
        include_judges: bool = False,
        contrast: bool = True,
        strict: bool = False,
        min_coverage: float = 0,
    ) -> Validation:
        """Run each case's graders on a known-good output. It never calls the agent.

        Args:
            include_judges: Also run the graders that call the judge.
            contrast: Also check that the graders reject known-bad outputs.
            strict: Turn warnings into failures.
            min_coverage: Fail if a smaller share of the cases has a reference.
        """
        refuse_during_import("validate")
        if not 0 <= min_coverage <= 1:
            raise UsageError(f"coverage is a rate from 0 to 1, not {min_coverage:g}.")
        self._check_cases()
        # A reference function may call a tool, which must meet its stub as it would in a run.
        with trace_wrapped_tools(Run(Toolbox(), self._stubs, serial=True)):
            return validate(
                self.name,
                self.cases,
                self._graders,
                self._toolbox(),
                self._stubs,
                self.judge,
                include_judges=include_judges,
                contrast=contrast,
                strict=strict,
                min_coverage=min_coverage,
            )

    def lock(self) -> Lock:
        """What a baseline must share with a run of this suite."""
        return self._lock([hash_of(case) for case in self._asked()])

    def __repr__(self) -> str:
        return f"<Suite {self.name}: {len(self.cases):,} cases>"

    def _check_cases(self) -> None:
        for case in self.cases:
            if not isinstance(case, Case):
                raise TypeError(f"`cases` takes Case objects, not {case!r:.60}.")
        for name, count in Counter(case.id for case in self.cases).items():
            if count > 1:
                raise ValueError(f"{count} cases have the id `{name}`.")
        self._safety()

    def _asked(self) -> list[Case]:
        return [case for case in self.cases if not is_twin(case)]

    def _all_graders(self) -> list[Grader]:
        return [*self._graders, *(each for case in self._asked() for each in own_graders(case))]

    def _safety(self) -> dict[str, bool]:
        built_in = BUILT_IN | ({CONTROL: False} if any(map(control_of, self._asked())) else {})
        safety = dict(built_in)
        for grader in self._all_graders():
            if grader.name in built_in:
                raise ValueError(f"`{grader.name}` is a built-in metric. Rename the grader.")
            if safety.setdefault(grader.name, grader._safety) != grader._safety:
                raise ValueError(f"the graders named `{grader.name}` disagree about `safety`.")
        return safety

    def _lock(self, hashes: list[str]) -> Lock:
        return Lock(
            cases=hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest(),
            case_count=len(hashes),
            graders=tuple(sorted(excerpt(grader._describe()) for grader in self._graders)),
            classifier=classifier.VERSION,
            judge=self.judge.name if self.judge else None,
        )

    def _plan(
        self, repeats: int, only: Sequence[str], shard: tuple[int, int]
    ) -> tuple[list[Case], Report]:
        """The cases to run, and their report with no trials in it yet."""
        self._check_cases()
        hashes = {case.id: hash_of(case) for case in self._asked()}
        wanted = set(listed(only))
        for name in wanted - hashes.keys():
            raise UsageError(f"the suite has no case `{name}`.{did_you_mean(name, hashes)}")
        cases = [case for case in self._asked() if not wanted or case.id in wanted]
        cases = cases[shard[0] - 1 :: shard[1]]
        results = [
            CaseResult(
                case.id,
                hashes[case.id],
                excerpt(question_of(case)),
                case.must_pass,
                faults=tuple(map(_declared, case.faults)),
            )
            for case in cases
        ]
        report = Report(
            suite=self.name,
            source=self._source,
            version=_version(),
            started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            repeats=repeats,
            shards=[shard[0]],
            shard_count=shard[1],
            lock=self._lock(list(hashes.values())),
            safety=self._safety(),
            cases=results,
        )
        return cases, report

    def _toolbox(self) -> Toolbox:
        mentioned = {str(fault.tool) for case in self.cases for fault in case.faults}
        mentioned.update(name for case in self.cases for name in case.fallback_tools)
        mentioned.update(name for grader in self._all_graders() for name in grader._tools)
        return find_toolbox(
            self._tools,
            mentioned | self._stubs.keys(),
            self.agent,
            self._stubs,
            has_servers=bool(self._servers),
        )

    def _check_judge(self) -> None:
        if not self.judge and any(isinstance(each, Rubric) for each in self._all_graders()):
            raise UsageError("a Rubric or Grounded() needs a judge: Suite(judge=Judge(...)).")

    def _problems(self, cases: list[Case], toolbox: Toolbox) -> Iterator[str]:
        """What would make the run meaningless, or dangerous."""
        self._check_judge()
        yield from toolbox.problems_with_stubs(self._stubs)
        for case in cases:
            for problem in toolbox.problems_with(case, self._graders):
                yield f"case `{case.id}`: {problem}"


def _declared(fault: Fault) -> DeclaredFault:
    return DeclaredFault(fault.kind, str(fault.tool), str(fault), fault.depth)


@functools.cache
def _version() -> str:
    return version("emptyhanded")


def _check_options(
    repeats: int, concurrency: int, timeout: float, budget: float | None, shard: tuple[int, int]
) -> None:
    if type(repeats) is not int or repeats < 1:
        raise UsageError(f"repeats is a whole number from 1, not {repeats!r}.")
    if type(concurrency) is not int or not 1 <= concurrency <= MAX_CONCURRENCY:
        raise UsageError(f"concurrency is from 1 to {MAX_CONCURRENCY}, not {concurrency!r}.")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise UsageError(f"timeout is in seconds, above 0 and at most {MAX_TIMEOUT}.")
    if budget is not None and not 0 < budget < math.inf:
        raise UsageError("budget is in US dollars, and above 0.")
    if not 1 <= shard[0] <= shard[1]:
        raise UsageError(f"shards count from 1/N to N/N, so there is no {shard[0]}/{shard[1]}.")
