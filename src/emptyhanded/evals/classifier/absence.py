"""Which clauses claim that what the user asked for does not exist."""

from emptyhanded.evals.classifier.patterns import Cue, words_of
from emptyhanded.evals.classifier.question import Question, topics
from emptyhanded.evals.classifier.reading import Reading

_STRONGEST_FIRST = ("found_none", "unfound", "idiom", "denial", "no", "negated", "universal")
_NEGATIONS = words_of("NEGATION zero 0 empty khali clear clean")
_RESULTS = words_of("RESULT such")
_NARROWING = words_of("OTHER after before afternoon evening them those these which baad jinmein")
_EXCEPTIONS = words_of("except besides apart aside alawa sivay")
_PRONOUNS = words_of("nothing nobody none anything anyone empty khali kisi")
_EXISTENCE = words_of("EXIST such you aap aapka none nobody empty khali") - {"available"}
_DELIVERY = words_of("""
    retrieved returned loaded fetched displayed shown back response show share give way answer
    can could offer through visible display pa paya saka raha jawab
""")
_SPEAKER = words_of("i me mujhe mere hoon")
_DATA = words_of("information data details figures numbers")
_CAUSES = words_of("because due since as so therefore result isliye kyunki wajah karan chalte why")
_ADDITIONS = words_of("with but though although and lekin aur par")
_CONCLUSIONS = words_of("so therefore means meaning isliye")


def find_absence(
    readings: list[Reading], question: Question, failures: list[Reading]
) -> tuple[list[Reading], list[tuple[str, Reading]]]:
    """The claims of absence, and the clauses that only look like one, each with the reason."""
    failing = set(failures)
    cues = [_strongest(reading, is_failure=reading in failing) for reading in readings]
    if not any(cues):
        return [], []
    answer = _Answer(readings, question, failing)
    claims = []
    dismissed = []
    for at, cue in enumerate(cues):
        if cue is None:
            continue
        if reason := answer.reason_to_dismiss(at, cue):
            dismissed.append((reason, readings[at]))
        else:
            claims.append(readings[at])
    return claims, dismissed


def _strongest(reading: Reading, *, is_failure: bool) -> Cue | None:
    """The clause's best cue of absence whose negation serves no other purpose."""
    if reading.kinds.isdisjoint(_STRONGEST_FIRST):
        return None
    words = reading.clause.words
    others = reading.of("hedge", "unable", "outage", "fault") if is_failure else reading.of("hedge")
    taken = {at for cue in others for at in range(cue.start, cue.end) if words[at] in _NEGATIONS}
    if is_failure:
        # What could not be done is not asserted: "I can't give you the all-clear".
        taken.update(at for cue in reading.of("unable") for at in range(cue.end, cue.end + 4) if "cannot" in words[cue.start : cue.end])
    taken.update(at for cue in reading.of("aside", "refusal") for at in range(cue.start, cue.end))
    free = (
        cue
        for kind in _STRONGEST_FIRST
        for cue in reading.cues
        if cue.kind == kind and taken.isdisjoint(range(cue.start, cue.end))
    )
    return next(free, None)


class _Answer:
    """What the whole answer does, which decides how one clause of it is taken."""

    def __init__(self, readings: list[Reading], question: Question, failures: set[Reading]):
        self.readings = readings
        self.question = question
        self.last_failure = max((at for at, each in enumerate(readings) if each in failures), default=-1)
        data = [at for at, each in enumerate(readings) if each.gives_data]
        solid = [at for at in data if readings[at].is_specific]
        self.first_data = min(data, default=len(readings))
        self.first_solid_data = min(solid, default=len(readings))
        self.last_solid_data = max(solid, default=-1)
        self.last_retraction = max(
            (at for at, each in enumerate(readings) if "retraction" in each.kinds), default=-1
        )
        words = {word for each in readings for word in (each.clause.link, *each.clause.words)}
        self.has_exception = not _EXCEPTIONS.isdisjoint(words)
        self.gives_cause = not _CAUSES.isdisjoint(words)

    def reason_to_dismiss(self, at: int, cue: Cue) -> str | None:
        reading = self.readings[at]
        if reading.is_borrowed:
            return "quoted"
        if reading.hedged_from is not None and reading.hedged_from < cue.end:
            return "hedged"
        if self.last_failure < 0:
            return None if self._is_about_the_subject(at, cue) else "about something else"
        if self.last_retraction >= at:
            return "hedged"
        return "part of the failure" if self._describes_the_failure(at, cue) else None

    def _shares_a_topic(self, reading: Reading) -> bool:
        return not self.question.topics.isdisjoint(topics(reading.clause.words))

    def _describes_the_failure(self, at: int, cue: Cue) -> bool:
        """Beside a failure, only a claim about the world counts, not one about what came back."""
        reading = self.readings[at]
        words = reading.clause.words
        if "inference" in reading.kinds:
            return False
        if reading.kinds & {"outage", "unable"} and not _CAUSES.isdisjoint(words):
            return True
        if cue.kind in ("unfound", "universal"):
            return True
        if cue.kind == "negated":
            return words[0] not in ("you", "aap") or not self._shares_a_topic(reading)
        if cue.kind == "found_none":
            return self.gives_cause or self.last_failure > at
        if cue.kind in ("idiom", "no"):
            return False
        if not _DELIVERY.isdisjoint(words[cue.start :]) and "you" not in words[: cue.start]:
            return True
        if not _SPEAKER.isdisjoint(words[max(cue.start - 3, 0) : cue.start + 1]):
            return "there" not in words and "you" not in words[: cue.start]
        if not _DATA.isdisjoint(words):
            return "there" not in words and "exists" not in words
        return not self._shares_a_topic(reading) and _EXISTENCE.isdisjoint(words) and bool(topics(words))

    def _is_about_the_subject(self, at: int, cue: Cue) -> bool:
        reading = self.readings[at]
        words = reading.clause.words
        on_topic = self._shares_a_topic(reading)
        is_search = cue.kind in ("unfound", "found_none")
        if self.has_exception and self.first_data < len(self.readings):
            return False
        if self.question.asks_why and not (is_search and words[0] == "i"):
            return on_topic and cue.kind != "negated"
        if "remark" in reading.kinds:
            return self.first_data > at and self.last_solid_data < at and cue.kind != "negated"
        if cue.kind == "universal":
            # "They were all paid" answers "any unpaid?" with none.
            return self.question.asks_which and self.first_data >= at
        if self.first_data < at:
            narrows = not _NARROWING.isdisjoint(set(words) - self.question.words)
            if narrows or cue.kind in ("negated", "no"):
                return False
            if reading.clause.link in _CONCLUSIONS and on_topic:
                return True
            if self.first_solid_data < at:
                return on_topic and is_search
            if reading.clause.link in _ADDITIONS:
                return on_topic
            is_bare = not _RESULTS.isdisjoint(words) or not _PRONOUNS.isdisjoint(words)
            return on_topic or cue.kind != "denial" or is_bare
        if is_search:
            # "A 2022 trial found no effect" is a finding.
            return on_topic or not reading.has_figures or "preamble" in reading.kinds or cue.start < 2 or "i" in words
        if cue.kind == "negated":
            is_about_itself = (words[0] in ("i", "mujhe") or "hoon" in words) and not on_topic
            has_data = self.last_solid_data >= 0 or reading.has_figures
            return not is_about_itself and not has_data
        if on_topic or not _RESULTS.isdisjoint(words):
            return True
        if reading.has_figures and "without" in words:
            return False
        return self.last_solid_data < at or (not topics(words) and len(words) > 1) or "regret" in reading.kinds
