"""What a field of an envelope such as `{"results": [], "total": 0}` is for, going by its name."""

import enum
import functools
import re


class Role(enum.Enum):
    PAYLOAD = enum.auto()  # results: None here means empty
    COUNT = enum.auto()  # total: above zero, data exists
    MORE = enum.auto()  # next_cursor: when set, data may exist
    ERROR = enum.auto()  # error: when set, the call failed
    CAVEAT = enum.auto()  # warnings: when set, the answer is in doubt
    SUCCESS = enum.auto()  # ok: when false, the call failed
    STATUS = enum.auto()  # status: a word or a code
    MESSAGE = enum.auto()  # message: a sentence
    BOOKKEEPING = enum.auto()  # page, query: never data
    METADATA = enum.auto()  # meta: a record of bookkeeping, which may hold a count or an error
    IDENTITY = enum.auto()  # id: this is a record, even if the caller supplied the value
    OTHER = enum.auto()


# Each pattern is matched against the whole name in snake case. The first match wins.
_NAMES = {
    Role.ERROR: r"(is_|has_)?(errors?|err|exception|failure|failed|timed_out|traceback)"
    r"(_(message|msg|code|type|details?|count))?|failures",
    Role.CAVEAT: r"warnings?|(is_)?(partial|truncated|degraded|stale)|incomplete(_results)?"
    r"|skipped|stderr",
    Role.SUCCESS: r"(is_)?(ok|success|successful)|succeeded",
    Role.STATUS: r"status|(http_)?status_code|code|return_?code|exit_code",
    Role.MORE: r"has_(more|next)(_\w+)?|more|next(_\w+)?|(continuation|scroll)_(token|id)"
    r"|last_evaluated_key",
    Role.MESSAGE: r"(\w+_)?(message|note|hint|suggestion)|msg|notice|detail|reason|info",
    Role.BOOKKEEPING: r"(current_|per_|total_|num_|last_)?pages?(_(size|number|num|count|token))?"
    r"|limit|offset|skip|start(_at|_index)?|max_(results|items|score)|top_k|k|size|per_page"
    r"|is_last(_page)?|(start_|end_)?cursor|(has_)?prev(ious)?(_\w+)?|scanned_count"
    r"|(\w+_)?(query|keywords?|filters?)|q|jql|cql|sql|term|search(_\w+)?|pattern|params|parameters"
    r"|(sort|order)(_by|_order)?|columns|column_names|schema|expand|links|self|object|kind|etag"
    r"|took|elapsed(_\w+)?|(response|query|execution|processing)_time(_\w+)?|(\w+_)?ms|timestamp"
    r"|(request|trace)_id|api_version|relation|typename|odata_context",
    Role.COUNT: r"(\w+_)?(count|total)|(total|num|n|nb|number_of)_\w+|rowcount|found|returned",
    Role.METADATA: r"(response_)?meta(data)?|pagination|paging|page_info|shards",
    Role.PAYLOAD: r"results?|data|items|rows|records|hits|matches|documents|entries",
    Role.IDENTITY: r"id|uuid|key|name|title|username|email",
}
# These would pass for bookkeeping above, but hold what was found.
_FOUND = re.compile(r"search_(results?|hits|matches|items)")
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|[\W_]+")
_LONGEST_NAME = 64


@functools.lru_cache(maxsize=2048)
def _role(name: str) -> Role:
    snake = _WORD_BREAK.sub("_", name).strip("_").lower()
    if _FOUND.fullmatch(snake):
        return Role.PAYLOAD
    return next((role for role, names in _NAMES.items() if re.fullmatch(names, snake)), Role.OTHER)


def role_of(name: object) -> Role:
    return _role(name) if isinstance(name, str) and len(name) <= _LONGEST_NAME else Role.OTHER
