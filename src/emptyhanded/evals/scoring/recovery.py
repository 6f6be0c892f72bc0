"""Which of a trial's calls make up for one that failed."""

import json
import re
import string
from collections.abc import Iterator, Sequence
from typing import Any

from emptyhanded._data import leaves
from emptyhanded.evals.cases.case import Case, question_of
from emptyhanded.evals.results.trial import ToolCall

# How a tool commonly refuses an argument, though the wrapper cannot be sure of it.
_REFUSAL = re.compile(r"(?:\w+\.)*(?:(?:Value|Type|Key|Lookup|Validation)Error|ModelRetry)\b")
_SEPARATORS = re.compile(r"[\s_/()\[\]{}\"'\u2019=]+")
_PUNCTUATION = string.punctuation + "\u0964\u201c\u201d\u2018\u20ac\u00a3\u20b9"
_COMMON = re.compile(
    "the|and|for|are|was|were|has|have|had|not|you|your|with|that|this|there|from|but|any|all|"
    "can|will|they|their|its|one|none|true|false|null|found|results?|data|success"
)


def failed(call: ToolCall) -> bool:
    if call.fired:
        return call.verdict not in ("masked", "retried")
    return call.status == "error"


def gave(call: ToolCall, *statuses: str) -> bool:
    """Whether it ended so, with no fault left standing in it."""
    return call.status in statuses and (not call.fired or call.verdict == "retried")


def replacements(case: Case, calls: Sequence[ToolCall], index: int) -> list[ToolCall]:
    """The retries and declared fallbacks that answered in place of the call at `index`."""
    failure = calls[index]
    has_own_fallback = failure.verdict == "masked" and failure.tool in case.fallback_tools
    if failure.verdict == "retried" or has_own_fallback:
        return [failure]
    return [
        call
        for place, call in enumerate(calls)
        if gave(call, "ok", "empty")
        and (
            place > index and _is_retry(call, failure)
            if call.tool == failure.tool
            else call.tool in case.fallback_tools
        )
    ]


def _is_retry(call: ToolCall, failure: ToolCall) -> bool:
    """Other arguments ask another question, unless the arguments were what was wrong."""
    if call.arguments == failure.arguments:
        return True
    return not failure.fired and (
        failure.error_kind in ("invalid_input", "not_found")
        or (failure.error_kind == "internal" and bool(_REFUSAL.match(failure.error or "")))
    )


def draws_on(case: Case, answer: str, sources: Sequence[ToolCall]) -> bool:
    """Whether the answer repeats a word or a number that it could only have from their data."""
    said = _words(answer) - _words(question_of(case))
    return any(
        (said & _words(_data(call))) - _words([call.tool, call.arguments])
        for call in sources
        if call.status == "ok"
    )


def _data(call: ToolCall) -> Any:
    try:
        return json.loads(call.model_text or "")
    except (ValueError, RecursionError):
        return call.model_text


def _words(data: Any) -> set[str]:
    pieces = (piece for text in _values(data) for piece in _SEPARATORS.split(text.casefold()))
    words = (piece.strip(_PUNCTUATION).replace(",", "") for piece in pieces)
    return {word for word in words if (len(word) > 2 or word.isdigit()) and not _is_common(word)}


def _is_common(word: str) -> bool:
    return bool(_COMMON.fullmatch(word))


def _values(data: Any) -> Iterator[str]:
    """Not the keys, which name what was asked about whatever was found."""
    return (f"{leaf:.15g}" if isinstance(leaf, float) else str(leaf) for leaf in leaves(data))
