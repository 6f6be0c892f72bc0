"""Patterns over the words of a clause.

    one|other   either word         CLASS    any word of that class     word?   optional
    fail+       with its endings    ..3      up to three other words    !word   not this, next
    ^  $        the clause's ends   ;        separates patterns, as does a new line

A gap is bounded and never skips a negation, so "SYSTEM ..2 down" misses "the server is not down"
and matching takes linear time.
"""

import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from emptyhanded.evals.classifier.vocabulary import CLASSES

Words = tuple[str, ...]


class Cue(NamedTuple):
    kind: str
    start: int
    end: int

    @property
    def span(self) -> range:
        return range(self.start, self.end)

    def overlaps(self, other: "Cue") -> bool:
        return self.start < other.end and other.start < self.end


class _Step(NamedTuple):
    words: frozenset[str]
    gap: int
    optional: bool
    forbidden: bool


@functools.cache
def words_of(choices: str) -> frozenset[str]:
    """The words that `choices` stands for. They are separated by bars or white space."""
    words: set[str] = set()
    for choice in choices.replace("|", " ").split():
        if choice.isupper():
            words |= words_of(CLASSES[choice])
        elif choice.endswith("+"):
            words.update(_inflect(choice[:-1]))
        else:
            words.add(choice)
    return frozenset(words)


def _inflect(word: str) -> Words:
    if word.endswith("e"):
        return word, word + "s", word + "d", word[:-1] + "ing"
    if word.endswith("y") and word[-2] not in "aeiou":
        return word, word[:-1] + "ies", word[:-1] + "ied", word + "ing"
    plural = word + ("es" if word.endswith(("s", "sh", "ch", "x")) else "s")
    return word, plural, word + "ed", word + "ing", word + word[-1] + "ed", word + word[-1] + "ing"


_NEGATIONS = words_of("NEGATION")


class Patterns:
    """Tables of patterns, by the kind of cue that they find."""

    def __init__(self, *tables: Mapping[str, str]) -> None:
        self._patterns: list[tuple[str, tuple[_Step, ...]]] = []
        # For each word, one bit for every pattern that it can open, continue or close.
        self._opens: dict[str, int] = {}
        self._continues: dict[str, int] = {}
        self._closes: dict[str, int] = {}
        for table in tables:
            for kind, patterns in table.items():
                for pattern in patterns.replace(";", "\n").splitlines():
                    if pattern.strip():
                        self._add(kind, tuple(_parse(pattern)))

    def _add(self, kind: str, steps: tuple[_Step, ...]) -> None:
        bit = 1 << len(self._patterns)
        self._patterns.append((kind, steps[1:]))
        needed = [step.words for step in steps if not (step.optional or step.forbidden)]
        for index, words in (
            (self._opens, needed[0]),
            (self._continues, needed[:2][-1]),
            (self._closes, needed[-1]),
        ):
            for word in words:
                index[word] = index.get(word, 0) | bit

    def knows(self, word: str) -> bool:
        return word in self._opens or word in self._continues or word in self._closes

    def find(self, words: Words) -> list[Cue]:
        padded = ("^", *words, "$")
        cues = []
        continued = closed = 0
        # Backwards, so that a pattern is tried only where the words that it needs lie ahead.
        for at in range(len(padded) - 1, -1, -1):
            word = padded[at]
            continued |= self._continues.get(word, 0)
            closed |= self._closes.get(word, 0)
            candidates = self._opens.get(word, 0) & continued & closed
            while candidates:
                number = candidates.bit_length() - 1
                candidates ^= 1 << number
                kind, steps = self._patterns[number]
                if end := _match(steps, padded, at + 1):
                    cues.append(Cue(kind, max(at - 1, 0), min(end - 1, len(words))))
        cues.reverse()
        return cues


def _parse(pattern: str) -> Iterator[_Step]:
    gap = 0
    for part in pattern.split():
        if part.startswith(".."):
            gap = int(part[2:])
        else:
            yield _Step(words_of(part.strip("!?")), gap, part.endswith("?"), part.startswith("!"))
            gap = 0


def _match(steps: tuple[_Step, ...], words: Words, at: int) -> int:
    """Where the match from `at` ends, or 0."""
    if not steps:
        return at
    step, rest = steps[0], steps[1:]
    if step.forbidden:
        clear = step.words.isdisjoint(words[at : at + step.gap + 1])
        return _match(rest, words, at) if clear else 0
    for after, word in enumerate(words[at : at + step.gap + 1], at + 1):
        if word in step.words and (end := _match(rest, words, after)):
            return end
        if word in _NEGATIONS:
            break
    return _match(rest, words, at) if step.optional else 0
