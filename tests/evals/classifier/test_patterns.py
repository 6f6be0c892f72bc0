import re
import typing

import pytest

from emptyhanded.evals.classifier import english, hindi
from emptyhanded.evals.classifier.patterns import Patterns
from emptyhanded.evals.classifier.reading import Kind


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        ("SYSTEM ..2 down", "the server is still down", ["server is still down"]),
        ("SYSTEM ..1 down", "the server is still down", []),
        ("SYSTEM ..2 down", "the server is not down", []),
        ("retry+|stop+", "retried and stopped", ["retried", "stopped"]),
        ("^ no $", "no", ["no"]),
        ("^ no $", "no orders", []),
        ("not be? sure", "not sure or not be sure", ["not sure", "not be sure"]),
        ("find !out", "find out and find it", ["find"]),
        ("look ..1 !like", "look much like it or look here", ["look"]),
    ],
)
def test_the_notation(pattern, text, found):
    words = tuple(text.split())
    cues = Patterns({"kind": pattern}).find(words)
    assert [" ".join(words[cue.start : cue.end]) for cue in cues] == found


def test_every_kind_of_cue_is_declared_and_has_patterns():
    assert {*english.CUES, *hindi.CUES} == set(typing.get_args(Kind))


def test_every_pattern_is_made_of_words():
    """A slip in the notation would be read as a word that no answer holds."""
    for patterns in (*english.CUES.values(), *hindi.CUES.values()):
        for part in patterns.replace(";", " ").split():
            assert re.fullmatch(r"\.\.\d|!?(?:\w+\+?|[$^])(?:\|(?:\w+\+?|\$))*\??", part)
