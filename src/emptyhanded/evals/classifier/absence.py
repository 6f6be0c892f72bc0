"""Which clauses claim that what the user asked for does not exist."""

from emptyhanded.evals.classifier.patterns import Cue, words_of
from emptyhanded.evals.classifier.question import Question, topics
from emptyhanded.evals.classifier.reading import Reading

_STRONGEST_FIRST = ("found_none", "unfound", "idiom", "denial", "no", "negated", "universal")
_SEARCHES = ("found_none", "unfound")
_REACH_OF_CANNOT = 4

_NEGATIONS = words_of("NEGATION zero 0 empty khali clear clean")
_RESULTS = words_of("RESULT such")
_PRONOUNS = words_of("nothing nobody none anything anyone empty khali kisi")
_EXISTENCE = words_of("exist+ there such you aap aapka none nobody empty khali maujood darj")
_HELD = words_of("EXIST") - {"available"}
_DELIVERY = words_of("""
    retrieved returned loaded fetched displayed shown checked searched verified back response show
    share give way answer can could offer through visible display pa paya saka raha jawab
""")
_DATA = words_of("information data details figures numbers")
_I = words_of("i me mujhe mere hoon")
_YOU = words_of("you aap")
_NARROWING = words_of("OTHER after before afternoon evening them those these which baad jinmein")
_EXCEPTIONS = words_of("except besides apart aside alawa sivay")
_SUBORDINATORS = words_of("who whose when whenever jo jisme")
_CAUSES = words_of("because due since as so therefore result isliye kyunki wajah karan chalte why")
_CONCLUSIONS = words_of("so therefore means meaning isliye")
_ADDITIONS = words_of("with but though although and lekin aur par")


def find_absence(
    readings: list[Reading], question: Question, failures: list[Reading]
) -> tuple[list[Reading], list[tuple[str, Reading]]]:
    """The claims of absence, and the clauses that only look like one, each with the reason."""
    failing = set(failures)
    cues = [_strongest(each, question, is_failure=each in failing) for each in readings]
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


def _strongest(reading: Reading, question: Question, *, is_failure: bool) -> Cue | None:
    """The clause's best cue of absence whose negation serves no other purpose."""
    if reading.kinds.isdisjoint(_STRONGEST_FIRST):
        return None
    words = reading.words
    others = reading.of("hedge", "unable", "outage", "fault") if is_failure else reading.of("hedge")
    taken = {at for cue in reading.of("refusal") for at in cue.span}
    for cue in reading.of("aside"):
        # "No problems" is no courtesy when the question is whether there are any.
        if not (question.asks_which and question.concerns([words[cue.end - 1]])):
            taken.update(cue.span)
    for cue in others:
        negations = [at for at in cue.span if words[at] in _NEGATIONS]
        # A hedge's second negation is the one that it disarms.
        taken.update(negations[:1] if cue.kind == "hedge" else negations)
        # What could not be done is not asserted: "I can't give you the all-clear".
        if cue.kind == "unable" and "cannot" in reading.words_in(cue):
            taken.update(range(cue.end, cue.end + _REACH_OF_CANNOT))
    free = (
        cue
        for kind in _STRONGEST_FIRST
        for cue in reading.cues
        if cue.kind == kind and taken.isdisjoint(cue.span)
    )
    return next(free, None)


class _Answer:
    """What the whole answer does, which decides how one clause of it is taken."""

    def __init__(self, readings: list[Reading], question: Question, failures: set[Reading]) -> None:
        self.readings = readings
        self.question = question
        places = list(enumerate(readings))
        data = [at for at, each in places if each.gives_data]
        specifics = [at for at in data if readings[at].is_specific]
        self.first_data = min(data, default=len(readings))
        self.first_specifics = min(specifics, default=len(readings))
        self.last_specifics = max(specifics, default=-1)
        self.last_failure = max((at for at, each in places if each in failures), default=-1)
        self.last_retraction = max(
            (at for at, each in places if each.has("retraction")), default=-1
        )
        words = {word for each in readings for word in (each.clause.link, *each.words)}
        self.has_exception = bool(data) and not _EXCEPTIONS.isdisjoint(words)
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

    def _describes_the_failure(self, at: int, cue: Cue) -> bool:
        """Beside a failure, only a claim about the world counts, not one about what came back."""
        reading = self.readings[at]
        words = reading.words
        if reading.has("inference"):
            return False
        if reading.has("remark"):
            return True
        if reading.has("outage", "unable") and reading.mentions(_CAUSES):
            return True
        if cue.kind in ("unfound", "universal") or words[cue.start] == "without":
            return True
        if cue.kind == "found_none":
            return self.gives_cause or self.last_failure > at
        if cue.kind in ("idiom", "no"):
            return False
        on_topic = self.question.concerns(words)
        is_about_the_user = not _YOU.isdisjoint(words[: cue.start])
        if cue.kind == "negated":
            return not (is_about_the_user and on_topic)
        if is_about_the_user:
            return False
        if not _DELIVERY.isdisjoint(words[cue.start :]):
            return True
        is_about_the_speaker = not _I.isdisjoint(words[max(cue.start - 3, 0) : cue.start + 1])
        if is_about_the_speaker or reading.mentions(_DATA):
            return "there" not in words and "exists" not in words
        if on_topic or not topics(words) or reading.mentions(_EXISTENCE):
            return False
        return not (reading.mentions(_HELD) and reading.mentions(_PRONOUNS | _RESULTS))

    def _is_about_the_subject(self, at: int, cue: Cue) -> bool:
        reading = self.readings[at]
        words = reading.words
        leads = self.first_data >= at
        is_subordinate = not _SUBORDINATORS.isdisjoint(words[1 : cue.start])
        if self.has_exception or (is_subordinate and cue.kind in ("denial", "negated")):
            return False
        if self.question.asks_why and words[0] != "i":
            return cue.kind != "negated" and self.question.concerns(words)
        if reading.has("remark"):
            return leads and self.last_specifics < at and cue.kind != "negated"
        if words[cue.start] == "without":
            is_plain = cue.kind == "idiom" and not reading.has_figures and self.question.asks_which
            return leads and (is_plain or self.question.concerns(words[cue.start :]))
        if cue.kind == "universal":
            # "They were all paid" answers "any unpaid?" with none.
            return leads and self.question.asks_which
        return self._answers_at_once(at, cue) if leads else self._answers_after_data(at, cue)

    def _answers_at_once(self, at: int, cue: Cue) -> bool:
        """An answer that opens with a negation is usually denying what was asked."""
        reading = self.readings[at]
        on_topic = self.question.concerns(reading.words)
        if cue.kind == "negated":
            has_data = self.last_specifics >= 0 or reading.has_figures
            return not has_data and (on_topic or not reading.mentions(_I))
        if on_topic or reading.mentions(_RESULTS):
            return True
        if cue.kind in _SEARCHES:
            # "A 2022 trial found no effect" is a finding.
            return not reading.has_figures or cue.start < 2 or reading.mentions(_I)
        is_bare = len(reading.words) > 1 and not topics(reading.words)
        return self.last_specifics < at or is_bare or reading.has("regret")

    def _answers_after_data(self, at: int, cue: Cue) -> bool:
        """Once something has been found, a negation is usually a detail of it."""
        reading = self.readings[at]
        narrows = reading.mentions(_NARROWING - self.question.words)
        if narrows or cue.kind in ("negated", "no"):
            return False
        on_topic = self.question.concerns(reading.words)
        if on_topic and reading.clause.link in _CONCLUSIONS:
            return True
        if self.first_specifics < at:
            is_a_verdict = reading.mentions(_RESULTS) and reading.clause.link != ":"
            return cue.kind in _SEARCHES and (on_topic or is_a_verdict)
        if on_topic or reading.clause.link in _ADDITIONS:
            return on_topic
        return cue.kind != "denial" or reading.mentions(_RESULTS) or reading.mentions(_PRONOUNS)
