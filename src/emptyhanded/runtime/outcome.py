"""Decide how a call ended, from what the tool returned or raised."""

import dataclasses
import inspect
import io
import itertools
import os
import re
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, TypeVar

from pydantic import ValidationError

from emptyhanded.knowledge.phrases import claims_absence
from emptyhanded.runtime import errors
from emptyhanded.runtime.absence import owns_up, reads_as_nothing
from emptyhanded.runtime.emptiness import content_of, content_of_declared_empty, is_empty
from emptyhanded.runtime.log import logger
from emptyhanded.runtime.own_words import own_words
from emptyhanded.runtime.render import render
from emptyhanded.runtime.results import BaseResult, Empty, Err, ErrorKind, Ok, plain_ok
from emptyhanded.runtime.watching import Failure, Mode, Watch
from emptyhanded.runtime.wording import Wording, is_failure_text

MAX_ITERATED = 10_000

AnyResult = Ok[Any] | Empty | Err
R = TypeVar("R", bound=BaseResult)

PLAIN_TYPES = frozenset({list, dict, str, tuple, int, float, bool, type(None)})
_BAD_CALL = re.compile(r"\(\) ((?:missing|takes|got) .*argument.*)")


class AmbiguousEmptyError(Exception):
    """A tool returned an empty value, and its author has not said what that means."""


@dataclasses.dataclass(frozen=True, slots=True)
class Declaration:
    """What an author declared about a tool. Its wrapper keeps this as `__emptyhanded__`."""

    function: Callable[..., Any]
    name: str
    empty_when: Callable[[Any], object] | None = None
    never_empty: bool = False
    error_when: Callable[[Any], object] | None = None
    strict: bool = True
    side_effects: bool = False
    wording: Wording | None = None
    classify_error: Callable[[Exception], ErrorKind | Err | None] | None = None
    watch: Mode = False

    def has_own_predicate(self) -> bool:
        return self.error_when is not None or self.empty_when not in (None, is_empty)

    def returned(
        self, value: Any, args: tuple[Any, ...], kwargs: dict[str, Any], watch: Watch | None = None
    ) -> AnyResult:
        """The result for a returned value. Raises what the predicates or an iterator raise."""
        if type(value) not in PLAIN_TYPES:
            value = _read(value)
        arguments = (*args, *kwargs.values())
        if watch is not None and watch.is_in_doubt():
            return self._after_failure(value, arguments, watch)
        return self._judged(value, arguments)

    def _after_failure(self, value: Any, arguments: tuple[Any, ...], watch: Watch) -> AnyResult:
        """The result for a value that was returned after I/O had failed."""
        undeclared = None
        try:
            result = self._judged(value, arguments)
        except AmbiguousEmptyError as error:
            result, undeclared = Empty(value), error
        if isinstance(result, Err):
            is_guessed = self.watch is True and not isinstance(value, Err)
            return self._seen_failure(watch.worst(), result.message) if is_guessed else result
        if isinstance(result, Ok) and (
            result.missing or not reads_as_nothing(result.value, arguments)
        ):
            return result
        # The tool's own words spare it the blame. They are no evidence that its answer is whole.
        watch.swallowed = not (isinstance(result, Ok) and owns_up(result.value))
        failure = watch.worst()
        if watch.swallowed:
            self._log_swallow(failure)
        if self.watch is True:
            return self._seen_failure(failure, str(failure))
        if undeclared:
            raise undeclared
        return result

    def _log_swallow(self, failure: Failure) -> None:
        log = logger.error if self.watch is True else logger.warning
        log("Tool %s swallowed a failure (%s): %s", self.name, failure.kind, failure)

    def _seen_failure(self, failure: Failure, message: str, hint: str | None = None) -> Err:
        status = None if failure.channel == "subprocess" else failure.status
        result = Err(
            failure.kind,
            message,
            retryable=failure.retryable and not self.side_effects,
            hint=hint or _about_status(status),
            cause=failure.cause,
        )
        return self._worded(result)

    def _judged(self, value: Any, arguments: tuple[Any, ...]) -> AnyResult:
        if type(value) not in PLAIN_TYPES and isinstance(value, Ok | Empty | Err):
            if isinstance(value, Err):
                logger.error("Tool %s returned Err(%s): %s", self.name, value.kind, value.message)
            return self._worded(value)
        if self.error_when is not None and self.error_when(value):
            return self._reported_failure(value)
        if self.never_empty:
            return plain_ok(value)
        if self.empty_when is None or self.empty_when is is_empty:
            content = content_of(value, arguments)
        elif _answer(self.empty_when(value)):
            content = content_of_declared_empty(value)
        else:
            # A predicate written for collections has said nothing about None.
            return self._undeclared(value) if value is None else plain_ok(value)
        if content == "data":
            return plain_ok(value)
        if self.empty_when is None:
            return self._undeclared(value)
        return self._worded(Empty(value)) if content == "empty" else self._reported_failure(value)

    def raised(
        self,
        error: Exception,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        watch: Watch | None = None,
    ) -> Err:
        """The result for an exception, which is logged."""
        message = errors.message_of(error)
        found: dict[str, Any] = {"message": message, "cause": type(error).__name__}
        chosen = self._classified(error)
        if chosen is not None:
            given = {name: getattr(chosen, name) for name in chosen.model_fields_set}
            result = Err(**{**found, **given, "message": chosen.message or message})
        elif hint := self._wrong_arguments(error, args, kwargs):
            result = Err("invalid_input", hint=hint, **found)
        else:
            result = self._diagnosed(error, found, (*args, *kwargs.values()), watch)
        logger.error("Tool %s failed (%s).", self.name, result.kind, exc_info=error)
        return self._worded(result)

    def _diagnosed(
        self,
        error: Exception,
        found: dict[str, Any],
        arguments: tuple[Any, ...],
        watch: Watch | None,
    ) -> Err:
        kind, retryable, status = errors.diagnose(error)
        message = found["message"]
        is_outage = status is not None or kind in ("timeout", "rate_limit", "upstream")
        words = None
        if errors.is_written_for_the_model(error):
            words = message
        elif not is_outage:
            words = own_words(error, message, self.function, arguments)
        if words and is_failure_text(words):  # From a wrapped tool that this one called
            words = None
        says_absent = words is not None and claims_absence(words)
        if (says_absent or not is_outage) and watch is not None and watch.is_in_doubt():
            watch.swallowed = says_absent
            if says_absent:
                self._log_swallow(watch.worst())
            if self.watch is True:
                return self._seen_failure(watch.worst(), message, None if says_absent else words)
        if says_absent and not is_outage and kind != "permission":
            # The usual text would tell the model not to believe the author.
            return Err(kind, hint=words, note=words, **found)
        # A second attempt could repeat an effect that the first one had.
        retryable = retryable and not self.side_effects
        return Err(kind, retryable=retryable, hint=words or _about_status(status), **found)

    def swallowed_cancellation(self) -> Err:
        message = "It was cancelled, caught the cancellation and returned an empty value."
        return self._failure("timeout", message)

    def _reported_failure(self, value: object) -> Err:
        return self._failure("upstream", render(value))

    def _failure(self, kind: ErrorKind, message: str) -> Err:
        result = Err(kind, message, retryable=not self.side_effects)
        logger.error("Tool %s failed (%s): %s", self.name, kind, result.message)
        return self._worded(result)

    def _undeclared(self, value: object) -> Ok[Any]:
        if self.side_effects:
            return plain_ok(value)  # An action has often nothing to return, and it has happened.
        what = "None" if value is None else f"an empty result (a {type(value).__name__})"
        if self.empty_when is None:
            problem = (
                f"Tool `{self.name}` returned {what} without declaring what that means. If it "
                'means "found nothing", and every failure raises, write '
                "`@tool(empty_when=is_empty)`. If it is an ordinary value, write "
                "`@tool(never_empty=True)`."
            )
        else:
            problem = (
                f"Tool `{self.name}` returned None, which its `empty_when` does not cover. If "
                'None means "found nothing", make `empty_when` true for it. If it is an ordinary '
                "value, return `Ok(None)`, or use `never_empty=True` instead."
            )
        setting = os.environ.get("EMPTYHANDED_STRICT", "").strip().lower()
        if self.strict and setting not in ("0", "false", "no", "off"):
            raise AmbiguousEmptyError(problem)
        logger.warning("%s", problem)
        return self._worded(Ok(value, ambiguous=True))

    def _worded(self, result: R) -> R:
        if self.wording is None and not self.side_effects:
            return result
        return result._reworded(self.wording, side_effects=self.side_effects)

    def _classified(self, error: Exception) -> Err | None:
        if self.classify_error is None:
            return None
        try:
            chosen = self.classify_error(error)
            if chosen is None or isinstance(chosen, Err):
                return chosen
            return Err(chosen, retryable=False if self.side_effects else None)
        except Exception:
            logger.exception("The classify_error of tool %s failed, and is ignored.", self.name)
            return None

    def _wrong_arguments(
        self, error: Exception, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> str | None:
        """Say which argument was wrong, if the call itself was at fault and not the body."""
        own_name = getattr(self.function, "__name__", None)
        if isinstance(error, ValidationError) and error.title.rpartition(".")[2] == own_name:
            # From pydantic's `validate_call`.
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return f"Wrong arguments: {'; '.join(problems)}."
        if type(error) is TypeError and (complaint := _BAD_CALL.search(errors.message_of(error))):
            try:
                inspect.signature(self.function).bind(*args, **kwargs)
            except TypeError:
                return f"Wrong arguments: {complaint[1].rstrip('.')}."
            except (ValueError, NameError):
                return None  # It has no signature to check against.
        return None


def _read(value: Any) -> Any:
    """An iterator does its work, and fails, only when it is read."""
    if isinstance(value, Exception):
        raise value
    if isinstance(value, AsyncIterator):
        raise TypeError("A tool cannot return an async iterator. Return a list.")
    if not isinstance(value, Iterator) or isinstance(value, io.IOBase):
        return value
    items = list(itertools.islice(value, MAX_ITERATED + 1))
    if len(items) <= MAX_ITERATED:
        return items
    return Ok(items[:MAX_ITERATED], missing=f"everything after the first {MAX_ITERATED:,} items")


def _about_status(status: int | None) -> str | None:
    return f"The service answered with HTTP {status}." if status else None


def _answer(verdict: object) -> bool:
    # Going by truthiness would turn `empty_when=len` inside out. numpy has a bool of its own.
    if type(verdict).__name__ not in ("bool", "bool_"):
        raise TypeError(f"empty_when must return a bool, not {type(verdict).__name__}.")
    return bool(verdict)
