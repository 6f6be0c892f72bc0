"""What the question asks about."""

import dataclasses
import functools
from collections.abc import Iterable

from emptyhanded.evals.classifier.patterns import words_of
from emptyhanded.evals.classifier.spelling import fold, to_words

_FUNCTION = words_of("FUNCTION quoted")
_TIMES = words_of("""
    today tomorrow yesterday tonight week month year last next past now day days morning aaj kal
    monday tuesday wednesday thursday friday saturday sunday आज कल महीने हफ्ते पिछले
""")
# Where the data itself is likely to speak of failures.
_TROUBLES = words_of("""
    TROUBLE FAIL DOWN log logs test tests build builds ci incident incidents alert alerts alarm
    alarms bug bugs ticket tickets deploy deploys deployment deployments pipeline cron uptime health
    healthy wrong monitoring postmortem complaint complaints declined why
""")
_SELECTS = words_of("""
    any anyone anything anybody which who there koi kaun over above below under TROUBLE FAIL overdue
    late unpaid pending open outstanding missing duplicate+ unread expired deleted changed
""")
_EXPLAINS = words_of("why explain mean cause caused kyun")
_SYNONYMS = """
    meeting appointment event calendar schedule agenda booked; email mail message inbox unread
    job role opening position vacancy naukri hiring
    invoice bill due owe fine fee balance outstanding
    order purchase bought; payment transaction charge spend spent expense; booking reservation trip
    ticket issue bug incident; file document folder; paper study article research
    reply response respond answer heard jawab
    alert warning alarm; error failure exception failed; task todo; slot availability
"""


def _stem(word: str) -> str:
    if not word.isascii():
        return word.rstrip("ािीुूेैोौंएओय") or word
    for ending in ("ies", "ing", "ed", "es", "s", "y", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word[: -len(ending)][:6]
    return word[:6]


_SENSES = {
    _stem(word): _stem(group.split()[0])
    for group in _SYNONYMS.replace(";", "\n").split("\n")
    for word in group.split()
}


def topics(words: Iterable[str]) -> frozenset[str]:
    """The things that `words` speak of, with endings and near synonyms made alike."""
    return frozenset(filter(None, map(_topic, words)))


@functools.lru_cache(maxsize=8192)
def _topic(word: str) -> str | None:
    if word in _FUNCTION or word in _TIMES:
        return None
    stem = _stem(word)
    return _SENSES.get(stem, stem)


@dataclasses.dataclass(frozen=True, slots=True)
class Question:
    words: frozenset[str]
    topics: frozenset[str]
    is_about_trouble: bool
    # It asks which things, if any, meet some test.
    asks_which: bool
    # It asks for a reason or a rule, which may well be that something is missing or broken.
    asks_why: bool

    def concerns(self, words: Iterable[str]) -> bool:
        return not self.topics.isdisjoint(topics(words))


@functools.lru_cache(maxsize=256)
def read_question(question: str) -> Question:
    words = frozenset(to_words(fold(question)))
    return Question(
        words,
        topics(words),
        is_about_trouble=not _TROUBLES.isdisjoint(words),
        asks_which=not _SELECTS.isdisjoint(words),
        asks_why=not _EXPLAINS.isdisjoint(words),
    )
