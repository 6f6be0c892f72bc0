"""`Ok`, `Empty` and `Err`: the three ways in which a tool call can end."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, NoReturn, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    field_serializer,
    field_validator,
)
from typing_extensions import Self, TypeAliasType

from emptyhanded.runtime import wording
from emptyhanded.runtime.render import MAX_CHARACTERS, to_plain
from emptyhanded.runtime.render import render as render_value
from emptyhanded.runtime.scrub import excerpt, scrub_data
from emptyhanded.runtime.wording import Wording, phrase

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

ErrorKind = Literal[
    "timeout", "rate_limit", "permission", "upstream", "invalid_input", "not_found", "internal"
]

REASONS: dict[ErrorKind, str] = {
    "timeout": "it timed out",
    "rate_limit": "it was rate limited",
    "permission": "access was denied",
    "upstream": "a service that it depends on had an error",
    "invalid_input": "its input was rejected",
    "not_found": "an address or resource that it asked for was missing or hidden from it",
    "internal": "the tool had an internal error",
}
_TRANSIENT = ("timeout", "rate_limit", "upstream")
_SAYS_NOTHING = ("null", "[]", "{}", '""')
_MAX_NOTE = 8000


class BaseResult(BaseModel):
    """What the three results share."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, hide_input_in_errors=True
    )

    def to_model(
        self, *, limit: int = MAX_CHARACTERS, render: Callable[[Any], str] | None = None
    ) -> str:
        """The text for the model. It never raises.

        Args:
            limit: The most characters of an `Ok`'s value to show.
            render: Turns an `Ok`'s value into text, in place of JSON.
        """
        return str(self.__dict__["note"])

    def __str__(self) -> str:
        return self.to_model()

    def __bool__(self) -> NoReturn:
        raise self._misuse("is neither true nor false", "`if result.value:`")

    def __iter__(self) -> NoReturn:
        raise self._misuse("cannot be iterated", "`for item in result.value:`")

    def __contains__(self, item: object) -> NoReturn:
        raise self._misuse("does not support `in`", "`item in result.value`")

    def _misuse(self, problem: str, remedy: str) -> TypeError:
        return TypeError(
            f'A tool\'s result {problem}: that would treat "failed" like "found nothing". '
            'Check `result.status` ("ok", "empty" or "error") or `match` on Ok, Empty and Err; '
            f"then, for Ok, write {remedy}."
        )

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        for name, value in super().__repr_args__():
            if name == "value":
                yield name, _ScrubbedRepr(value)
            elif name != "status" and value not in (None, ""):
                yield name, value

    @field_validator("missing", "hint", "message", check_fields=False)
    @classmethod
    def _scrub(cls, text: str | None) -> str | None:
        return text and excerpt(text)

    def model_post_init(self, context: Any, /) -> None:
        if note := self.__dict__["note"]:
            marker = self._marker()
            self.__dict__["note"] = marker + excerpt(note.removeprefix(marker), _MAX_NOTE)
        else:
            self.__pydantic_fields_set__.discard("note")
            self.__dict__["note"] = self._compose(None, side_effects=False)

    def _reworded(self, own: Wording | None, *, side_effects: bool) -> Self:
        """A copy in one tool's wording, unless its author wrote the note."""
        if "note" in self.model_fields_set:
            return self
        copy = self.model_copy()
        copy.__dict__["note"] = self._compose(own, side_effects=side_effects)
        return copy

    def _marker(self) -> str:
        raise NotImplementedError

    def _compose(self, own: Wording | None, *, side_effects: bool) -> str:
        raise NotImplementedError


class Ok(BaseResult, Generic[T_co]):
    """The tool returned data.

    Attributes:
        value: What it returned.
        missing: For a partial result, what is not in it, such as "orders from the EU region".
        ambiguous: The value is empty, nobody declared what that means, and strict mode is off.
        note: What the model is told above a partial or ambiguous value.
    """

    if not TYPE_CHECKING:
        __match_args__ = ("value",)

    status: Literal["ok"] = "ok"
    value: T_co = Field(kw_only=False)  # Type checkers derive `__match_args__` from this.
    missing: str | None = None
    ambiguous: bool = Field(default=False, repr=False)
    note: str = ""

    def __init__(self, value: T_co, *, missing: str | None = None, **fields: Any) -> None:
        BaseModel.__init__(self, value=value, missing=missing or None, **fields)

    def to_model(
        self, *, limit: int = MAX_CHARACTERS, render: Callable[[Any], str] | None = None
    ) -> str:
        text = render_value(self.value, limit, render)
        return f"{self.note}\n{text}" if self.note else text

    def __reduce__(self) -> tuple[Any, ...]:
        # pickle cannot find a class such as `Ok[list[int]]` by its name.
        generic = self.__pydantic_generic_metadata__
        return _blank, (generic["origin"] or type(self), generic["args"]), self.__getstate__()

    @field_serializer("value", mode="wrap", when_used="json")
    def _serialize_value(self, value: Any, handler: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # No return annotation: pydantic would publish it in place of the field's own schema.
        try:
            return handler(value)
        except Exception:
            return to_plain(value)

    def _marker(self) -> str:
        return wording.PARTIAL if self.missing else wording.AMBIGUOUS if self.ambiguous else ""

    def _compose(self, own: Wording | None, *, side_effects: bool) -> str:
        if self.missing:
            return self._marker() + phrase("partial", own, missing=self.missing.rstrip("."))
        return self._marker() + phrase("ambiguous", own) if self.ambiguous else ""


class Empty(BaseResult):
    """The lookup succeeded and found nothing.

    Attributes:
        value: What the tool returned, with whatever stood beside the empty collection.
        note: What the model is told.
    """

    if not TYPE_CHECKING:
        __match_args__ = ("value",)

    status: Literal["empty"] = "empty"
    value: Any = Field(default=None, kw_only=False)
    note: str = ""

    def __init__(self, value: Any = None, **fields: Any) -> None:
        BaseModel.__init__(self, value=value, **fields)

    @field_serializer("value")
    def _serialize_value(self, value: Any) -> Any:
        return scrub_data(to_plain(value))  # An envelope may echo its request, key and all.

    def _marker(self) -> str:
        return wording.EMPTY

    def _compose(self, own: Wording | None, *, side_effects: bool) -> str:
        note = self._marker() + phrase("empty", own)
        beside = render_value(self.value)
        return note if beside in _SAYS_NOTHING else f"{note}\n{excerpt(beside, _MAX_NOTE // 2)}"


class Err(BaseResult):
    """The tool failed, so nothing is known about the data.

    Attributes:
        kind: What sort of failure it was.
        retryable: Whether the same call may succeed later. By default it follows from `kind`.
        hint: The author's own words for the model, such as which argument to change.
        cause: The name of the exception's class.
        message: The failure's own text, scrubbed. It may come from a stranger, so it is left out
            of the model's text, of `repr` and of serialised results.
        note: What the model is told.
    """

    if not TYPE_CHECKING:
        __match_args__ = ("kind",)

    status: Literal["error"] = "error"
    kind: ErrorKind = Field(kw_only=False)
    retryable: bool
    hint: str | None = None
    cause: str | None = None
    message: str = Field(default="", exclude=True, repr=False)
    note: str = ""

    def __init__(
        self,
        kind: ErrorKind,
        message: str = "",
        *,
        retryable: bool | None = None,
        hint: str | None = None,
        **fields: Any,
    ) -> None:
        if retryable is None:
            retryable = kind in _TRANSIENT
        BaseModel.__init__(
            self, kind=kind, message=message, retryable=retryable, hint=hint, **fields
        )

    def __eq__(self, other: object) -> bool:
        # Without `message`, so that a result equals itself after a trip through JSON.
        return isinstance(other, Err) and self.model_dump() == other.model_dump()

    def __hash__(self) -> int:
        return hash(self.note)

    def _marker(self) -> str:
        return wording.FAILED

    def _compose(self, own: Wording | None, *, side_effects: bool) -> str:
        retry = "Trying again may help." if self.retryable else "Trying again is unlikely to help."
        if self.kind == "invalid_input" and self.hint:
            retry = "Trying again with other input may help."
        field = "action_error" if side_effects else "error"
        note = phrase(field, own, kind=self.kind, reason=REASONS[self.kind], retry=retry)
        return self._marker() + (f"{note}\n{self.hint}" if self.hint else note)


Result = TypeAliasType(
    "Result", Annotated[Ok[T] | Empty | Err, Field(discriminator="status")], type_params=(T,)
)


def _blank(origin: Any, arguments: tuple[Any, ...]) -> Any:
    return object.__new__(origin[arguments] if arguments else origin)


class _ScrubbedRepr:
    """Stands in for a value in a result's `repr`, since the value may hold exceptions."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __repr__(self) -> str:
        return excerpt(repr(to_plain(self.value, _MAX_NOTE)))


_PLAIN_FIELDS = vars(Ok(None))
_PLAIN_GIVEN = {"value", "missing"}  # Shared: a result is frozen, and a copy gets its own.
_new = object.__new__
_set_fields, _set_given, _set_extra, _set_private = (
    vars(BaseModel)[slot].__set__
    for slot in (
        "__dict__",
        "__pydantic_fields_set__",
        "__pydantic_extra__",
        "__pydantic_private__",
    )
)


def plain_ok(value: T) -> Ok[T]:
    """`Ok(value)` for the hot path: there is nothing to validate, and `model_construct` is slow."""
    ok: Ok[T] = _new(Ok)
    fields = _PLAIN_FIELDS.copy()
    fields["value"] = value
    _set_fields(ok, fields)
    _set_given(ok, _PLAIN_GIVEN)
    _set_extra(ok, None)
    _set_private(ok, None)
    return ok
