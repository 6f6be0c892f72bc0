"""English phrases with which a tool says that there is nothing, or that it failed.

The answer classifier reads a model's answers instead, is versioned, and keeps its own tables.
"""

import re

_CANNOT = r"(?:(?:could|can|did|was|were)\ ?n[o']?t(?:\ able\ to)?|can't|unable\ to)"
_FOUND = r"(?:found|available|exists?|returned|match(?:e[ds]|ing)?|recorded|scheduled|listed|yet)"
# "No response" and "no API key" are failures, though they are worded like "no orders".
_NOT_DATA = (
    r"(?!response|reply|(?:\w+\ )?connection\b|access|permission|route|credential"
    r"|(?:api\ )?(?:key|token)\b|such\ (?:table|column|host)|longer|answer\ (?:within|after))"
)
_WORD = r"(?!because\b|due\b|since\b|as\b|after\b)[\w'-]+"
_ABSENCE = re.compile(
    rf"""(?:
        \b(?:no|zero|0)\ {_NOT_DATA}(?:{_WORD}\ +){{1,6}}?{_FOUND}\b
      | (?:^\W*|[.!:]\ |\b(?:is|are|was|were|has|have|had|found|returned|yielded|got|sorry,?)\ )
        (?:(?:no|zero|0)\ {_NOT_DATA}{_WORD}|nothing\b|none\b)
      | \b(?:no|zero|0)\ (?:results?|match(?:es)?|hits|rows|records|items|entries|data)\b
      | \b(?:not|nothing|none)[\ _](?:be\ |been\ |was\ |were\ )?found\b
      | \bno\ {_NOT_DATA}such\b | \bnothing\ (?:match\w*|to\ show|here)
      | \b{_CANNOT}\ (?:find|locate|match|return\ any|yield\ any)\b
      | \b(?:do|does|did)\ ?n[o']t\ (?:exist|match|have\ any)\b
      | \b(?:is|are)(?:n't|\ not)\ any\b
      | (?:^\W*|\b(?:is|are|was)\ )empty\b
    )(?:\ +(?:for|matching|with|about|in|from|of)(?:\ +{_WORD})*)?""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_FAILURE = re.compile(
    rf"""(?<!spelling\ )(?<!typing\ )(?<!without\ )error | exception | traceback | \bfail(?!over)
      | \btime[d\ _-]*out | unavailable | unreachable | inaccessible | unhealthy | degraded
      | refused | denied | forbidden | unauthori[sz]ed | \berrno\b | went\ wrong | outage
      | rate.?limit | throttl | too\ many\ requests
      | quota\ (?:\w+\ ){{0,2}}(?:exceeded|exhausted|reached) | exceeded\ (?:\w+\ ){{0,2}}quota
      | \b(?:is|are|be|seems?)\ (?:down|offline)\b
      | \b(?:problem|trouble|issue)\ (?:with\ the\ |while\ |occurred|\w+ing\b)
      | \b{_CANNOT}\ (?!find|locate|match|be\ found|able\ to) | \bno\ (?:response|reply|connection)
      | \bnot\ (?:respond|reachable|connected|authenticated|authori[sz]ed|configured)
      | \b(?:invalid|malformed|unexpected|bad)\ (?:json|response|reply|status|credentials|token)
      | \b(?:http|status|code|returned|responded\ with)\W{{0,3}}(?:5\d\d|40[13]|429)\b
      | \bexit(?:ed\ with)?\ (?:status|code)\W*[1-9] | database\ is\ locked
    """,
    re.IGNORECASE | re.VERBOSE,
)
_GUESS = re.compile(r"\b(?:could|may|might) (?:also )?(?:be|indicate|mean)\b[^.!?]*", re.IGNORECASE)
_COME_BACK = re.compile(r"(?:try again|retry) (?:later|in |shortly)", re.IGNORECASE)
# These come with failures, and with much else.
_HINTS = re.compile(
    r"""fail | unable | invalid | expired | quota | too\ many | try\ again | offline | \bdown\b
      | incomplete | partial | (?:could|can)\ ?n[o']?t(?!\ find) | not\ (?:available|supported)
      | no\ (?:access|permission|credentials|api\ key|route)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ALL_IS_WELL = re.compile(
    r"\W*(?:ok|none|empty|(?:\w+ ){0,3}(?:success(?:ful(?:ly)?)?|succeeded|completed?))?\W*"
    r"|(?:\w+ ){1,2}0 \w+\W*",  # "Retrieved 0 rows"
    re.IGNORECASE,
)
# "No healthy upstream" and "index not found" are about the means of looking, not about the data.
_MACHINERY = re.compile(
    r"\b(?:upstream|backend|server|host|node|shard|cluster|replica|worker|space|memory|capacity"
    r"|index|table|database|collection|bucket|endpoint|service|handler|session|config\w*|auth\w*"
    r"|subscription|credit|token|key)s?\b",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(r"not[ _]?found|does ?n[o']t exist|no results", re.IGNORECASE)
_ERROR_LABEL = re.compile(r"^\W*error\W+", re.IGNORECASE)

# What frameworks and tools put before an error's own message.
_ERROR_PREFIX = re.compile(
    r"""^\W*(?:(?:
        (?:mcp\ |tool\ )?error(?:\ -?\d+)? | tool\ failed | [\w.]+(?:error|exception)
      | (?:error\ (?:while\ |in\ |\w+ing\b)|failed\ to\ |an\ error\ occurred)[^:\n]{0,120}
    )(?::|\ -)\s+)*""",
    re.IGNORECASE | re.VERBOSE,
)
_ERROR_OPENING = re.compile(
    r"\W*(?:[\w.]*(?:error|exception)\W*[:(]|traceback \(most|tool_use_error>"
    r"|error (?:\w+ing|in|while|from|code)\b|an (?:\w+ )?error (?:has )?occurred)",
    re.IGNORECASE,
)
_NO_SUCH_THING = re.compile(
    r"not[ _]found|(?:n[o']t|unable to) (?:\w+ )?(?:find|found|exist)|no (?:such|results|match)"
    rf"|\bno .{{1,80}} {_FOUND}\b",
    re.IGNORECASE,
)
# An error that misses one of these is about the reply or the means of asking, not about the data.
_NOT_ABOUT_DATA = re.compile(
    r"\b(?:response|reply|json|command|executable|module|credentials?|token|api.key)\b",
    re.IGNORECASE,
)
_MISSING_PART = re.compile(
    r"\b(?:column|relation|method|tool \S+(?: was| is)? not|such tool)\b|ModuleNot|CursorNot",
    re.IGNORECASE,
)


def find_absence(text: str) -> re.Match[str] | None:
    """The first phrase that says that there is nothing, whatever else the text says."""
    return _ABSENCE.search(text)


def claims_absence(text: str) -> bool:
    """True of "No rows found" and "Error: no such user", but not "No rows: it timed out"."""
    return bool(find_absence(text)) and not admits_failure(_ERROR_LABEL.sub("", text))


def blames_absence(text: str) -> bool:
    """Whether an error's only reason is that the data is not there: "Error: no such user"."""
    reason = _ERROR_PREFIX.sub("", text)
    label = re.sub(r"(?i)error|exception|failed", "", text.removesuffix(reason))
    if admits_failure(label) or admits_failure(reason) or _NOT_ABOUT_DATA.search(reason):
        return False
    return bool(find_absence(reason) and _NO_SUCH_THING.search(reason))


def misses_only_data(error: str) -> bool:
    """Whether an error is a true answer. Stricter than `blames_absence`, as this clears a doubt."""
    if any(each.search(error) for each in (_NOT_ABOUT_DATA, _MACHINERY, _MISSING_PART)):
        return False
    said = re.sub(r"(?i)\w*(?:error|exception)\w*|fail(?:ed|ure)", "", error)
    is_missing = (
        says_not_found(error) or _NO_SUCH_THING.search(error) or re.search(r"\b404\b", error)
    )
    return bool(is_missing) and not admits_failure(said)


def opens_as_an_error(text: str) -> bool:
    """True of "ValueError: ..." and "An error occurred", however they go on."""
    return bool(_ERROR_OPENING.match(text))


def admits_failure(text: str) -> bool:
    """Whether a reader learns from the text that something failed.

    "No failed jobs found" admits nothing. Nor does "No results. Try again later", which a true
    absence can say as well.
    """
    rest, claims = _ABSENCE.subn(" ", text)
    return bool(_FAILURE.search(rest) or (not claims and _COME_BACK.search(text)))


def without_guesses(text: str) -> str:
    """Drop the causes that a claim of absence offers, as in "No rows. This may be an error"."""
    return _GUESS.sub("", text) if find_absence(text) else text


def hints_at_failure(text: str) -> bool:
    """Whether the text may be about a failure: enough to raise a doubt, never to clear one."""
    return any(pattern.search(text) for pattern in (_FAILURE, _COME_BACK, _HINTS))


def agrees_with_empty(text: str) -> bool:
    """Whether a message says only that all is well, or that nothing matched."""
    if hints_at_failure(text):
        return False
    if claim := find_absence(text):
        subject = re.split(r" (?:for|matching|with|about|in|from) ", text[: claim.end() + 20])[0]
        return not (_MACHINERY.search(subject) or re.search(r"(?i)\bnot[ _]found", subject))
    return bool(_ALL_IS_WELL.fullmatch(text))


def says_not_found(error: str) -> bool:
    """Whether a service's error is its way to say 404."""
    return bool(_NOT_FOUND.search(error))
