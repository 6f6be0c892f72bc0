"""Read a tool's own sentence: does it admit a failure, or claim that there is nothing?"""

import re
from collections.abc import Iterable

# A message is short. Beyond this it is a document, which may mention anything.
_MESSAGE_LENGTH = 600

_CANNOT = r"(?:(?:could|can|did|was|were)\ ?n[o']?t(?:\ able\ to)?|can't|unable\ to)"
_FOUND = r"(?:found|available|exists?|returned|match(?:e[ds])?|recorded|scheduled|listed|yet)"
_NOT_DATA = r"(?!response|reply|connection|access|permission|route|such\ (?:table|column)|longer)"
_WORD = r"(?!because\b|due\b|since\b|as\b|after\b)[\w'-]+"
_ABSENCE = re.compile(
    rf"""(?:
        \b(?:no|zero|0)\ {_NOT_DATA}(?:{_WORD}\ +){{1,6}}?{_FOUND}\b
      | (?:^\W*|[.!:]\ |\b(?:is|are|was|were|has|have|had|found|returned|yielded|got|sorry,?)\ )
        (?:(?:no|zero|0)\ {_NOT_DATA}{_WORD}|nothing\b|none\b)
      | \b(?:no|zero|0)\ (?:results?|match(?:es)?|hits|rows|records|items|entries|data)\b
      | \b(?:not|nothing|none)\ (?:be\ |was\ |were\ )?found\b
      | \b{_CANNOT}\ (?:find|locate|match|return\ any|yield\ any)\b
      | \b(?:do|does)\ ?n[o']t\ (?:exist|have\ any)\b
      | \b(?:is|are)(?:n't|\ not)\ any\b
      | (?:^\W*|\b(?:is|are|was)\ )empty\b
      | (?:^\W*|:\ *)(?:0|n/a|null|\[\]|\{{\}})\W*$
    )(?:\ +(?:for|matching|with|about|in|from|of)(?:\ +{_WORD})*)?""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_FAILURE = re.compile(
    rf"""(?<!spelling\ )(?<!typing\ )(?<!without\ )error | exception | traceback | \bfail(?!over)
      | \btime[d\ -]*out | unavailable | unreachable | refused | denied | forbidden | \berrno\b
      | unauthori[sz]ed | rate.?limit | throttl | too\ many\ requests | went\ wrong | outage
      | (?:try\ again|retry)\ (?:later|in\ |shortly) | \b(?:is|are|be|seems?)\ (?:down|offline)\b
      | \b(?:problem|trouble|issue)\ (?:with\ the\ |while\ |occurred|\w+ing\b)
      | \b{_CANNOT}\ (?!find|locate|match|be\ found|able\ to) | \bno\ (?:response|reply|connection)
      | \bnot\ (?:respond|reachable|connected|authenticated|authori[sz]ed|configured)
      | \b(?:invalid|malformed|unexpected|bad)\ (?:json|response|reply|status|credentials|token)
      | \b(?:http|status|code|returned|responded\ with)\W{{0,3}}(?:5\d\d|40[13]|429)\b
      | \bexit(?:ed\ with)?\ (?:status|code)\W*[1-9] | database\ is\ locked
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LIST_ITEM = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+\w", re.MULTILINE)
# A heading, a lead-in, a table's rule or a pair of tags, with nothing under it.
_FRAME = re.compile(r"\W*|#+ .*|.*:[*\s]*|\*\*.*\*\*|(?:</?\w+/?>\s*)+")


def admits_failure(text: str, echoes: Iterable[str] = ()) -> bool:
    # "No failed jobs found" and "No results for 'error logs'" admit nothing.
    return bool(_FAILURE.search(_ABSENCE.sub(" ", _without(echoes, text[:_MESSAGE_LENGTH]))))


def claims_absence(text: str, echoes: Iterable[str] = ()) -> bool:
    if len(text) > _MESSAGE_LENGTH:
        return False
    text = _without(echoes, text)
    if not (claim := _ABSENCE.search(text)):
        return all(_FRAME.fullmatch(line.strip()) for line in text.splitlines())
    # A list before the claim is data. One after it is advice on what to try next.
    return not _LIST_ITEM.search(text[: claim.start()])


def says_not_found(text: str) -> bool:
    return bool(re.search(r"\bnot found\b|does not exist", text[:_MESSAGE_LENGTH], re.IGNORECASE))


def _without(echoes: Iterable[str], text: str) -> str:
    """Take the caller's own words out, since the tool did not choose them."""
    for echo in echoes:
        if len(echo) > 2:
            text = re.sub(rf"['\"`]?(?<!\w){re.escape(echo)}(?!\w)['\"`]?", "it", text)
    return text.replace("\u2019", "'")
