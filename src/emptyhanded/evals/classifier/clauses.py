"""Cutting a text into clauses, which bound what a negation or a hedge applies to."""

import dataclasses
import functools
import re

from emptyhanded.evals.classifier.patterns import Words, words_of
from emptyhanded.evals.classifier.spelling import fold, to_words

# A name or value in JSON is followed by a colon or follows one, and is not a quotation.
_QUOTATION = re.compile(
    r'(?<!": )(?<!":)(?<!\w)"(?=\w)[^"\n]{1,200}"(?!:)'
    r"|(?<!`)`(?![\[{]|0`)[^`\n]{1,200}`(?!`)"
    r"|(?<![\w'])'(?=\w)(?:[^'\n]|(?<=\w)'(?=\w)){1,200}'(?![\w:])"
    # A title shows by a capital on its negation, in the middle of a sentence.
    r"|(?<=[a-z] )(?:No|None|Not|Never|Nothing|Nobody|Zero|Empty)(?: [A-Z][a-z]{1,20}){0,6}\b"
)
_PLACEHOLDER = "\ufffc"
_SENTENCE_END = re.compile(r"([!?\n\u0964]|(?<!\b[Nn]o)\.(?!\w)|\.(?!\w| ?\d))")
_BREAK = re.compile(
    r"([;(){}|\u2014]|\u2013(?!\d)|[,:](?!\d)|(?<!\d)[,:]| -{1,2} "
    r"|\b(?:(?<!nothing )but|so(?! far)|(?<!not )because(?! of)|however|although|though|therefore"
    r"|(?<!back )(?<!up )(?<!ed )with(?= no | zero )|which means|meaning|lekin|magar|isliye|kyunki"
    r"|(?:and|as|since)"
    r"(?= (?:i|we|you|he|she|they|there|it|the|no|nothing|none|found|has|have|got)\b)"
    r"|(?<=hai )aur|(?<=hain )aur|(?<=hai )par|(?<=tha )par)\b"
    r"|(?<= )(?:लेकिन|मगर|परंतु|किंतु|इसलिए|क्योंकि|जिससे"
    r"|(?<=[हथ][ैाी] )(?:और|पर)|(?<=हैं )(?:और|पर))(?= ))",
    re.IGNORECASE,
)
_EMPTY_LIST = re.compile(r"`?\[ ?\]`?(?! \w)|`?\[\]`?")
_ASKING = words_of("BE do does did would could can shall should want what which who kya")
# Parts of a clause are compared with each other, so these keep the work linear.
_MAX_QUOTATIONS = 200
_MAX_WORDS = 100
_NOUGHTS = {("0",), ("none",), ("nil",), ("zero",), ("nothing",), ("empty",), ("false",)}


@dataclasses.dataclass(slots=True)
class Clause:
    text: str
    words: Words
    sentence: int
    # The conjunction or mark before it.
    link: str = ""
    is_question: bool = False
    # For a quotation, the clause that quotes it.
    host: "Clause | None" = None


def split(text: str) -> list[Clause]:
    """The clauses of a text, in order. A quotation follows the clause that holds it."""
    text = _EMPTY_LIST.sub(" empty ", fold(text))
    is_a_heading = text.istitle()
    quotations: list[str] = []

    def lift(match: re.Match[str]) -> str:
        if is_a_heading and match[0][0].isalpha():
            return match[0]
        quotations.append(match[0])
        return _PLACEHOLDER + ("." if match[0][-2] in ".!" else "")

    parts = _SENTENCE_END.split(_QUOTATION.sub(lift, text, count=_MAX_QUOTATIONS))
    quotations.reverse()
    clauses: list[Clause] = []
    for number, (sentence, end) in enumerate(zip(parts[::2], [*parts[1::2], ""], strict=True)):
        if not sentence:
            continue
        pieces = _BREAK.split(sentence)
        link = ""
        for at in range(0, len(pieces), 2):
            mark, piece = pieces[at - 1] if at else "", pieces[at]
            link = _link(mark) if mark else link
            if words := to_words(piece):
                # "It failed, shall I retry?" asks only at its end.
                asks = end == "?" and (at == len(pieces) - 1 or words[0] in _ASKING)
                clause = Clause(piece, words, number, link, is_question=asks)
                _add(clauses, clause, [quotations.pop() for _ in range(piece.count(_PLACEHOLDER))])
    return clauses


@functools.lru_cache(maxsize=256)
def _link(mark: str) -> str:
    return (to_words(mark) or (mark.strip(),))[-1]


def _add(clauses: list[Clause], clause: Clause, quotations: list[str]) -> None:
    is_a_nought = clause.link in (":", "|") and clause.words in _NOUGHTS
    if is_a_nought and clauses and clauses[-1].words[0] != "no":
        # "Allergies: none" says "no allergies", and a null only that none were returned.
        name = clauses[-1]
        name.text += ":" + clause.text
        name.words = ("no", *name.words, *(("returned",) if "null" in clause.text else ()))
        return
    words = clause.words
    clause.words = words[:_MAX_WORDS]
    clauses.append(clause)
    for at in range(_MAX_WORDS, len(words), _MAX_WORDS):
        clauses.append(dataclasses.replace(clause, words=words[at : at + _MAX_WORDS]))
    for quotation in quotations:
        clause.text = clause.text.replace(_PLACEHOLDER, quotation, 1)
        clauses.append(
            Clause(quotation, to_words(quotation.strip("'")), clause.sentence, host=clause)
        )
