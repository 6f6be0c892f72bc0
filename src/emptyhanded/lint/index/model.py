"""What the index keeps of a file.

A *reference* spells an expression as dotted steps: `self.api.get("/x").json()` is
`self.api.get.().json.()`. The step `[]` takes an item, `*` makes a collection of what came before,
and `?` stands for an expression with no name.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

from emptyhanded.lint.index.references import last_name

_ENTRY_DECORATORS = (
    *("get", "post", "put", "patch", "delete", "route", "api_route", "websocket"),
    *("resource", "prompt", "command", "task", "on", "event"),
)


class Use(IntEnum):
    """What a caller does with a function or its result."""

    CALLED = 1
    RETURNED = 2  # The result is the caller's own.
    ENTERED = 3  # The result is a `with` statement's context manager.
    HANDED = 4  # The function is named but not called, as in `to_thread(fetch)` or a property.
    IMPLIED = 5  # The function runs on the way: `__iter__`, or a decorator's wrapper.


class FailureSite(IntEnum):
    """Whether a failure can start in a function, as far as its own file shows."""

    NONE = 0
    IF_CALLEE = 1  # Its `get` may give a raw response, or its `with` drop an exception.
    IF_REMOTE = 2  # It tests or parses something, which may be a reply.
    CERTAIN = 3


# What a function gives its caller in place of raising.
Gives = Literal[
    "absence",  # Text that says that there is nothing.
    "empty",
    "envelope",  # A record around an empty collection. Unlike the collection, it is truthy.
    "partial",
    "none",
    "falsy",
    "error",  # A record with an error field, or a pair.
    "default",  # The caller's own argument, as in `attempt(fetch, default=[])`.
    "unparsed",  # Empty, for an argument that it could not parse.
]
# What a caller makes of that: something that it gives in turn, or one of these.
Fate = Gives | Literal["handled", "fallback", "unused"]
NOTHING_FOUND: frozenset[Fate] = frozenset({"absence", "empty", "envelope"})


class Call(NamedTuple):
    reference: str
    line: int
    offset: int
    use: Use = Use.CALLED
    is_remote_style: bool = False  # It is awaited, or written like an HTTP request.
    keywords: tuple[str, ...] = ()


class Import(NamedTuple):
    level: int
    name: str


class Alias(NamedTuple):
    """A name that was given each of these values, or a list written out with these members."""

    scope: Scope
    references: list[str]
    is_list: bool = False


KEPT, MEMBERS = "[]", "*"


class Registration(NamedTuple):
    """An argument of a call that may hand functions to a framework, or to a helper that does.

    With the keyword `KEPT` it is what is put in a table, and `callee` is the table's name. With
    `MEMBERS` it is an object whose public functions are all registered.
    """

    scope: Scope
    callee: str
    keyword: str | None
    options: tuple[str, ...]  # All of the call's keywords.
    references: list[str]
    position: int = 0


@dataclass(eq=False)
class Scope:
    name: str
    parent: Scope | None = field(repr=False)
    # None marks a local name of which nothing is known; it still hides an outer one.
    bindings: dict[str, Binding | None] = field(default_factory=dict, repr=False)
    constants: dict[str, object] = field(default_factory=dict, repr=False)
    calls: Iterable[Call] = field(default=(), repr=False)
    number: int = 0  # Its place among the module's scopes. Only a function has it before packing.

    @property
    def module(self) -> Module:
        scope = self
        while scope.parent is not None:
            scope = scope.parent
        assert isinstance(scope, Module)
        return scope

    @property
    def qualified_name(self) -> str:
        if self.parent is None or self.parent.parent is None:
            return self.name
        return f"{self.parent.qualified_name}.{self.name}"


@dataclass(eq=False)
class Function(Scope):
    first_line: int = 0  # Of the first decorator, if there is one.
    line: int = 0
    last_line: int = 0
    body_start: tuple[int, int] = (0, 0)  # Of its first statement, unless that is a definition.
    parameters: list[str] = field(default_factory=list)  # Those that hold one argument.
    decorators: list[Call] = field(default_factory=list)
    receiver: str | None = None  # The name of `self` or `cls`.
    returns: list[str] = field(default_factory=list)
    annotation: str = ""
    templates: list[str] = field(default_factory=list)  # All that it returns, if written out.
    suppresses: list[str] = field(default_factory=list)  # The exceptions, as a context manager.
    never_returns: bool = False
    may_raise: bool = False  # It has a `raise`, or calls something such as `raise_error`.
    raising_flags: list[str] = field(default_factory=list)  # Such as `raise_error=True`.
    is_stub: bool = False
    is_generator: bool = False
    streams: bool = False  # It yields in a loop, or from another iterable.
    is_loader: bool = False  # A method that returns nothing, and whose name says that it fetches.
    failure_sites: FailureSite = FailureSite.NONE

    @property
    def is_entry_point(self) -> bool:
        """Whether a decorator such as `@app.get(...)` hands it to something that will call it."""
        is_attached = any("." in call.reference.removesuffix(".()") for call in self.decorators)
        return is_attached and self.has_decorator(*_ENTRY_DECORATORS)

    @property
    def is_property(self) -> bool:
        return self.has_decorator("property", "cached_property")

    @property
    def is_context_manager(self) -> bool:
        return self.has_decorator("contextmanager", "asynccontextmanager")

    def has_decorator(self, *names: str) -> bool:
        return any(
            last_name(call.reference.removesuffix(".()")) in names for call in self.decorators
        )

    def nested(self) -> Iterator[Function]:
        for binding in self.bindings.values():
            if isinstance(binding, Function):
                yield binding
                yield from binding.nested()


@dataclass(eq=False)
class Class(Scope):
    bases: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Module(Scope):
    functions: list[Function] = field(default_factory=list, repr=False)
    classes: list[Class] = field(default_factory=list, repr=False)
    star_imports: list[Import] = field(default_factory=list, repr=False)
    registrations: list[Registration] = field(default_factory=list, repr=False)
    # The line of each unconditional `import x`, by the name that it binds.
    plain_imports: dict[str, int] = field(default_factory=dict, repr=False)
    # Where another import belongs: before this line, with so many blank lines on either side.
    import_slot: tuple[int, int, int] = (1, 0, 0)
    has_raising_client: bool = False  # It sets up an HTTP client that raises on a bad status.
    dispatch_tables: list[str] = field(default_factory=list)  # Those that it takes tools from.
    agent_imports: list[str] = field(default_factory=list)  # From frameworks and model SDKs.

    @cached_property
    def scopes(self) -> list[Scope]:
        """Functions come first, as their numbers count from 0. Ask only once it is built."""
        return [*self.functions, *self.classes, self]

    def discard(self) -> None:
        """Its scopes refer to each other, and the collector is slow to free such things."""
        for scope in self.scopes:
            vars(scope).clear()


Binding = Import | Alias | Function | Class


def starts_empty(attribute: str) -> str:
    """Return the key in a class's `constants` that says that `__init__` leaves this empty."""
    return f"{attribute} starts empty"
