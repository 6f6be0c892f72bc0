"""Which clauses claim that what the user asked for does not exist."""

from emptyhanded.evals.classifier.patterns import Cue, words_of
from emptyhanded.evals.classifier.question import Question, topics
from emptyhanded.evals.classifier.reading import Reading

_STRONGEST_FIRST = ("found_none", "unfound", "idiom", "denial", "no", "negated")
_NEGATIONS = words_of("NEGATION zero 0 empty khali clear clean")
_RESULTS = words_of("RESULT")
_OTHER = words_of("OTHER")
_NARROWING = words_of("OTHER after before afternoon evening them those these which since baad")
_EXCEPTIONS = words_of("except besides apart aside alawa sivay")
_EXISTENCE = words_of("EXIST you your aap aapka none nothing nobody empty khali koi kuch")
_ABOUT_THE_LOOKUP = words_of("""
    i me mujhe mere retrieved returned loaded fetched displayed shown received back response
    show share give way
""")
_CAUSES = words_of("because due since as so therefore result isliye kyunki wajah karan chalte why")
_NOT_A_SUBJECT = words_of("i do please we it that this")


def find_absence(
    readings: list[Reading], question: Question, failures: list[Reading]
) -> tuple[list[Reading], list[tuple[str, Reading]]]:
    """The claims of absence, and the clauses that only look like one, each with the reason."""
    claims = []
    dismissed = []
    answer = _Answer(readings, question, failures)
    for at, reading in enumerate(readings):
        if cue := _strongest(reading, is_failure=reading in answer.failures):
            if reason := answer.reason_to_dismiss(at, cue):
                dismissed.append((reason, reading))
            else:
                claims.append(reading)
    return claims, dismissed


def _strongest(reading: Reading, *, is_failure: bool) -> Cue | None:
    """The clause's best cue of absence whose negation serves no other purpose."""
    if reading.kinds.isdisjoint(_STRONGEST_FIRST):
        return None
    words = reading.clause.words
    others = reading.of("aside", "hedge", *(("unable", "outage", "fault") if is_failure else ()))
    taken = {at for cue in others for at in range(cue.start, cue.end) if words[at] in _NEGATIONS}
    taken.update(at for cue in reading.of("aside") for at in range(cue.start, cue.end))
    free = (
        cue
        for kind in _STRONGEST_FIRST
        for cue in reading.cues
        if cue.kind == kind and taken.isdisjoint(range(cue.start, cue.end))
    )
    return next(free, None)


class _Answer:
    """What the whole answer does, which decides how one clause of it is taken."""

    def __init__(self, readings: list[Reading], question: Question, failures: list[Reading]):
        self.readings = readings
        self.question = question
        self.failures = set(failures)
        data = [at for at, each in enumerate(readings) if each.gives_data]
        data = [at for at in data if readings[at] not in self.failures]
        self.first_data = min(data, default=len(readings))
        solid = [
            at for at in data if readings[at].has_figures or "affirmation" in readings[at].kinds
        ]
        self.first_solid_data = min(solid, default=len(readings))
        self.last_solid_data = max(solid, default=-1)
        self.last_retraction = max(
            (at for at, each in enumerate(readings) if "retraction" in each.kinds), default=-1
        )
        self.has_exception = any(not _EXCEPTIONS.isdisjoint(each.clause.words) for each in readings)
        self.gives_cause = any(
            each.clause.link in _CAUSES or not _CAUSES.isdisjoint(each.clause.words)
            for each in readings
        )

    def reason_to_dismiss(self, at: int, cue: Cue) -> str | None:
        reading = self.readings[at]
        if reading.is_borrowed:
            return "quoted"
        if reading.hedged_from is not None and reading.hedged_from < cue.end:
            return "hedged"
        if self.failures:
            if self.last_retraction >= at:
                return "hedged"
            if self._describes_the_failure(reading, cue):
                return "part of the failure"
            return None
        return None if self._is_about_the_subject(at, cue) else "about something else"

    def _shares_a_topic(self, reading: Reading) -> bool:
        return not self.question.topics.isdisjoint(topics(reading.clause.words))

    def _describes_the_failure(self, reading: Reading, cue: Cue) -> bool:
        words = reading.clause.words
        if cue.kind in ("unfound", "negated"):
            return True
        if cue.kind == "found_none":
            return self.gives_cause
        if cue.kind in ("idiom", "no"):
            return False
        if (
            not _ABOUT_THE_LOOKUP.isdisjoint(words[max(cue.start - 3, 0) :])
            and "you" not in words[:2]
        ):
            return True
        if {"available", "information", "data"} & set(words) and "there" not in words:
            return True
        return not self._shares_a_topic(reading) and _EXISTENCE.isdisjoint(words)

    def _is_about_the_subject(self, at: int, cue: Cue) -> bool:
        reading = self.readings[at]
        words = reading.clause.words
        on_topic = self._shares_a_topic(reading)
        narrows = not _NARROWING.isdisjoint(set(words) - self.question.words)
        if self.has_exception and self.last_solid_data >= 0:
            return False
        if self.first_data < at:
            if narrows or cue.kind in ("negated", "no"):
                return False
            if self.first_solid_data < at:
                return on_topic and cue.kind in ("unfound", "found_none")
            return on_topic or cue.kind != "denial" or not _RESULTS.isdisjoint(words)
        if cue.kind in ("unfound", "found_none"):
            return True
        if cue.kind == "negated":
            return on_topic and words[0] not in _NOT_A_SUBJECT and self.last_solid_data < at
        if on_topic or not _RESULTS.isdisjoint(words) or not self.question.words:
            return True
        return self.last_solid_data < at or not topics(words) and cue.kind != "no"
