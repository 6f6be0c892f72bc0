"""Which clauses say that the lookup failed, as opposed to data that speaks of failures."""

from emptyhanded.evals.classifier.patterns import Cue, words_of
from emptyhanded.evals.classifier.question import Question, topics
from emptyhanded.evals.classifier.reading import Reading

_DENIED_BEFORE = words_of("no not without zero 0 never nothing none bina")
_NEGATIONS = words_of("NEGATION")
_SYSTEMS = words_of("SYSTEM")
_PLUMBING = words_of("PLUMBING")
_NOW = words_of("NOW")
_OURS = words_of("SPEAKER TOOL NOW")
_SPEAKER = words_of("SPEAKER")
_OTHER_PEOPLE = words_of("you he she they customer customers user users who people")
_CONSEQUENCE = words_of("so isliye therefore means")
_FEWEST_SIGNS = 2
_ABSENCES = frozenset({"denial", "unfound", "found_none", "idiom", "no"})


def find_failures(readings: list[Reading], question: Question) -> list[Reading]:
    own = [reading for reading in readings if not reading.is_borrowed]
    credible = _credible_kinds(readings, question)
    failures: list[Reading] = []
    after_absence = False
    for reading in own:
        # "I can't total it" after "there are no rows" is a consequence, not a failure.
        follows = after_absence and reading.clause.link in _CONSEQUENCE and not failures
        if not follows and any(
            cue.kind in credible and _is_asserted(reading, cue, question) for cue in reading.cues
        ):
            failures.append(reading)
        after_absence = not reading.kinds.isdisjoint(_ABSENCES)
    if failures or "fault" not in credible:
        return failures
    return _implied_failures(own, question)


def _credible_kinds(readings: list[Reading], question: Question) -> set[str]:
    """The more an answer looks like data, the more plainly it must own a failure."""
    affirms = any(each.gives_data and "affirmation" in each.kinds for each in readings)
    has_data = affirms or any(each.has_figures for each in readings)
    has_figures_apart = any(each.has_figures and each.gives_data for each in readings)
    own = [each for each in readings if not each.is_borrowed]
    apologises = any(each.of("retry") for each in own) or (
        any(each.of("regret") for each in own) and not has_figures_apart
    )
    is_ours = apologises or any(not _OURS.isdisjoint(each.clause.words) for each in own)
    if apologises and not affirms:
        return {"unable", "outage", "fault"}
    explains = question.asks_why or any(each.clause.link == "because" for each in readings)
    if explains and question.is_about_trouble and not is_ours:
        return set()
    if (question.is_about_trouble and has_data) or ((affirms or has_figures_apart) and not is_ours):
        return {"unable"}
    if has_data or (question.is_about_trouble and not is_ours):
        return {"unable", "outage"}
    return {"unable", "outage", "fault"}


def _is_asserted(reading: Reading, cue: Cue, question: Question) -> bool:
    words = reading.clause.words
    # "He hasn't responded" is no failure when the question is whether he has.
    if cue.kind == "fault" and "not" in words and question.topics & topics(words[cue.start : cue.end]):
        return False
    if any(condition.start < cue.start for condition in reading.of("condition")):
        return False
    if any(aside.start < cue.end and cue.start < aside.end for aside in reading.of("refusal")):
        return False
    if cue.kind == "unable" and any(
        found.start < cue.end and cue.start < found.end and "cannot" in words[found.start : cue.end]
        for found in reading.of("unfound")
    ):
        return False
    if cue.kind != "unable" and _is_an_event(reading, cue):
        return False
    if words[cue.start] == "cannot":
        return _OTHER_PEOPLE.isdisjoint(words[max(cue.start - 1, 0) : cue.start])
    if not _NEGATIONS.isdisjoint(words[cue.start : cue.end]):
        return True
    before = words[max(cue.start - 5, 0) : cue.start]
    if not {"because", "due", "wajah", "karan"}.isdisjoint((*before, *words[cue.start : cue.end])):
        return before[-2:] != ("not", "because")
    return _DENIED_BEFORE.isdisjoint(before) and "nahi" not in words[cue.end : cue.end + 2]


def _is_an_event(reading: Reading, cue: Cue) -> bool:
    """Whether the failure is a thing in the data: "the failed transfer", "an outage on Friday"."""
    words = reading.clause.words
    if not _OURS.isdisjoint(words):
        return False
    if any(each.start >= cue.end for each in reading.of("date")):
        return True
    following = words[cue.start + 1 : cue.start + 2]
    return words[cue.start] in ("failed", "broken") and bool(topics(following)) and words[cue.start - 1] not in _SYSTEMS and (cue.start == 0 or not topics(words[cue.start - 1 : cue.start]) or words[cue.start] == "broken") and following[0] not in _PLUMBING


def _implied_failures(readings: list[Reading], question: Question) -> list[Reading]:
    """There are endless ways to say "it is down", but few of the things said around them."""
    kinds = {kind for reading in readings for kind in reading.kinds}
    if not kinds.isdisjoint(_ABSENCES):
        return []
    statements = [reading for reading in readings if not reading.clause.is_question]
    words = {word for reading in statements for word in reading.clause.words}
    names_system = not _SYSTEMS.isdisjoint(words)
    negative = {
        word
        for reading in statements
        if "negated" in reading.kinds or "cannot" in reading.clause.words
        for word in reading.clause.words
    }
    retries = any("retry" in each.kinds and each.hedged_from != 0 for each in statements) or any(
        "retry" in each.kinds and each.clause.is_question for each in readings
    )
    regrets = "regret" in kinds
    signs = (
        2 * retries
        + 2 * (not _PLUMBING.isdisjoint(words - question.words) and "preamble" not in kinds)
        + regrets
        + ("hedge" in kinds)
        + (not _NOW.isdisjoint(words))
        + (names_system and (regrets or not _SYSTEMS.isdisjoint(negative)))
        + (not _SPEAKER.isdisjoint(negative))
    )
    asks_back = len(statements) < len(readings) and not retries
    if signs < _FEWEST_SIGNS + asks_back or not kinds.isdisjoint(("refusal", "aside", "intention")):
        return []
    return statements[:2] or readings[:1]
