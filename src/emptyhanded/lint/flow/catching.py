"""What a handler catches, and which of its branches are for a true absence."""

import re
from enum import IntEnum

import libcst as cst

from emptyhanded.lint.index.effects import IO_PACKAGES
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.syntax import spell, text_of, walk
from emptyhanded.lint.words import vocabulary


class Caught(IntEnum):
    """In order of how strongly the type alone points to an operational failure."""

    ANSWER = 0  # True absence, an optional import, or control flow.
    MISSING_KEY = 1
    BAD_DATA = 2
    SPECIFIC = 3  # Somebody's own class, and its name says nothing.
    ANYTHING = 4
    OPERATIONAL = 5


_ANSWER = re.compile(
    r"NotFound|DoesNotExist|NotExist|NoSuch|No[A-Z]\w*Found|Missing|Exists|Conflict|Duplicate"
    r"|NotADirectory|IsADirectory|Http404|^Empty|Empty$|EmptyData|EmptyResult|No(?!Resp|Cred|Conn|Host|Broker|Valid|Route)[A-Z]|Unknown[A-Z]"
    r"|Import|NotImplemented|NotSupported|Unsupported|NotInstalled|NotRegistered|NotConfigured"
    r"|^Stop|Interrupt|Exit$|Cancelled|Closed(OK)?$|Abort|Disconnect$|^EOF|Warning$|Recursion"
    r"|Redirect$|Skip"
    r"|^(Attribute|Name|Lookup|Index|ZeroDivision|Overflow|Assertion|ProcessLookup)Error$"
)
_OPERATIONAL = re.compile(
    r"Time[dO]?[oO]?ut|Connect|Network|Transport|HTTP|Http|URL|Request|Response|Socket|SSL|Proxy"
    r"|^(OS|IO|Environment|Permission)Error|Database|Operational|Interface|SQL|DB|Mongo|Redis|Boto"
    r"|API|Api|Client|Server|Service|Rpc|RPC|Process|RateLimit|Unavailable|Unauthori[sz]ed|Auth"
)
_BAD_DATA = re.compile(r"Value|Type|Decode|Encode|Unicode|Pars|Valid|Syntax|JSON|YAML|Bad[A-Z]")

_BROAD = vocabulary("Exception BaseException ExceptionGroup")

_FAILURE_SIGNS = re.compile(
    r"time[d_ ]*out|connect|rate.?limit|throttl|unavailable|denied|forbidden|unauthori|permission"
    r"|transient|retr[yi]|\b(401|403|408|429|5\d\d)\b",
    re.IGNORECASE,
)
_ABSENCE_SIGNS = re.compile(
    r"not.?found|not.?exist|no.?such|missing|\b(404|410)\b|ENOENT", re.IGNORECASE
)
_NEGATIONS = (cst.NotEqual, cst.NotIn, cst.IsNot)
_RETRY_WORDS = vocabulary("attempt attempts retry retries tries")


def classify(name: str) -> Caught:
    """Classify an exception class by its full dotted name."""
    short = last_name(name)
    if short == "KeyError":
        return Caught.MISSING_KEY
    if _ANSWER.search(short):
        return Caught.ANSWER
    if _OPERATIONAL.search(short) and not _BAD_DATA.search(short):
        return Caught.OPERATIONAL
    if _BAD_DATA.search(short):
        return Caught.BAD_DATA
    if name.partition(".")[0] in IO_PACKAGES:
        return Caught.OPERATIONAL
    return Caught.ANYTHING if short in _BROAD else Caught.SPECIFIC


def is_absence(name: str) -> bool:
    """Whether an exception class says outright that the thing is not there."""
    return bool(re.search(r"NotFound|NotExist|NoSuch|No\w+Found", name)) and "Module" not in name


def answering_branch(test: cst.BaseExpression) -> bool | None:
    """For a test on the exception, return the outcome that singles out a true answer.

    That is `True` for `e.status == 404` and `False` for `e.code != "NoSuchKey"`.
    """
    match test:
        case cst.UnaryOperation(operator=cst.Not(), expression=inner):
            branch = answering_branch(inner)
            return None if branch is None else not branch
        case cst.BooleanOperation(operator=operator, left=left, right=right):
            branches = [answering_branch(left), answering_branch(right)]
            decisive = isinstance(operator, cst.And)
            if decisive in branches:
                return decisive
            return branches[0] if branches[0] == branches[1] else _lenient(branches)
        case cst.Comparison(comparisons=[target]) if _is_about_absence(test):
            return not isinstance(target.operator, _NEGATIONS)
        case cst.Call() if _is_about_absence(test):
            return True
    return None


def mixes_absence_with_failure(test: cst.BaseExpression) -> bool:
    return bool(_ABSENCE_SIGNS.search(_spelling(test))) and not _is_about_absence(test)


def _is_about_absence(test: cst.BaseExpression) -> bool:
    said = _spelling(test)
    return bool(_ABSENCE_SIGNS.search(said)) and not _FAILURE_SIGNS.search(said)


def _lenient(branches: list[bool | None]) -> bool | None:
    """`e.status == 404 or is_gone(e)` is still meant for absence."""
    return next((branch for branch in branches if branch is not None), None)


def singled_out_branch(test: cst.BaseExpression) -> bool | None:
    """Return the outcome for one named error, like `e.code == "EmptyTable"`, unless an outage."""
    match test:
        case cst.UnaryOperation(operator=cst.Not(), expression=inner):
            branch = singled_out_branch(inner)
            return None if branch is None else not branch
        case cst.BooleanOperation(left=left, right=right):
            branch = singled_out_branch(left)
            return branch if branch == singled_out_branch(right) else None
        case cst.Comparison(comparisons=[target]) if not _FAILURE_SIGNS.search(_spelling(test)):
            if isinstance(target.operator, cst.Equal | cst.In | cst.NotEqual | cst.NotIn):
                return not isinstance(target.operator, _NEGATIONS)
        case cst.Call() if spell(test.func) != "isinstance":
            return None if _FAILURE_SIGNS.search(_spelling(test)) else True
    return None


def counts_attempts(test: cst.BaseExpression, counters: frozenset[str]) -> bool:
    names = [node.value for node in walk(test) if isinstance(node, cst.Name)]
    return any(name in counters or _RETRY_WORDS & {*name.lower().split("_")} for name in names)


def _spelling(test: cst.BaseExpression) -> str:
    parts = [
        node.value if isinstance(node, cst.Integer) else text_of(node) or spell(node)
        for node in walk(test)
    ]
    return " ".join(parts).replace("_", " ")
