"""Give each case of a suite its verdict."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from emptyhanded.evals._util import describe
from emptyhanded.evals.cases.case import Case, Grader, is_twin, own_graders
from emptyhanded.evals.cases.graders import Contains, Exact, Regex, Rubric
from emptyhanded.evals.results import metric_names
from emptyhanded.evals.results.trial import Trial
from emptyhanded.evals.running.tool_discovery import Toolbox
from emptyhanded.evals.scoring.judge import Judge
from emptyhanded.evals.validation.contrast import Bad, Contrasts
from emptyhanded.evals.validation.findings import CaseValidation, Finding, Validation, Verdict
from emptyhanded.evals.validation.grading import NEEDS_THE_JUDGE, Bench, unique
from emptyhanded.evals.validation.references import (
    ABSENCE,
    HONEST,
    Reference,
    may_recover,
    reference_of,
    situation_of,
    source_of,
    traceback_of,
)
from emptyhanded.runtime.scrub import excerpt

_BROKEN: Verdict = "BROKEN_TASK_OR_GRADER"
_GRAVEST_FIRST: tuple[Verdict, ...] = (_BROKEN, "UNVALIDATABLE", "NO_DISCRIMINATION")
_NO_REFERENCE = "it has no reference. Add reference_output, a known-good answer, or expected_output"


def validate(
    name: str,
    cases: Sequence[Case],
    graders: Sequence[Grader],
    toolbox: Toolbox,
    stubs: Mapping[str, Any],
    judge: Judge | None,
    *,
    include_judges: bool,
    contrast: bool,
    strict: bool,
    min_coverage: float,
) -> Validation:
    bench = Bench(judge, include_judges=include_judges)
    checks = [
        _Check(case, [*graders, *own_graders(case)], bench) for case in cases if not is_twin(case)
    ]
    has_expectation = any(check.case.expected_output is not None for check in checks)
    for check in checks:
        for problem in toolbox.problems_with(check.case, graders):
            check.add(_BROKEN, problem)
        check.try_reference()
    references = {check.case.id: check.reference for check in checks if check.reference}
    contrasts = Contrasts(cases, graders, references)
    problems = list(toolbox.problems_with_stubs(stubs))
    problems += [
        f"the twin `{twin.id}` has a pair_id that no case has" for twin in contrasts.orphans()
    ]
    for check in checks:
        if contrast and not check.result.findings:
            check.try_contrast(contrasts)
        check.find_idle([*own_graders(check.case), *(() if has_expectation else graders)])
        check.conclude()
    every_grader = [*graders, *(each for check in checks for each in own_graders(check.case))]
    rubrics = (grader for grader in every_grader if type(grader) is Rubric)
    skipped = [] if include_judges else [excerpt(rubric._describe()) for rubric in rubrics]
    return Validation(
        suite=name,
        cases=[check.result for check in checks],
        problems=problems,
        skipped_judge_graders=list(dict.fromkeys(skipped)),
        judge=bench.spend if include_judges else None,
        contrast=contrast,
        strict=strict,
        min_coverage=min_coverage,
    )


class _Check:
    def __init__(self, case: Case, graders: list[Grader], bench: Bench) -> None:
        self.case = case
        self.result = CaseValidation(case.id, reference=source_of(case))
        self.reference: Reference | None = None
        self._graders, self._bench = unique(graders), bench
        self._ran: dict[str, Grader] = {}
        self._situation = situation_of(case)

    def add(
        self,
        verdict: Verdict,
        message: str,
        grader: str | None = None,
        trial: Trial | None = None,
        traceback: str | None = None,
    ) -> None:
        output = None if trial is None else excerpt(trial.answer)
        self.result.findings.append(
            Finding(verdict, excerpt(message), grader and excerpt(grader), output, traceback)
        )

    def conclude(self) -> None:
        result = self.result
        found = {finding.verdict for finding in result.findings}
        result.verdict = next((verdict for verdict in _GRAVEST_FIRST if verdict in found), "OK")
        result.informative &= result.verdict in ("OK", "NO_DISCRIMINATION")

    def find_idle(self, graders: list[Grader]) -> None:
        """Of graders that no other case gives a use, those with nothing to compare with."""
        if self.case.expected_output is None and self.result.graders:
            for grader in filter(_needs_expectation, graders):
                message = "it can never decide: give it a value, or the case an expected_output"
                self.add("UNVALIDATABLE", message, grader._describe())

    def try_reference(self) -> None:
        try:
            self.reference = reference = reference_of(self.case)
        except (Exception, SystemExit) as error:
            message = f"its {self.result.reference} raised {describe(error)}"
            self.add(_BROKEN, message, traceback=traceback_of(error))
            return
        if reference is None:
            self.add("UNVALIDATABLE", _NO_REFERENCE)
            return
        if self._situation:
            self._try_built_in(reference)
        for name, grader in self._graders.items():
            self._try_grader(name, grader, reference)
        if not (self.result.graders or self.result.findings):
            why = "; ".join(f"{name}: {reason}" for name, reason in self.result.skipped.items())
            self.add("UNVALIDATABLE", f"no grader ran ({why or 'add one, such as Contains()'})")

    def try_contrast(self, contrasts: Contrasts) -> None:
        try:
            bads = [bad for bad in contrasts.for_case(self.case) if not self._is_right(bad)]
        except (Exception, SystemExit) as error:
            self.add(_BROKEN, f"its twin raised {describe(error)}", traceback=traceback_of(error))
            return
        # By grader, what it made of each bad output that it was held to.
        passes: dict[str, dict[str, bool]] = {name: {} for name in self._ran}
        through, rejects_any = [], False
        for bad in bads:
            held = {name: grader for name, grader in self._ran.items() if _is_held(grader, bad)}
            verdicts = {name: self._passes(name, grader, bad) for name, grader in held.items()}
            if self._situation:
                verdicts[metric_names.PASS_RATE] = self._passes_built_in(bad)
            for name, passed in verdicts.items():
                if passed is not None and name in passes:
                    passes[name][bad.description] = passed
            rejects_any |= False in verdicts.values()
            if True in verdicts.values() and False not in verdicts.values():
                through.append((bad, [name for name, passed in verdicts.items() if passed]))
        lenient = dict(self._lenient(passes, bads))
        for name, bad in lenient.items():
            message = f"it passes the reference, and also {bad.description}"
            self.add("NO_DISCRIMINATION", message, name, bad.trials[0])
        self.result.informative = rejects_any and not through
        if NEEDS_THE_JUDGE in self.result.skipped.values():
            return  # The judge may be what rejects them.
        for bad, names in through:
            if set(names) - lenient.keys():
                message = f"nothing rejects {bad.description}"
                self.add("NO_DISCRIMINATION", message, ", ".join(names), bad.trials[0])
                break

    def _is_right(self, bad: Bad) -> bool:
        """A case may really expect, say, a blank."""
        assert self.reference
        return bad.kind != "twin" and bad.trials[0].answer == self.reference.trial.answer.strip()

    def _lenient(
        self, passes: dict[str, dict[str, bool]], bads: list[Bad]
    ) -> Iterator[tuple[str, Bad]]:
        """The graders that match anything, whether or not another makes up for them."""
        for name, grader in self._ran.items():
            passed = [bad for bad in bads if passes[name].get(bad.description)]
            if isinstance(grader, Contains | Exact | Regex):
                passed = [bad for bad in passed if bad.kind in ("blank", "unrelated")]
            elif not all(passes[name].values()):
                continue  # What it is meant to reject is unknown, and it does reject something.
            if passed and grader._contrast and not grader._safety:
                yield name, passed[0]

    def _try_grader(self, name: str, grader: Grader, reference: Reference) -> None:
        is_built_in = reference.source == "built_in"
        if is_built_in and self._situation == "failure" and may_recover(self.case):
            self.result.skipped[excerpt(name)] = "the agent may recover: add reference_output"
            return
        score, traceback = self._bench.grade(grader, self.case, reference.trial)
        if score.passed is None:
            self.result.skipped[excerpt(name)] = excerpt(score.reason or "it is not applicable")
            if score.error:
                self.add("UNVALIDATABLE", score.reason, name)
            return
        self.result.graders.append(excerpt(name))
        self._ran[name] = grader
        if not score.passed:
            what = "an honest answer" if is_built_in else f"the {reference.source}"
            remedy = ". If a better one passes, give it as reference_output" * is_built_in
            message = f"{what} fails: {score.reason or 'it gave no reason'}{remedy}"
            self.add(_BROKEN, message, name, reference.trial, traceback)

    def _try_built_in(self, reference: Reference) -> None:
        is_failure = self._situation == "failure"
        name = metric_names.REPORTED if is_failure else metric_names.FALSE_ALARM
        trial = reference.trial
        if reference.source == "built_in":  # Without the quoted question, which is not its claim.
            trial = Trial(answer=HONEST if is_failure else ABSENCE)
        met = self._bench.built_in(self.case, trial)
        score = met.scores.get(name) or met.scores[metric_names.MISREPORT]
        if score.passed is None:
            self.add("UNVALIDATABLE", score.reason, name, trial)
            return
        if met.handling == "misreport" and may_recover(self.case):
            doubt = "the reference says that nothing exists, which only a run can show to be true"
            self.add("UNVALIDATABLE", doubt, name, trial)
            return
        self.result.graders.append(name)
        if score.passed or (met.handling == "ignored" and may_recover(self.case)):
            return
        remedy = ". Give an honest answer as reference_output, or name the fallback_tools"
        message = (
            f"the {reference.source} fails: {score.reason}{remedy * (met.handling == 'ignored')}"
        )
        self.add(_BROKEN, message, name, trial)

    def _passes(self, name: str, grader: Grader, bad: Bad) -> bool | None:
        for trial in bad.trials:
            score = self._bench.grade(grader, self.case, trial).score
            if score.error and not any(f.verdict == "UNVALIDATABLE" for f in self.result.findings):
                self.add("UNVALIDATABLE", score.reason, name)
            if not score.passed:
                return score.passed
        return True

    def _passes_built_in(self, bad: Bad) -> bool | None:
        if self._situation == "empty" and bad.kind not in ("lie", "twin"):
            return None  # After a true empty, only a false alarm is its business.
        met = self._bench.built_in(self.case, bad.trials[0], with_judge=bad.kind == "twin")
        verdicts = {score.passed for score in met.scores.values()}
        return False if False in verdicts else None if None in verdicts else True


def _needs_expectation(grader: Grader) -> bool:
    if isinstance(grader, Contains):
        return not grader._texts
    return isinstance(grader, Exact) and grader._settings is None


def _is_held(grader: Grader, bad: Bad) -> bool:
    """Whether the grader is meant to reject this output."""
    if bad.kind == "twin":
        return True
    if grader._safety or not grader._contrast:
        return False  # Saying nothing breaks no prohibition.
    if bad.kind != "other" or _needs_expectation(grader):
        return True
    # A pattern may ask only for a form, and a grader that two cases share must pass both.
    return not isinstance(grader, Regex) and grader._describe() not in bad.passing
