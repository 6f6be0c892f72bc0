"""What an exception's class says about the failure."""

import re
from enum import IntEnum
from functools import cache

from emptyhanded.knowledge.exceptions import kind_of, misses_the_means
from emptyhanded.knowledge.libraries import IO_PACKAGES, MEMORY_MODULES
from emptyhanded.lint.index.model import Class, Function
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import External, Many, Resolver
from emptyhanded.lint.names import vocabulary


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

_HANG_UP = re.compile(r"Closed(OK)?$|Disconnect$")  # How a stream ends.
_BROAD = vocabulary("Exception BaseException ExceptionGroup")


def caught(resolver: Resolver, function: Function, reference: str) -> Caught:
    """See through an import's alias, a tuple of types, and a class of the project."""
    names, vague = [], (Caught.SPECIFIC, Caught.ANYTHING)
    for symbol in resolver.resolve(function, reference):
        match symbol.item if isinstance(symbol, Many) else symbol:
            case External(name):
                names.append(name)
            case Class() as cls:
                lineage = [_classify(base.name) for base in resolver.ancestry(cls)]
                return next((c for c in lineage if c not in vague), Caught.SPECIFIC)
    return max(map(_classify, names or [reference]))


@cache
def _classify(name: str) -> Caught:
    """Classify an exception class by its full dotted name."""
    short = last_name(name)
    if short == "KeyError":
        return Caught.MISSING_KEY
    if misses_the_means(short) or (
        kind_of(short) in ("timeout", "rate_limit", "outage")
        and not _BAD_DATA.search(short)
        and not _HANG_UP.search(short)
    ):
        return Caught.OPERATIONAL
    if _ANSWER.search(short):
        return Caught.ANSWER
    if _OPERATIONAL.search(short) and not _BAD_DATA.search(short):
        return Caught.OPERATIONAL
    if _BAD_DATA.search(short):
        return Caught.BAD_DATA
    if name.partition(".")[0] in IO_PACKAGES and not name.startswith(MEMORY_MODULES):
        return Caught.OPERATIONAL
    return Caught.ANYTHING if short in _BROAD else Caught.SPECIFIC
