"""Failures that arrive as a value instead of an exception, and how each one reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from emptyhanded.knowledge.codes import ANSWERING_STATUSES
from emptyhanded.knowledge.fields import (
    ERROR_FIELDS,
    EXIT_STATUS_FIELDS,
    EXPLICIT_HTTP_FIELDS,
    FAILED,
    HTTP_STATUS_FIELDS,
    SUCCEEDED,
    SUCCESS_FIELDS,
)
from emptyhanded.knowledge.phrases import admits_failure, claims_absence
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.values import (
    NO_LITERAL,
    NONE,
    Channel,
    Depth,
    Kind,
    Reply,
    Value,
)
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.names import vocabulary

# These answer the question that was asked: not there, already there, or asked wrongly.
_ANSWERING_STATUSES = ANSWERING_STATUSES | {400, 405, 422}
JSON_CONTAINERS = vocabulary("dict list")
_GRAPHQL_FIELDS = HTTP_STATUS_FIELDS | SUCCESS_FIELDS | {"", "data"}
_HTTP_FLAGS = vocabulary("ok issuccess iserror")
_MESSAGE_FIELDS = vocabulary("message msg detail details reason")


class FailureMode(Enum):
    HTTP_STATUS = auto()
    EXIT_STATUS = auto()
    ERROR_BODY = auto()
    ERROR_TEXT = auto()
    GRAPHQL_ERRORS = auto()
    NOT_READY = auto()
    WRONG_TYPE = auto()
    GATHERED_EXCEPTION = auto()
    NONE_FROM_HELPER = auto()
    BLANK_FROM_HELPER = auto()
    ERROR_FROM_HELPER = auto()
    ERR_RESULT = auto()


@dataclass(frozen=True)
class ReplyFailure:
    """The assumption that `reply` failed in one way, or with `failing` off that it did not."""

    reply: Reply
    mode: FailureMode
    status: int = 500
    field: str = ""
    failing: bool = True
    is_total: bool = False  # Every item of the reply has failed.
    blank: Value | None = None  # What a helper gives, having dropped the failure.

    @property
    def has_error_body(self) -> bool:
        return self.mode in (
            FailureMode.HTTP_STATUS,
            FailureMode.ERROR_BODY,
            FailureMode.ERROR_FROM_HELPER,
        )

    @property
    def is_tested(self) -> bool:
        """Whether the function looks for this kind of failure at all."""
        if self.mode is FailureMode.HTTP_STATUS:
            return bool(
                self.reply.fields & (EXPLICIT_HTTP_FIELDS | SUCCESS_FIELDS | ERROR_FIELDS)
            ) or bool(self.reply.compared_with)
        if self.mode is FailureMode.GRAPHQL_ERRORS:
            return False
        return self.mode is not FailureMode.EXIT_STATUS or bool(
            self.reply.fields & EXIT_STATUS_FIELDS
        )

    def read(self, value: Value) -> Value:
        """Return `value` as it is under this assumption."""
        if value.reply is not self.reply or value.lost or self.blank:
            return value
        literal = self._literal(value)
        if literal is not NO_LITERAL:
            kind = Kind.ERROR if self.failing else Kind.CONSTANT
            return value._replace(kind=kind, truth=bool(literal), literal=literal)
        if not self.failing and value.kind is not Kind.ERROR:
            return value
        if not self.failing:
            return value._replace(kind=Kind.UNKNOWN, truth=None, literal=NO_LITERAL)
        if self.mode is FailureMode.GRAPHQL_ERRORS:  # What could not be fetched is null.
            return NONE._replace(lost=True) if value.field not in _GRAPHQL_FIELDS else value
        if self.mode is FailureMode.EXIT_STATUS and value.field == "stdout":
            return Value(Kind.FALSY, truth=False, literal="", lost=True)
        return value if value.kind is Kind.CONSTANT else value._replace(kind=Kind.ERROR)

    def _literal(self, value: Value) -> object:
        field, failing = value.field, self.failing
        if self.mode is FailureMode.ERR_RESULT and field == "status":
            return "error" if failing else "ok"
        if self.mode is FailureMode.EXIT_STATUS:
            if field in EXIT_STATUS_FIELDS:
                return 2 if failing else 0  # 1 is how grep and others say "no match".
            if field == "stderr":
                return "message" if failing else ""
        if self.mode is FailureMode.HTTP_STATUS and field in HTTP_STATUS_FIELDS:
            return self.status if failing else 200
        if self.has_error_body and field in SUCCESS_FIELDS:
            return not failing
        if self.has_error_body and field in ERROR_FIELDS:
            return "message" if failing else None
        return NO_LITERAL

    def lacks(self, value: Value, field: str) -> bool:
        """Whether `value` is an error body, where the data fields are missing."""
        status_fields = ERROR_FIELDS | SUCCESS_FIELDS | HTTP_STATUS_FIELDS | _MESSAGE_FIELDS
        is_body = value.reply is self.reply and value.field == "" and value.depth is Depth.WHOLE
        if self.mode is FailureMode.ERR_RESULT:
            return self.failing and is_body and field == "value"
        # A 200 with an error inside may well hold data too, so it is not known to lack any.
        return (
            self.failing
            and self.has_error_body
            and self.mode is not FailureMode.ERROR_BODY
            and is_body
            and field not in status_fields
        )

    def leaves_unset(self, value: Value, field: str) -> bool:
        """Whether this is the data of a helper's result object, whose error nobody reads."""
        is_unread = not self.reply.fields & (ERROR_FIELDS | SUCCESS_FIELDS | HTTP_STATUS_FIELDS)
        return self.mode is FailureMode.ERROR_FROM_HELPER and is_unread and self.lacks(value, field)

    def says(self, value: Value, phrase: str) -> bool | None:
        """Whether the reply's text holds the phrase. One that names a true absence is no outage."""
        if value.reply is not self.reply or self.blank:
            return None
        if claims_absence(phrase):
            return False if self.failing else None
        return (
            self.failing
            if self.mode is FailureMode.ERROR_TEXT and is_failure_phrase(phrase)
            else None
        )

    def equals(self, value: Value, word: object) -> bool | None:
        """Compare a status such as `body["status"]` with a word, or with the code 0."""
        if value.reply is not self.reply or value.field not in ("status", "code"):
            return None
        if not self.has_error_body or word is False:
            return None
        if word == 0 or str(word).lower() in SUCCEEDED:
            return not self.failing
        return self.failing if str(word).lower() in FAILED else None

    def is_instance(self, value: Value, classes: list[str]) -> bool | None:
        if value.reply is not self.reply:
            return None
        if self.mode is FailureMode.ERR_RESULT and value.depth is Depth.WHOLE:
            return ("Err" if self.failing else "Ok") in classes
        if self.mode is FailureMode.GATHERED_EXCEPTION and value.depth is not Depth.WHOLE:
            names_exception = any(name.endswith(("Error", "Exception")) for name in classes)
            if self.failing and self.field and names_exception:  # One of no class that is named.
                return not {"Exception", "BaseException"}.isdisjoint(classes)
            return names_exception == self.failing
        is_target = value.field == self.field and value.depth in (Depth.WHOLE, Depth.FIELD)
        if self.mode is FailureMode.WRONG_TYPE and is_target and JSON_CONTAINERS & {*classes}:
            return not self.failing
        return None


def possible_faults(reply: Reply, context: Context) -> Iterator[ReplyFailure]:
    """Yield the ways for `reply` to fail that the function's own code gives reason to try."""
    fields, is_remote = reply.fields, reply.effect >= Effect.POSSIBLE
    if reply.channel is Channel.GATHERED:
        yield ReplyFailure(reply, FailureMode.GATHERED_EXCEPTION)
        yield ReplyFailure(reply, FailureMode.GATHERED_EXCEPTION, field="Exception")
        return
    if reply.channel is Channel.RESULT:
        yield ReplyFailure(reply, FailureMode.ERR_RESULT)
        return
    is_unguarded = not reply.passed_on
    if (
        fields & EXPLICIT_HTTP_FIELDS
        or (is_remote and fields & HTTP_STATUS_FIELDS and reply.compared_with)
        or (reply.channel is Channel.HTTP and is_unguarded)
    ):
        named = {code for code in reply.compared_with if code >= 400} - _ANSWERING_STATUSES
        for status in (500, *sorted(named - {500}), *([401] if 500 in named else [])):
            yield ReplyFailure(reply, FailureMode.HTTP_STATUS, status)
    if fields & EXIT_STATUS_FIELDS or (reply.channel is Channel.PROCESS and is_unguarded):
        yield ReplyFailure(reply, FailureMode.EXIT_STATUS)
    has_status_word = fields & {"status", "code"} and not reply.compared_with
    # On a raw HTTP reply, `ok` only sums up the status.
    flags = fields - {"ok", "issuccess"} if fields & EXPLICIT_HTTP_FIELDS else fields
    if (
        is_remote
        and (has_status_word or flags & (ERROR_FIELDS | SUCCESS_FIELDS))
        and not reply.is_file
    ):
        yield ReplyFailure(reply, FailureMode.ERROR_BODY)
    if reply.effect >= Effect.LIKELY and reply.is_searched_for_failure:
        yield ReplyFailure(reply, FailureMode.ERROR_TEXT)
    if reply.is_graphql and is_unguarded and "data" in fields and not fields & ERROR_FIELDS:
        yield ReplyFailure(reply, FailureMode.GRAPHQL_ERRORS)
    # The shape of a local file is its author's business, and no sign of an outage.
    if reply.type_tested and context.is_remote(reply):
        for field in sorted(reply.type_tested):
            yield ReplyFailure(reply, FailureMode.WRONG_TYPE, field=field)
    if is_remote and is_unguarded and reply.gives_error:
        yield ReplyFailure(reply, FailureMode.ERROR_FROM_HELPER)
    for (_, gives), blank in reply.blanks.items():
        if gives == "none":
            yield ReplyFailure(reply, FailureMode.NONE_FROM_HELPER, blank=blank)


def is_failure_phrase(text: str) -> bool:
    """True of "rate limit exceeded". A single word is more likely the name of a field."""
    return " " in text and admits_failure(text)
