"""What a field of an envelope such as `{"results": [], "total": 0}` is for, going by its name."""

import functools
import itertools
import re
from typing import Literal

Role = Literal[
    "payload",
    "error",
    "caveat",
    "success",
    "status",
    "message",
    "bookkeeping",
    "count",
    "metadata",
    "shards",
    "identity",
    "other",
]

# The fields that say whether a reply failed, spelled as `flat_name` spells them.
EXPLICIT_HTTP_FIELDS = frozenset({"statuscode", "httpstatuscode"})
HTTP_STATUS_FIELDS = EXPLICIT_HTTP_FIELDS | {"status", "httpstatus", "code", "getcode"}
EXIT_STATUS_FIELDS = frozenset({"returncode", "exitcode", "exitstatus"})
SUCCESS_FIELDS = frozenset(
    {"ok", "isok", "success", "issuccess", "successful", "issuccessful", "succeeded"}
)
_ERROR_PARTS = (
    ("", "is", "has", "isserver"),
    ("error", "errors", "err", "exception", "timedout", "traceback"),
    ("", "message", "msg", "code", "type", "detail", "details"),
)
_FIELDS: dict[Role, frozenset[str]] = {
    "error": frozenset(map("".join, itertools.product(*_ERROR_PARTS))),
    "success": SUCCESS_FIELDS,
    "status": HTTP_STATUS_FIELDS | EXIT_STATUS_FIELDS,
}
ERROR_FIELDS = _FIELDS["error"] | {"failed", "failure", "failedresults"}

# A name with one of these words holds a failure when it is true, or with the next, when false.
ERROR_WORDS = frozenset(
    {"error", "errors", "err", "errmsg", "exception", "exceptions", "fault", "timed", "unavailable"}
    | {"failed", "failure", "failures", "warning", "warnings"}
    | {"incomplete", "partial", "degraded", "skipped"}
)
SUCCESS_WORDS = frozenset(
    {"ok", "success", "successful", "succeeded", "complete", "healthy", "available", "valid"}
)

# The other roles. Each pattern is matched against the whole name in snake case, in order.
_NAMES: dict[Role, str] = {
    # Names that only an envelope gives to what was found
    "payload": r"(search_)?(results?|data|items|rows|records|hits|matches|documents|entries)",
    # When one of these is set, "nothing" may not be the whole answer.
    "caveat": r"warnings?|(is_)?(partial|truncated|degraded|stale)|incomplete(_results)?|skipped"
    r"|stderr|failed|failures?|has_(more|next)(_\w+)?|more|next(_\w+)?|continuation_token"
    r"|last_evaluated_key",
    "message": r"(\w+_)?(message|note|hint|suggestion)|msg|notice|details?|reason|info|summary",
    "bookkeeping": r"(current_|per_|total_|num_|last_)?pages?(_(size|number|num|count|token))?"
    r"|limit|offset|skip|start(_at|_index)?|max_(results|items|score)|top_k|k|size"
    r"|is_last(_page)?|(start_|end_)?cursor|(has_)?prev(ious)?(_page)?|scanned_count"
    r"|(\w+_)?(query|keywords?|filters?)|q|jql|cql|sql|(search_)?terms?|search|pattern"
    r"|(search_)?(params|parameters)|(sort|order)(_by|_order)|sort|columns|column_names|expand"
    r"|links|self|object|etag|took|elapsed(_\w+)?|timestamp|(request|trace)_id|api_version"
    r"|(response|query|search|execution|processing)_time(_\w+)?|(took|duration|time)_ms"
    r"|typename|odata_context",
    "count": r"(\w+_)?(count|total)|(total|num|n|nb|number_of)_\w+|rowcount|found|returned",
    "metadata": r"(response_)?meta(data)?|pagination|paging|page_info",
    "shards": r"shards",
    # These make it a record of something that exists, even if the caller supplied the value.
    "identity": r"id|uuid|key|name|title|username|email",
}

# What the value of a status field says. "done" and "failed" may be the state of a job that was
# found, so each user of these decides how far to trust them.
SUCCEEDED = frozenset({"ok", "success", "succeeded", "successful"})
FAILED = frozenset({"error", "failed", "failure", "fail"})  # These name no cause.
GOOD_STATUS = re.compile(r"ok|success|empty|(no|zero)[_ ](results?|data|match(es)?)|0|20[04]")
FINISHED_STATUS = re.compile(r"successful|succeeded|completed?|done|not[_ ]found")
BAD_STATUS = re.compile(r"(\w+_)?(fail(ed|ure)?|timeout|denied|unavailable)|5\d\d|40[0138]|429")

# Counts of all that matched, as against counts of something else, such as `files_total`.
_TOTAL = re.compile(r"count|total(_(count|results|hits|items|size))?|num_(found|results)|nb_hits")
# When one of these is false, the answer is not all there yet.
_FINISHED = re.compile(r"(is_|job_)?(done|complete|completed|finished)|is_last(_page)?")

# Where, when and how the tool looked, which it can say without having found anything.
_PROVENANCE = re.compile(
    r"(\w+_)?(source|engine|provider|backend|index|collection|namespace|region|mode|method|period)"
    r"|(from_)?cached?|since|until|(start|end|from|to)_(date|time)|(searched|fetched|generated)_at"
)

# Beyond `ERROR_WORDS`. These are too common in the names of variables to go by there.
_TROUBLE = re.compile(r"error|fail|exception|timed_?out|stderr|stale")
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+")
_LONGEST_NAME = 64


def role_of(name: object) -> Role:
    return _role(name) if isinstance(name, str) and len(name) <= _LONGEST_NAME else "other"


def names_the_total(name: object) -> bool:
    return isinstance(name, str) and bool(_TOTAL.fullmatch(_snake_case(name[:_LONGEST_NAME])))


def names_completion(name: object) -> bool:
    return isinstance(name, str) and bool(_FINISHED.fullmatch(_snake_case(name[:_LONGEST_NAME])))


def names_provenance(name: object) -> bool:
    return isinstance(name, str) and bool(_PROVENANCE.fullmatch(_snake_case(name[:_LONGEST_NAME])))


def names_trouble(name: str) -> bool:
    """Whether a field of this name, when it is set, tells of a failure or a gap."""
    snake = _snake_case(name)
    return bool(_TROUBLE.search(snake)) or not ERROR_WORDS.isdisjoint(snake.split("_"))


def tells_of_failure(name: str, value: object) -> bool:
    """Whether a reader learns from this field alone that something failed, or is missing."""
    if value and names_trouble(name):
        return True
    if role_of(name) == "status" and type(value) is int:
        return is_failing_code(name, value)
    return role_of(name) == "success" and value is False


def flat_name(name: str) -> str:
    """One spelling for `status_code` and `statusCode`."""
    return name.replace("_", "").lower()


def denies_existence(envelope: object) -> bool:
    return isinstance(envelope, dict) and envelope.get("exists") is False


def is_failing_code(name: str, code: int) -> bool:
    """Whether the number in a status field tells of a failure. HTTP's 404 is an answer."""
    return code != 0 if flat_name(name) in EXIT_STATUS_FIELDS else code >= 400 and code != 404


@functools.lru_cache(maxsize=2048)
def _role(name: str) -> Role:
    snake = _snake_case(name)
    listed = (role for role, names in _FIELDS.items() if flat_name(snake) in names)
    matching = (role for role, names in _NAMES.items() if re.fullmatch(names, snake))
    return next(itertools.chain(listed, matching), "other")


def _snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name).strip("_").lower()
