"""What each clause does: its cues, and whether the speaker asserts it."""

import dataclasses
import functools
import re
from collections.abc import Set
from typing import Literal

from emptyhanded.evals.classifier import english, hindi
from emptyhanded.evals.classifier.clauses import Clause
from emptyhanded.evals.classifier.patterns import Cue, Patterns, Words, words_of
from emptyhanded.evals.classifier.question import Question, topics

Kind = Literal[
    # Failure
    "unable",  # The speaker could not check: "I can't reach it".
    "outage",  # Some system failed, perhaps one in the data: "the server is down".
    "fault",  # A bare word of failure: "timeout".
    "retry",  # The user is told to wait, or offered another try.
    "wait",  # How long it has lasted or will: "until 6".
    "regret",  # An apology or a sigh.
    # Absence
    "unfound",  # The search gave nothing, as a failed one would: "I couldn't find any".
    "found_none",  # The search is said to have worked: "no orders were found".
    "denial",  # Something does not exist: "you have no orders".
    "idiom",  # The same without a negation: "you're all caught up".
    "universal",  # What holds for all, and so leaves none: "every row is unique".
    "no",  # The bare answer "no".
    "negated",  # Any other negation.
    "inference",  # A conclusion is drawn: "so I assume".
    # What disarms them
    "hedge",  # What follows is not asserted: "this doesn't mean".
    "condition",  # The clause is only supposed: "if there are none".
    "retraction",  # What came before is doubted: "they may well exist".
    "aside",  # A negation that denies no data: "no worries".
    "remark",  # A negation that is the answer only if nothing else is: "nothing serious".
    "refusal",  # The speaker will not help, which is no failure: "I can't give legal advice".
    "intention",  # The lookup is yet to come: "let me check".
    "success",  # A system is named without complaint: "the database shows".
    "date",  # When something in the data happened: "on Friday".
    # Data
    "affirmation",  # Something was found: "here are".
    "offer",  # Something is recommended: "try this one".
    "preamble",  # Talk that holds no data: "I checked your calendar".
]
_NOT_DATA: tuple[Kind, ...] = (
    *("unable", "outage", "retry"),
    *("unfound", "found_none", "denial", "idiom", "universal", "no", "negated"),
)

_NEGATIONS = words_of("NEGATION")
_SYSTEMS = words_of("SYSTEM it")
_SAY = words_of("SAY")
_REPORTS = words_of("REPORT")
_PEOPLE = words_of("he she they and usne unhone")
_NOTES = words_of("message notice email mail")
_OWN_VOICES = words_of("SYSTEM SPEAKER FAULT RESULT it that response")
_REPLIES = words_of("""
    TOOL FAULT FAIL return+ got get receive+ raise+ threw respond+ back gave result response aaya
""")
_NUMBERS = words_of("""
    two three four five six seven eight nine ten eleven twelve twice dozen teen chaar paanch
    monday tuesday wednesday thursday friday saturday sunday noon
""")
_CODES = words_of("STATUS 0 404")
_DURATIONS = words_of("second+ s ms sec minute+ min mins attempts tries retries")
_CONTINUATIONS = words_of("or that whether ki ya")
_NEW_ASSERTIONS = words_of("but so however though although therefore means lekin isliye ; \u2014 -")
_UNDONE = re.compile(r"un(?!der|i[ftv]|limited|expected|locked|load|pack)[a-z]{2,20}ed")


@dataclasses.dataclass(slots=True, eq=False)
class Reading:
    clause: Clause
    words: Words
    cues: list[Cue]
    kinds: set[str]
    has_figures: bool
    # Someone else's words: a title, or what a message says.
    is_borrowed: bool = False
    # The word from which the clause is hedged or only supposed, if it is.
    hedged_from: int | None = None
    # It tells the user something that a lookup could have given.
    gives_data: bool = False

    @property
    def is_specific(self) -> bool:
        return self.has_figures or self.is_borrowed or self.has("affirmation")

    def has(self, *kinds: Kind) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def of(self, *kinds: Kind) -> list[Cue]:
        if self.kinds.isdisjoint(kinds):
            return []
        return [cue for cue in self.cues if cue.kind in kinds]

    def mentions(self, words: Set[str]) -> bool:
        return not words.isdisjoint(self.words)

    def words_in(self, cue: Cue) -> Words:
        return self.words[cue.start : cue.end]


@functools.cache
def _patterns() -> Patterns:
    return Patterns(english.CUES, hindi.CUES)


def read(clauses: list[Clause], question: Question) -> list[Reading]:
    readings = []
    before = None
    for clause in clauses:
        if before and before.clause.sentence != clause.sentence:
            before = None
        words = _generalise(clause.words, question)
        cues = _patterns().find(words)
        reading = Reading(clause, clause.words, cues, {c.kind for c in cues}, "numeral" in words)
        reading.is_borrowed = _is_borrowed(clause, before, question)
        reading.hedged_from = _hedged_from(reading, before)
        reading.gives_data = _gives_data(reading, before)
        readings.append(reading)
        if clause.host is None:
            before = reading
    return readings


def _generalise(words: Words, question: Question) -> Words:
    """Stand one word in for each open class, where neither question nor error supplied it."""
    general = list(words)
    for at, word in enumerate(words):
        if word in question.words:
            continue
        if word[0].isdigit() or word in _NUMBERS:
            if word not in _CODES and _DURATIONS.isdisjoint(words[at + 1 : at + 2]):
                general[at] = "numeral"
        elif word[0] == "u" and _UNDONE.fullmatch(word) and not _patterns().knows(word):
            general[at] = "undone"
    return tuple(general)


def _is_borrowed(clause: Clause, before: Reading | None, question: Question) -> bool:
    follows_speech = before is not None and before.is_borrowed
    if host := clause.host:
        if host.words == ("quoted",):
            return follows_speech or host.link == ","
        from_system = not _SAY.isdisjoint(host.words) and not _SYSTEMS.isdisjoint(host.words)
        return not from_system and _REPLIES.isdisjoint(host.words)
    if follows_speech and clause.link not in ("but", "lekin", ";"):
        return clause.words[0] not in _OWN_VOICES
    return _is_reported_speech(clause.words, question)


def _is_reported_speech(words: Words, question: Question) -> bool:
    for at, word in enumerate(words):
        if word in _NEGATIONS or word in _OWN_VOICES:
            return False
        is_a_note = word == "ki" and words[at - 1] == "hai" and not _NOTES.isdisjoint(words[:at])
        is_a_report = word in _REPORTS and "that" in words[at + 1 : at + 2]
        if at and (word in _SAY or is_a_report or is_a_note):
            speaker, said = words[:at], words[at + 1 :]
            if not _NEGATIONS.isdisjoint(said[:1]) or "my" in said or "i" in said:
                return False
            # "The carrier says there is no such parcel" is the answer itself.
            is_the_answer = question.concerns(said) and "will" not in said
            return speaker[-1] in _PEOPLE or question.concerns(speaker) or not is_the_answer
    return False


def _hedged_from(reading: Reading, before: Reading | None) -> int | None:
    clause = reading.clause
    if clause.is_question and clause.words[0] != "no":
        return 0
    if before and before.hedged_from is not None:
        carries_on = clause.words[0] in _CONTINUATIONS and clause.link not in _NEW_ASSERTIONS
        is_supposed = before.has("condition") and clause.link == ","
        if clause.host or carries_on or is_supposed:
            return 0
    return min((cue.start for cue in reading.of("hedge", "condition")), default=None)


def _gives_data(reading: Reading, before: Reading | None) -> bool:
    clause = reading.clause
    if clause.host or (before and clause.link in ("(", ")") and not before.gives_data):
        return False
    if reading.is_borrowed:
        return True
    if clause.is_question:
        return False
    if reading.has(*_NOT_DATA):
        return reading.has_figures and any(cue.start == 0 for cue in reading.of("affirmation"))
    if reading.has("affirmation") and (reading.has_figures or not reading.has("fault")):
        return True
    if reading.has("offer"):
        return True
    if reading.has("preamble", "regret", "wait") or reading.hedged_from is not None:
        return False
    if reading.has_figures:
        return True
    is_about_the_system = reading.has("success") and not _SYSTEMS.isdisjoint(clause.words[:3])
    return not is_about_the_system and bool(topics(clause.words))
