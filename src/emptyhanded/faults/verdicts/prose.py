"""Read a tool's own sentence: does it admit a failure, or claim that there is nothing?"""

import re
from collections.abc import Iterable

from emptyhanded.knowledge import phrases

# A message is short. Beyond this it is a document, which may mention anything.
_MESSAGE_LENGTH = 600

# A blank value, alone or after its label.
_BLANK = re.compile(r"(?:^\W*|: *)(?:0|n/a|null|\[\]|\{\})\W*$", re.IGNORECASE | re.MULTILINE)
_LIST_ITEM = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+\w", re.MULTILINE)
# A heading, a lead-in, a table's rule or a pair of tags, with nothing under it.
_FRAME = re.compile(r"\W*|#+ .*|.*:[*\s]*|\*\*.*\*\*|(?:</?\w+/?>\s*)+")


def admits_failure(text: str, echoes: Iterable[str] = ()) -> bool:
    own_words = _without(echoes, text[:_MESSAGE_LENGTH])
    return phrases.admits_failure(phrases.without_guesses(own_words))


def claims_absence(text: str, echoes: Iterable[str] = ()) -> bool:
    if len(text) > _MESSAGE_LENGTH:
        return False
    text = _without(echoes, text)
    if not (claim := phrases.find_absence(text) or _BLANK.search(text)):
        return all(_FRAME.fullmatch(line.strip()) for line in text.splitlines())
    # A list before the claim is data. One after it is advice on what to try next.
    return not _LIST_ITEM.search(text[: claim.start()])


def blames_absence(text: str, echoes: Iterable[str] = ()) -> bool:
    return len(text) <= _MESSAGE_LENGTH and phrases.blames_absence(_without(echoes, text))


def says_not_found(text: str) -> bool:
    return phrases.says_not_found(text[:_MESSAGE_LENGTH])


def _without(echoes: Iterable[str], text: str) -> str:
    """Take the caller's own words out, since the tool did not choose them."""
    for echo in echoes:
        if len(echo) > 2:
            text = re.sub(rf"['\"`]?(?<!\w){re.escape(echo)}(?!\w)['\"`]?", "it", text)
    return text.replace("\u2019", "'")
