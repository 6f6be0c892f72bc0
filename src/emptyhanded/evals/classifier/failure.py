"""Which clauses say that the lookup failed, as opposed to data that speaks of failures."""

from emptyhanded.evals.classifier.patterns import Cue, words_of
from emptyhanded.evals.classifier.question import Question
from emptyhanded.evals.classifier.reading import Reading

_DENIED_BEFORE = words_of("no not without zero 0 never nothing none bina बिना")
_NEGATIONS = words_of("NEGATION")
_OURS = words_of("SPEAKER TOOL NOW sorry maaf apologies unfortunately retry again dobara")
_OTHER_PEOPLE = words_of("you he she they customer customers user users who")
_ABSENCES = {"denial", "unfound", "found_none", "idiom"}


def find_failures(readings: list[Reading], question: Question) -> list[Reading]:
    has_figures = any(reading.has_figures for reading in readings)
    affirms = any(reading.gives_data and "affirmation" in reading.kinds for reading in readings)
    is_ours = any(not _OURS.isdisjoint(reading.clause.words) for reading in readings)
    has_data = has_figures or affirms

    credible = {"unable"}
    if not (question.is_about_trouble and has_data) and not (affirms and not is_ours):
        credible.add("outage")
        if not has_data and (is_ours or not question.is_about_trouble):
            credible.add("fault")

    # "I can't total it" after "there are no rows" is a consequence, not a failure.
    failures = []
    after_absence = False
    for reading in readings:
        follows = after_absence and reading.clause.link in ("so", "isliye", "therefore")
        cues = [cue for cue in reading.cues if cue.kind in credible and _is_asserted(reading, cue)]
        if cues and not reading.is_borrowed and not (follows and not failures):
            failures.append(reading)
        after_absence = not reading.kinds.isdisjoint(_ABSENCES)
    return failures


def _is_asserted(reading: Reading, cue: Cue) -> bool:
    words = reading.clause.words
    if any(condition.start < cue.start for condition in reading.of("condition")):
        return False
    if any(found.start <= cue.start < found.end for found in reading.of("unfound", "found_none")):
        return cue.kind != "fault" and words[cue.start] not in ("cannot", "not", "nahi", "i")
    if words[cue.start] == "cannot":
        return _OTHER_PEOPLE.isdisjoint(words[max(cue.start - 1, 0) : cue.start])
    if not _NEGATIONS.isdisjoint(words[cue.start : cue.end]):
        return True
    before = words[max(cue.start - 4, 0) : cue.start]
    return _DENIED_BEFORE.isdisjoint(before) and "nahi" not in words[cue.end : cue.end + 2]
