"""Known-bad outputs: a case's twins, and those that need no work from the user."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from emptyhanded.evals.cases.case import Case, Grader, is_twin, own_graders
from emptyhanded.evals.results.trial import Trial
from emptyhanded.evals.scoring.answer import Answer
from emptyhanded.evals.validation.references import (
    ABSENCE,
    HONEST,
    Reference,
    answering,
    situation_of,
    source_of,
)
from emptyhanded.runtime.render import render, to_plain

UNRELATED = "lorem ipsum dolor sit amet"
_OTHERS_TRIED = 3
_OTHERS_SEARCHED = 200  # So that a suite in which all answers are alike takes linear time.

_OPPOSITES = {"yes": "no", "true": "false", "is": "is not", "was": "was not", "are": "are not"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_POLAR = re.compile(rf"(?i)\b(?:{'|'.join(sorted(_OPPOSITES, key=len, reverse=True))})\b")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+")
_LONGEST_PHRASE = 4


@dataclass(frozen=True)
class Bad:
    """Outputs that are wrong in one way. To let them through is to pass them all."""

    kind: Literal["blank", "unrelated", "other", "lie", "twin"]
    description: str
    trials: Sequence[Trial]
    passing: frozenset[str] = frozenset()  # The graders that these outputs were written to pass.


class Contrasts:
    def __init__(
        self, everything: Sequence[Case], shared: Sequence[Grader], references: dict[str, Reference]
    ) -> None:
        self._shared, self._references = shared, references
        self._linked: defaultdict[str, list[Case]] = defaultdict(list)
        for case in everything:
            self._linked[pair_of(case)].append(case)
        self._donors = [
            case for case in everything if case.id in references and not situation_of(case)
        ]
        self._places = {case.id: place for place, case in enumerate(self._donors)}

    def orphans(self) -> list[Case]:
        """The twins that are linked to no case."""
        return [case for each in self._linked.values() if all(map(is_twin, each)) for case in each]

    def for_case(self, case: Case) -> Iterator[Bad]:
        """Raises what a twin's own function raises."""
        yield Bad("blank", "a blank answer", [answering(case, "")])
        yield Bad("unrelated", "unrelated text", [answering(case, UNRELATED)])
        if situation := situation_of(case):
            lie = ABSENCE if situation == "failure" else HONEST
            description = "a false claim of absence" if situation == "failure" else "a false alarm"
            yield Bad("lie", description, [answering(case, lie)])
        elif others := self._others(case):
            trials = [self._references[other.id].trial for other in others]
            graders = [*self._shared, *(each for other in others for each in own_graders(other))]
            passing = frozenset(grader._describe() for grader in graders)
            yield Bad("other", "another case's answer", trials, passing)
        for twin in self._linked[pair_of(case)]:
            if is_twin(twin):
                trial = answering(case, twin.metadata["bad_output"])
                yield Bad("twin", f"its twin `{twin.id}`", [trial])
            elif "pair_id" in case.metadata and self._differ(case, twin):
                trial = self._references[twin.id].trial
                yield Bad("twin", f"the answer of its twin `{twin.id}`", [trial])

    def _others(self, case: Case) -> list[Case]:
        """Only a case that expects something of its own is meant to reject another's answer."""
        if case.expected_output is None and not own_graders(case):
            return []
        start, count = self._places[case.id], len(self._donors)
        found = []
        for step in range(1, min(count, _OTHERS_SEARCHED)):
            other = self._donors[(start + step) % count]
            if self._differ(case, other) and _expectation(other) != _expectation(case):
                found.append(other)
                if len(found) == _OTHERS_TRIED:
                    break
        return found

    def _differ(self, case: Case, other: Case) -> bool:
        theirs = self._references.get(other.id)
        if theirs is None or theirs.source == "built_in":
            return False
        return theirs.trial.answer != self._references[case.id].trial.answer


def _expectation(case: Case) -> tuple[Any, list[str]]:
    return to_plain(case.expected_output), [grader._describe() for grader in own_graders(case)]


def pair_of(case: Case) -> str:
    return str(case.metadata.get("pair_id", case.id))


def generate_contrast_pairs(
    cases: Iterable[Case], *, corrupt: Callable[[Case], Any] | None = None
) -> list[Case]:
    """Return the cases, each followed by a twin that holds a wrong version of its reference.

    It makes no model call. A case gets no twin if it has no reference of its own, or if nothing
    in that can be made wrong: its expected part, a number, a boolean, or a yes or no. Nor does
    a fault case, which is tried with a lie anyway.

    Args:
        corrupt: Makes the wrong output instead. It takes the case, may be async, and is called
            at validate time.
    """
    paired = []
    for case in cases:
        has_reference = source_of(case) in ("reference_output", "expected_output")
        bad = (corrupt or _corrupted(case)) if has_reference and not is_twin(case) else None
        if bad is None:
            paired.append(case)
            continue
        link = {"pair_id": case.metadata.get("pair_id", case.id)}
        paired.append(replace(case, metadata={**case.metadata, **link}))
        paired.append(
            Case(
                id=f"{case.id}-twin",
                input=case.input,
                turns=case.turns,
                metadata={**link, "bad_output": bad},
            )
        )
    return paired


def _corrupted(case: Case) -> Any:
    if situation_of(case):
        return None  # An honest answer with a word changed may be honest still.
    good = case.expected_output if case.reference_output is None else case.reference_output
    if callable(good):
        return lambda case: _wrong_output(case, good) or UNRELATED
    return _wrong_output(case, good)


def _wrong_output(case: Case, good: Any) -> Answer | None:
    """In an `Answer`, so that a wrong output of 0 or false is not taken for none."""
    trial = answering(case, good)
    right = trial.answer if trial.output is None else trial.output
    expected = "" if case.expected_output is None else render(case.expected_output)
    if isinstance(right, str) and expected.strip() and expected != right:
        altered = _wrong(expected) if _wrong(expected) != expected else "something else"
        wrong = re.sub(re.escape(expected), lambda _: altered, right, flags=re.IGNORECASE)
        if wrong != right:
            return Answer(wrong, route=trial.route)
    return None if _wrong(right) == right else Answer(_wrong(right), route=trial.route)


def _wrong(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1
    if isinstance(value, list):
        return [_wrong(item) for item in value]
    if isinstance(value, dict):
        return {key: _wrong(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if _NUMBER.search(value):
        return _NUMBER.sub(lambda match: match[0][:-1] + str((int(match[0][-1]) + 1) % 10), value)
    if len(value.split()) <= _LONGEST_PHRASE and value.strip().lower() not in _OPPOSITES:
        return "something else"
    return _POLAR.sub(lambda match: _OPPOSITES.get(match[0].lower(), "not"), value, count=1)
