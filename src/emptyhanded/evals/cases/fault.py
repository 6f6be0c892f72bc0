"""A case's fault: the same kinds as everywhere, at either of two depths."""

import dataclasses
import io
import json
import sqlite3  # noqa: F401  Before its hook's module, which a preloaded process would re-enter.
import subprocess
from email.message import Message
from http import HTTPStatus
from typing import Any, Literal
from urllib.error import HTTPError

from emptyhanded._usage import did_you_mean
from emptyhanded.intercept import fault as io_faults
from emptyhanded.intercept.hooks import errors, sqlite

_DEPTHS = ("auto", "beneath", "tool")
_KINDS = (*io_faults.KINDS, "empty")


@dataclasses.dataclass(frozen=True)
class Fault(io_faults.Fault):
    """One way for a tool to fail in a case. It takes all that `emptyhanded.faults.Fault` takes.

    Args:
        kind: What goes wrong. "empty" is no failure but a control: the tool truly finds nothing.
        tool: The tool's name. It is required.
        depth: "beneath" fails the tool's own I/O, so its error handling runs. "tool" has the
            wrapper raise before the body runs. "auto" goes beneath, and has the wrapper raise
            if the call made no I/O that the fault fits.
        turn: The turn of a conversation in which it fires, from 1. By default, in every turn.
    """

    kind: io_faults.Kind | Literal["empty"]  # type: ignore[assignment]
    _: dataclasses.KW_ONLY
    depth: Literal["auto", "beneath", "tool"] = "auto"
    turn: int | None = None

    def __post_init__(self) -> None:
        for name, value, known in (("fault", self.kind, _KINDS), ("depth", self.depth, _DEPTHS)):
            if value not in known:
                hint = did_you_mean(str(value), known) or f" Choose from {', '.join(known)}."
                raise ValueError(f"unknown {name} `{value}`.{hint}")
        if self.tool is None:
            raise ValueError(f"the fault `{self.kind}` needs `tool`, the name of the tool to fail.")
        if not isinstance(self.once, bool):
            raise ValueError(f"`once` takes true or false, not {self.once!r}.")
        if self.turn is not None and (type(self.turn) is not int or self.turn < 1):
            raise ValueError(f"`turn` counts from 1, so it cannot be {self.turn!r}.")
        raises_itself = self.kind == "exception" and self.at is None and self.error is not None
        only_at_tool, only_beneath = self.kind == "empty" or raises_itself, self.host or self.at
        if (only_at_tool or self.depth == "tool") and only_beneath:
            raise ValueError("`host` and `at` aim beneath the tool, and this fault is at the tool.")
        if only_at_tool and self.depth == "beneath":
            raise ValueError(f"this `{self.kind}` fault can only be injected at the tool.")
        if only_at_tool or only_beneath:
            object.__setattr__(self, "depth", "tool" if only_at_tool else "beneath")
        if not only_at_tool:
            super().__post_init__()
            return
        io_faults.Fault("timeout", tool=self.tool, nth=self.nth)
        if raises_itself:
            io_faults.new_exception(self)

    def __str__(self) -> str:
        when = [self.once and "once", self.turn and f"in turn {self.turn}"]
        return " ".join([super().__str__(), *(part for part in when if part)])


def for_case(fault: object) -> Fault:
    if isinstance(fault, Fault):
        return fault
    if isinstance(fault, io_faults.Fault):
        return Fault(**vars(fault))
    raise TypeError(f'a fault is written Fault("timeout", tool="name"), not {fault!r}.')


def settings_of(fault: Fault) -> dict[str, Any]:
    """What was chosen. Defaults are left out, so that a new option changes no case's hash."""
    chosen = {name: value for name, value in vars(fault).items() if value != _DEFAULTS[name]}
    if error := chosen.get("error"):
        chosen["error"] = (error if isinstance(error, type) else type(error)).__name__
    return chosen


_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Fault)}


def exception_at_tool(fault: Fault) -> BaseException:
    """What the standard library raises for this kind, so that it reads as a real failure does."""
    if fault.kind.startswith("http_"):
        status = HTTPStatus(int(fault.kind.removeprefix("http_")))
        return HTTPError("", status.value, status.phrase, Message(), io.BytesIO())
    match fault.kind:
        case "timeout":
            return errors.timed_out()
        case "refused":
            return errors.connection_refused()
        case "db_error":
            return sqlite.error_for("db_error")
        case "malformed_body":
            return json.JSONDecodeError("Expecting value", "<html>", 0)
        case "nonzero_exit":
            return subprocess.CalledProcessError(1, str(fault.tool))
        case "exception":
            return io_faults.new_exception(fault)
    return OSError("The service answered with an error")
