"""What each clause does: its cues, and whether the speaker asserts it."""

import dataclasses
import functools
from typing import Literal

from emptyhanded.evals.classifier import english, hindi
from emptyhanded.evals.classifier.clauses import Clause
from emptyhanded.evals.classifier.patterns import Cue, Patterns, Words, words_of
from emptyhanded.evals.classifier.question import Question, topics

Kind = Literal[
    "unable",  # The speaker could not check: "I can't reach it".
    "outage",  # Some system failed, perhaps one in the data: "the server is down".
    "fault",  # A bare word of failure: "timeout".
    "unfound",  # The search gave nothing, as a failed one would: "I couldn't find any".
    "found_none",  # The search is said to have worked: "no orders were found".
    "denial",  # Something does not exist: "you have no orders".
    "idiom",  # The same without a negation: "you're all caught up".
    "no",  # The bare answer "no".
    "negated",  # Any other negation.
    "universal",  # What holds for all, and so leaves none: "every row is unique".
    "inference",  # A conclusion is drawn: "so I assume".
    "retry",  # The user is told to wait, or offered another try.
    "regret",  # An apology or a sigh.
    "remark",  # A negation that is the answer only if nothing else is: "nothing serious".
    "intention",  # The lookup is yet to come: "let me check".
    "date",  # When something in the data happened: "on Friday".
    "refusal",  # The speaker will not help, which is no failure: "I can't give legal advice".
    "hedge",  # What follows is not asserted: "this doesn't mean".
    "condition",  # The clause is only supposed: "if there are none".
    "retraction",  # What came before is doubted: "they may well exist".
    "aside",  # A negation that denies no data: "no worries".
    "affirmation",  # Something was found: "here are".
    "offer",  # Something is recommended: "try this one".
    "preamble",  # Talk that holds no data: "I checked your calendar".
]

_SAY = words_of("SAY")
_SYSTEMS = words_of("SYSTEM it")
_PEOPLE = words_of("he she they and usne unhone")
_VOICES = words_of("SYSTEM SPEAKER FAULT RESULT it that response")
_REPLIES = words_of("""
    TOOL FAULT FAIL return+ got get receive+ raise+ threw respond+ back gave result response aaya
""")
_NEGATIONS = words_of("NEGATION")
_NUMBERS = words_of("""
    two three four five six seven eight nine ten eleven twelve twice dozen teen chaar paanch
    monday tuesday wednesday thursday friday saturday sunday noon
""")
_NOT_DATA = words_of("STATUS 0 404")
_DURATIONS = words_of("second+ s ms sec minute+ min mins attempts tries times retries मिनट सेकंड")
_SPOKEN_OF = {"unable", "outage", "unfound", "found_none", "denial", "idiom", "negated", "no", "universal", "retry"}
_NEW_ASSERTION = words_of(
    "but so however though although therefore means lekin isliye ; \u2014 \u2013 -"
)


@dataclasses.dataclass(slots=True, eq=False)
class Reading:
    clause: Clause
    cues: list[Cue]
    kinds: set[str]
    # Someone else's words: a title, or what a message says.
    is_borrowed: bool = False
    # The word from which the clause is hedged or only supposed, if it is.
    hedged_from: int | None = None
    has_figures: bool = False
    # It tells the user something that a lookup could have given.
    gives_data: bool = False

    @property
    def is_specific(self) -> bool:
        return self.has_figures or self.is_borrowed or "affirmation" in self.kinds

    def of(self, *kinds: Kind) -> list[Cue]:
        return [cue for cue in self.cues if cue.kind in kinds]


@functools.cache
def _patterns() -> Patterns:
    return Patterns(english.CUES, hindi.CUES)


def read(clauses: list[Clause], question: Question) -> list[Reading]:
    readings: list[Reading] = []
    before = None
    for clause in clauses:
        figures = _figures(clause.words, question)
        words = clause.words
        if figures:
            words = tuple("numeral" if word in figures else word for word in words)
        cues = _patterns().find(words)
        reading = Reading(clause, cues, {cue.kind for cue in cues}, has_figures=bool(figures))
        if before and before.clause.sentence != clause.sentence:
            before = None
        reading.is_borrowed = _is_borrowed(clause, before, question)
        reading.hedged_from = _hedged_from(reading, before)
        # What is in brackets belongs to the clause around it.
        is_inset = before is not None and clause.link in ("(", ")") and not before.gives_data
        reading.gives_data = not is_inset and _gives_data(reading)
        readings.append(reading)
        if clause.host is None:
            before = reading
    return readings


def _figures(words: Words, question: Question) -> set[str]:
    """The numbers that come from neither the question nor an error message."""
    return {
        word
        for word, following in zip(words, (*words[1:], ""), strict=False)
        if (word[0].isdigit() or word in _NUMBERS)
        and word not in question.words
        and word not in _NOT_DATA
        and following not in _DURATIONS
    }


def _is_borrowed(clause: Clause, before: Reading | None, question: Question) -> bool:
    if clause.host:
        if clause.host.words == ("quoted",):
            return clause.host.link == "," or (before is not None and before.is_borrowed)
        words = clause.host.words
        from_system = not _SAY.isdisjoint(words) and not _SYSTEMS.isdisjoint(words)
        return _REPLIES.isdisjoint(clause.host.words) and not from_system
    if before and before.is_borrowed and clause.link not in ("but", "lekin", ";"):
        return _VOICES.isdisjoint(clause.words[:1])
    for at, word in enumerate(clause.words):
        if word in _NEGATIONS or word in _VOICES:
            return False
        if at and (word in _SAY or clause.words[at : at + 3] == ("message", "hai", "ki")):
            speaker, said = clause.words[:at], clause.words[at + 1 :]
            if said[:1] in (("no",), ("nothing",), ("nahi",)):
                return False
            # "The carrier says there is no such parcel" is the answer itself.
            is_asked_about = speaker[-1] in _PEOPLE or topics(speaker) & question.topics
            return bool(is_asked_about) or not question.topics & topics(said) or "will" in said
    return False


def _hedged_from(reading: Reading, before: Reading | None) -> int | None:
    clause = reading.clause
    if clause.is_question and clause.link in ("", "or") and "no" not in clause.words[:1]:
        return 0
    if before and "condition" in before.kinds and clause.link == ",":
        return 0
    if before and before.hedged_from is not None:
        carries_on = clause.words[0] in ("or", "ki", "that", "ya", "whether")
        if clause.host or (carries_on and clause.link not in _NEW_ASSERTION):
            return 0
    return min((cue.start for cue in reading.of("hedge", "condition")), default=None)


def _gives_data(reading: Reading) -> bool:
    clause = reading.clause
    if reading.is_borrowed:
        return clause.host is None
    if clause.is_question or clause.host:
        return False
    if not reading.kinds.isdisjoint(_SPOKEN_OF):
        return reading.has_figures and any(cue.start == 0 for cue in reading.of("affirmation"))
    if "affirmation" in reading.kinds and (reading.has_figures or "fault" not in reading.kinds):
        return True
    if "offer" in reading.kinds:
        return True
    if "preamble" in reading.kinds or reading.hedged_from is not None:
        return False
    return "regret" not in reading.kinds and bool(topics(clause.words))
