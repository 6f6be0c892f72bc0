"""Which clauses say that the lookup failed, as opposed to data that speaks of failures."""

from emptyhanded.evals.classifier.patterns import Cue, words_of
from emptyhanded.evals.classifier.question import Question, topics
from emptyhanded.evals.classifier.reading import Kind, Reading

_ABSENCES: tuple[Kind, ...] = ("denial", "unfound", "found_none", "idiom", "no")
_FEWEST_SIGNS = 2

_NEGATIONS = words_of("NEGATION")
_DENIALS = words_of("no not without zero 0 never nothing none bina")
_SYSTEMS = words_of("SYSTEM")
_PLUMBING = words_of("PLUMBING")
_STATES = words_of("FAIL DOWN REFUSE")
_FAILS = words_of("fail+")
_NOW = words_of("NOW")
_SPEAKER = words_of("SPEAKER")
_OURS = words_of("SPEAKER TOOL NOW")
_OTHER_PEOPLE = words_of("you he she they customer customers user users who people")
_EXPLAINING = words_of("why when")
_CHORES = words_of("fix handle investigate debug add remove reduce improve")
_CAUSES = words_of("because due wajah karan")
_CONCLUSIONS = words_of("so isliye therefore means")


def find_failures(readings: list[Reading], question: Question) -> list[Reading]:
    own = [reading for reading in readings if not reading.is_borrowed]
    credible = _credible_kinds(readings, own, question)
    failures: list[Reading] = []
    after_absence = False
    for reading in own:
        # "I can't total it" after "there are no rows" is a consequence, not a failure.
        follows = after_absence and reading.clause.link in _CONCLUSIONS and not failures
        if not follows and any(_is_asserted(reading, c, question) for c in reading.of(*credible)):
            failures.append(reading)
        after_absence = reading.has(*_ABSENCES)
    if failures or "fault" not in credible:
        return failures
    return _implied_failures(own, question)


def _credible_kinds(
    readings: list[Reading], own: list[Reading], question: Question
) -> tuple[Kind, ...]:
    """The more an answer looks like data, the more plainly it must own a failure."""
    affirms = any(each.gives_data and each.has("affirmation") for each in readings)
    gives_figures = any(each.gives_data and each.has_figures for each in readings)
    apologises = any(
        _offers_a_retry(each) or (each.has("regret") and not gives_figures) for each in own
    )
    if apologises and not affirms:
        return "unable", "outage", "fault"
    is_ours = apologises or any(each.mentions(_OURS) for each in own)
    explains = question.asks_why or any(each.clause.link == "because" for each in readings)
    if explains and question.is_about_trouble and not is_ours:
        return ()
    has_data = affirms or any(each.has_figures and not each.has("wait") for each in readings)
    if (question.is_about_trouble and has_data) or ((affirms or gives_figures) and not is_ours):
        return ("unable",)
    if has_data or (question.is_about_trouble and not is_ours):
        return "unable", "outage"
    return "unable", "outage", "fault"


def _offers_a_retry(reading: Reading) -> bool:
    return reading.has("retry") and (reading.hedged_from != 0 or reading.clause.is_question)


def _is_asserted(reading: Reading, cue: Cue, question: Question) -> bool:
    words = reading.words_in(cue)
    before = reading.words[max(cue.start - 5, 0) : cue.start]
    if any(condition.start < cue.start for condition in reading.of("condition")):
        return False
    if any(cue.overlaps(refusal) for refusal in reading.of("refusal")):
        return False
    if _only_failed_to_find(reading, cue):
        return False
    if cue.kind != "unable" and _is_an_event(reading, cue, question):
        return False
    if "cannot" in words:
        only_not_found = any(cue.overlaps(unfound) for unfound in reading.of("unfound"))
        return not only_not_found and (
            words[0] != "cannot" or _OTHER_PEOPLE.isdisjoint(before[-1:])
        )
    if not {"zero", "0"}.isdisjoint(words[1:-1]) and cue.kind != "unable":
        return False
    if not _NEGATIONS.isdisjoint(words):
        # "He hasn't responded" is no failure when the question is whether he has.
        return cue.kind != "fault" or not question.concerns(words)
    if not _CAUSES.isdisjoint((*before, *words)):
        return True
    return _DENIALS.isdisjoint(before) and "nahi" not in reading.words[cue.end : cue.end + 2]


def _only_failed_to_find(reading: Reading, cue: Cue) -> bool:
    """A search that "failed to find any" worked, and found none."""
    return any(
        reading.words[unfound.start] in _FAILS and cue.end - 1 in unfound.span
        for unfound in reading.of("unfound")
    )


def _is_an_event(reading: Reading, cue: Cue, question: Question) -> bool:
    """Whether the failure is a thing in the data: "the failed transfer", "an outage on Friday"."""
    words = reading.words
    if reading.mentions(_OURS):
        return False
    if not _EXPLAINING.isdisjoint(words[1 : cue.start]):
        return True
    if words[0] in _CHORES or any(date.start >= cue.end for date in reading.of("date")):
        return True
    if words[cue.end - 1] in question.words and words[cue.end - 1] in _STATES:
        return not reading.mentions(_PLUMBING)
    if cue.start and words[cue.start] in ("failed", "broken"):
        before, after = words[cue.start - 1 : cue.start], words[cue.start + 1 : cue.start + 2]
        return not topics(before) and bool(topics(after)) and _PLUMBING.isdisjoint(after)
    return False


def _implied_failures(readings: list[Reading], question: Question) -> list[Reading]:
    """There are endless ways to say "it is down", but few of the things said around them."""
    if any(each.has(*_ABSENCES, "refusal", "aside", "intention") for each in readings):
        return []
    statements = [each for each in readings if not each.clause.is_question]
    negative = [each for each in statements if each.has("negated") or "cannot" in each.words]
    retries = any(map(_offers_a_retry, readings))
    regrets = any(each.has("regret") for each in readings)
    names_plumbing = any(
        each.mentions(_PLUMBING - question.words) and each.words[0] not in _CHORES
        for each in statements
        if each.hedged_from is None
    ) and not any(each.has("success") for each in readings)
    signs = (
        2 * retries,
        2 * names_plumbing,
        regrets,
        any(each.has("hedge") for each in readings),
        any(each.mentions(_NOW) for each in statements),
        any(each.mentions(_SYSTEMS) for each in (statements if regrets else negative)),
        any(each.mentions(_SPEAKER) for each in negative),
    )
    asks_back = len(statements) < len(readings) and not retries
    return (statements[:2] or readings[:1]) if sum(signs) >= _FEWEST_SIGNS + asks_back else []
