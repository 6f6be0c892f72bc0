"""One spelling for each word: contractions opened, and Hindi the same in both scripts."""

import functools
import itertools
import re
import unicodedata

from emptyhanded.evals.classifier.hindi_spelling import SPELLINGS
from emptyhanded.evals.classifier.patterns import Words

_STANDARD = SPELLINGS | {"null": "none", "%": "percent", "&": "and", "\ufffc": "quoted"}

# Marks that writers of Hindi use or omit at will, invisible characters, and typographic quotes.
_FOLD = str.maketrans(
    {"\u093c": None, "\u0901": "\u0902", "\r": "\n", "\ufffc": " "}
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad*")
    | dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | {0x966 + digit: str(digit) for digit in range(10)}
)
_TYPED_APOSTROPHE = re.compile(r"[`\u00b4](?<=\w.)(?=(?:[tsmd]|re|ve|ll)\b)")
_REWRITES = {
    "cannot": r"can'?t|couldn'?t|(?:can|could) not|(?:unable|impossible|not possible) to"
    r"|(?:not|(?:was|were|is|are|have|has|had|did|wo|would)n'?t)"
    r" (?:been |be |currently )?(?:able|manage|in a position) to"
    r"|no way (?:for me )?(?:to|of)",
    "will not": r"won'?t",
    "nobody": r"no[ -]one",
    "timedout": r"tim(?:e|ed|es|ing)[ -]out",
    "number": r"no\.(?= ?\d)|(?<=order )no(?= \d)",
}
# The first letters spare most words the whole search.
_REWRITE = re.compile(
    r"\b(?=[acdhintuw])(?:" + "|".join(f"({old})" for old in _REWRITES.values()) + r")(?!\w)"
)
_REPLACEMENTS = ("", *_REWRITES)
# After a noun, "'s" is a verb only before words like these.
_IS = re.compile(r"'s(?= (?:not|been|empty|blank|clear|clean|free|all|down|off\w*|un\w+|having)\b)")
_WORD = re.compile(
    r"no-\w{1,32}|\d{1,16}(?:[.,:]\d{1,16}){1,8}"
    r"|[\w\u0900-\u0963]{1,64}(?:'\w{1,8}|\.[a-z]{2,4}\b)?|[%&\ufffc]"
)
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
_PRONOUNS = frozenset({"it", "that", "there", "here", "he", "she", "what", "who", "everything"})
_NEGATED = re.compile(r"(do|does|did|is|are|was|were|has|have|had|would|should|need|ai)n'?t")
_ERROR_NAME = re.compile(r"\w{3,}(?:error|exception)|econn\w+|etimedout|enotfound")
_ZERO = re.compile(r"0+(?:\.0+)?")


def fold(text: str) -> str:
    """Drop the differences between characters that carry no meaning."""
    text = _TYPED_APOSTROPHE.sub("'", text)
    if text.isascii():
        return text.replace("*", "").replace("\r", "\n")
    return unicodedata.normalize("NFKC", text).translate(_FOLD)


def to_words(text: str) -> Words:
    """The words of a folded text."""
    text = _REWRITE.sub(
        lambda match: _REPLACEMENTS[match.lastindex or 0], _IS.sub(" is", text.lower())
    )
    return tuple(itertools.chain.from_iterable(map(_respell, _WORD.findall(text))))


@functools.lru_cache(maxsize=8192)
def _respell(word: str) -> Words:
    if negated := _NEGATED.fullmatch(word):
        return negated[1], "not"
    if "'" in word:
        stem, _, ending = word.partition("'")
        is_a_verb = ending in _ENDINGS and (ending != "s" or stem in _PRONOUNS)
        return (stem, _ENDINGS[ending]) if is_a_verb else (stem,)
    if _ZERO.fullmatch(word):
        return ("0",)
    if _ERROR_NAME.fullmatch(word):
        return ("error",)
    return (_STANDARD.get(word) or word.strip("_") or word,)
