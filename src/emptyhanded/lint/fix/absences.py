"""The true absences that a handler catches along with outages, and that a fix has to keep."""

import builtins
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import libcst as cst

from emptyhanded.knowledge.absences import NOT_THERE, STATUS_ERRORS, StatusError
from emptyhanded.knowledge.exceptions import is_absence, kind_of
from emptyhanded.knowledge.libraries import HTTP_PACKAGES, IO_PACKAGES
from emptyhanded.knowledge.phrases import find_absence
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.handlers import caught_by
from emptyhanded.lint.findings import Edit
from emptyhanded.lint.fix import imports
from emptyhanded.lint.fix.beneath import Beneath, Made, is_loud, runs_matcher
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.fix.empty_data import index_of, needs_data, parses_arguments
from emptyhanded.lint.fix.statuses import names_status
from emptyhanded.lint.index.exceptions import Caught
from emptyhanded.lint.index.model import Class, Import
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import External, Many, Symbol
from emptyhanded.lint.names import has_word, names_reply, vocabulary
from emptyhanded.lint.source.cst import (
    Handler,
    Try,
    dotted_name,
    elements,
    statements,
    text_of,
    walk,
)

UNKNOWN_PROGRAM = 'the program may exit with a status that means "none"'

_ANYTHING = frozenset({"builtins.Exception", "builtins.BaseException"})
_STATUS_ATTRIBUTES = ("status_code", "status", "http_status")
# These ask for no one thing by its name, which an SDK answers with an exception if there is none.
_NEVER_NOT_FOUND = vocabulary(
    "search list query all many scan select count aggregate execute invoke call run connect cursor "
    "fetchall fetchone fetchmany commit close"
)
_TRANSIENT = vocabulary("retry retryable transient circuit")
_WAITING = vocabulary("wait recv receive poll listen watch subscribe consume queue")


class Tested(NamedTuple):
    """An exception that is an absence only for some values of an attribute."""

    name: str
    attribute: str
    values: tuple[int | str, ...]

    def test(self, error: str, *, is_absent: bool) -> str:
        return value_test(f"{error}.{self.attribute}", self.values, is_among=is_absent)


def value_test(subject: str, values: Sequence[int | str], *, is_among: bool) -> str:
    listed = ", ".join(f'"{each}"' if isinstance(each, str) else str(each) for each in values)
    if len(values) == 1:
        return f"{subject} {'==' if is_among else '!='} {listed}"
    return f"{subject} {'in' if is_among else 'not in'} ({listed})"


@dataclass
class Absences:
    classes: list[str] = field(default_factory=list)  # Each is always an absence.
    tested: list[Tested] = field(default_factory=list)
    imports: list[Edit] = field(default_factory=list)  # For naming those.
    doubt: str = ""  # Why there may be one more.


class AbsenceFinder:
    def __init__(
        self, catcher: Handler | cst.With, guarded: Try | cst.With, context: Context, editor: Editor
    ) -> None:
        self._catcher, self._context, self._editor = catcher, context, editor
        self._guarded = guarded
        self._beneath = Beneath(guarded.body, context)
        self._found = Absences()
        self._types = self._types_of(catcher)
        handlers = () if isinstance(guarded, cst.With) else guarded.handlers
        earlier = handlers[: [*handlers, catcher].index(catcher)]
        self._earlier = {name for handler in earlier for name in self._types_of(handler)}
        texts = (text_of(node) or "" for node in walk(catcher.body))
        self._claims_absence = not isinstance(catcher, cst.With) and any(map(find_absence, texts))
        self._is_loud = not isinstance(catcher, cst.With) and is_loud(catcher.body)
        # An author who has given absence a branch has said what is one.
        tests = (node for node in walk(guarded) if isinstance(node, cst.If))
        self._has_branch = any(map(self._answers_absence, tests))
        classes = self._earlier - {"builtins.FileNotFoundError"}
        self._is_stated = self._has_branch or any(map(is_absence, classes))

    def find(self) -> Absences:
        self._named_classes()
        self._missing_files()
        self._raised_by_the_project()
        for error in STATUS_ERRORS:
            self._status_error(error)
        self._empty_data()
        self._unseen()
        return self._found

    def _named_classes(self) -> None:
        for node, kind in caught_by(self._catcher, self._context):
            name = last_name(self._context.name_of(node))
            if node is None or kind is not Caught.ANSWER or name == "FileNotFoundError":
                continue
            if self._context.is_listed_absence(node) or kind_of(name) in (None, "not_found"):
                self._keep(self._editor.fragment.code(node))
                self._is_stated |= is_absence(name)

    def _missing_files(self) -> None:
        if not self._catches(_builtin("FileNotFoundError")):
            return
        is_named = "builtins.FileNotFoundError" in self._types
        # Far beneath a remote call, a file holds settings or credentials, and never the data.
        deepest = 1 if self._beneath.is_remote else sys.maxsize
        reads = any(made.reads_file and made.depth <= deepest for made in self._beneath.calls)
        runs = "subprocess" in self._beneath.packages or any(
            "subprocess" in made.name for made in self._beneath.calls
        )
        if reads and (runs or self._beneath.is_remote):
            self._doubt("a missing file may be a true absence here, or part of the outage")
        elif reads or (is_named and not runs):  # A missing program raises the same class.
            self._keep("FileNotFoundError")

    def _raised_by_the_project(self) -> None:
        raised = [
            (made, symbol)
            for made in self._beneath.calls
            for symbol in made.symbols
            if isinstance(symbol, Class | External) and self._is_exception(symbol)
            if self._catches(self._lineage(symbol)) and not _is_outage(last_name(symbol.name))
        ]
        for _, symbol in raised:
            if is_absence(last_name(symbol.name)):
                self._keep_own(symbol)
                self._is_stated = True
        for made, symbol in () if self._is_stated else raised:
            bases = self._context.resolver.ancestry(symbol) if isinstance(symbol, Class) else []
            known = {name for base in bases if isinstance(base, Class) for name in base.bindings}
            attribute = next((name for name in _STATUS_ATTRIBUTES if name in known), "")
            if attribute:
                self._keep_own(symbol, attribute)
            elif self._judges_replies(made):
                self._doubt(f"`{made.scope.name}` may raise `{made.name}` for a 404 as well")
            elif last_name(symbol.name) in ("KeyError", "IndexError", "LookupError", "ValueError"):
                self._doubt_if_silent(f"`{made.name}` from `{made.scope.name}` may be an answer")

    def _judges_replies(self, raising: Made) -> bool:
        is_about_input = raising.name in ("ValueError", "TypeError")
        if is_about_input or not self._beneath.packages & HTTP_PACKAGES:
            return False
        return any(map(names_reply, raising.scope.bindings)) or any(
            made.scope is raising.scope and made.package in HTTP_PACKAGES
            for made in self._beneath.calls
        )

    def _status_error(self, error: StatusError) -> None:
        lineage = {f"{error.package}.{error.name}", *error.bases, *_ANYTHING}
        if self._has_branch or not self._catches(lineage) or not self._may_raise(error):
            return
        if error.package == "subprocess" and not runs_matcher(self._editor.fragment.node):
            self._doubt_if_silent(UNKNOWN_PROGRAM)
            return
        if error.package == "botocore" and not self._calls_any(error.raised_by):
            self._doubt('each AWS service has its own error code for "not found"')
            return
        named = (each for each, _ in caught_by(self._catcher, self._context) if each)
        own = [each for each in named if last_name(self._context.name_of(each)) == error.name]
        function, source = self._context.function, self._editor.source
        spelling = (
            (self._editor.fragment.code(own[0]), [])
            if len(own) == 1 and f"{error.package}.{error.name}" in self._types
            else imports.imported(function, source, error.module, error.name)
        )
        if spelling is None or (spelling[1] and not self._is_loaded(error)):
            self._doubt(f"`{error.name}` may be a true absence, and cannot be imported here")
            return
        self._found.tested.append(Tested(spelling[0], error.attribute, error.absent))
        self._found.imports += spelling[1]

    def _may_raise(self, error: StatusError) -> bool:
        if f"{error.package}.{error.name}" in self._types:
            return True
        is_named = any(name.startswith(f"{error.package}.") for name in self._types)
        is_used = error.package in self._beneath.packages
        for made in self._beneath.calls:
            is_unchecked = made.name == "run" and "check" not in made.call.keywords
            if is_unchecked or (made.name == "open" and made.package != error.package):
                continue
            if made.name in error.raised_by and (
                made.package == error.package
                or (made.is_opaque and (is_named or is_used or self._imports(made, error)))
            ):
                return True
        if "raise_for_status" not in error.raised_by:
            return False
        if is_used:
            return any(made.scope.module.has_raising_client for made in self._beneath.calls)
        return is_named and any(made.is_opaque for made in self._beneath.io)

    @staticmethod
    def _imports(made: Made, error: StatusError) -> bool:
        """Whether a call on an unknown object is in a module that uses the error's library."""
        bindings = made.scope.module.bindings.values()
        packages = {each.name.partition(".")[0] for each in bindings if isinstance(each, Import)}
        if error.package == "botocore":
            return bool(packages & {"boto3", "botocore"})
        return made.name == "raise_for_status" and error.package in packages

    def _is_loaded(self, error: StatusError) -> bool:
        """Whether importing the library cannot fail: the code beneath has done so already."""
        wanted = ("boto3", "botocore") if error.package == "botocore" else (error.package,)
        modules = {made.scope.module for made in self._beneath.calls}
        return (
            error.package in sys.stdlib_module_names
            or any(name in module.plain_imports for module in modules for name in wanted)
            or bool(re.search(rf"^from {error.package}\b", self._editor.source.text, re.MULTILINE))
        )

    def _empty_data(self) -> None:
        """Code that takes the first item, or a key, raises when there is none."""
        for call in parses_arguments(self._beneath, self._context.function):
            if self._catches(_builtin("ValueError")):
                code = self._editor.fragment.code(call)
                self._doubt(f"`{code}` raises for a bad argument, which is no outage")
        for node, name in needs_data(self._beneath):
            if not self._catches(_builtin(name)):
                continue
            if name in ("ImportError", "IndexError", "StopIteration"):
                self._keep(name)
            elif name != "KeyError":
                self._doubt(
                    f"`{self._editor.fragment.code(node)}` raises {name} when there is no data"
                )
            elif self._is_status_unchecked():
                self._doubt_if_silent("a missing key may be a true absence, or an error reply")
            elif not self._is_loud or not isinstance(index_of(node), cst.SimpleString):
                self._keep(name)
        if "builtins.KeyError" in self._types and "KeyError" not in self._found.classes:
            self._doubt_if_silent("a missing key may be a true absence")

    def _is_status_unchecked(self) -> bool:
        attributes = {
            node.attr.value for node in self._beneath.nodes if type(node) is cst.Attribute
        }
        return bool(self._beneath.packages & HTTP_PACKAGES) and not (
            self._calls_any(("raise_for_status",)) or attributes & {*_STATUS_ATTRIBUTES, "ok"}
        )

    def _unseen(self) -> None:
        """Doubts about absences that cannot be named."""
        calls, function = self._beneath.calls, self._context.function
        is_vague = bool(self._types & _ANYTHING)
        if not (self._beneath.io or self._beneath.opaque or self._names_outage()):
            self._doubt("nothing in the `try` is known to do I/O, so it may be for bad input")
        if any(kind_of(last_name(name)) == "timeout" for name in self._types) or is_vague:
            waits = [made for made in calls if made.scope is function and _is_waiting(made)]
            if waits and not self._beneath.packages & HTTP_PACKAGES:
                self._doubt(f'a timeout of `{waits[0].call.reference}` may mean "nothing new"')
        if not (self._found.tested or self._is_stated):
            self._unseen_in_libraries(is_vague)
        kinds = {kind for _, kind in caught_by(self._catcher, self._context)}
        if kinds <= {Caught.BAD_DATA, Caught.MISSING_KEY}:
            self._doubt_if_silent("a reply that does not parse may be an empty one, as a 204 is")
        is_kept = self._found.classes or self._found.tested or self._is_stated
        comments = " ".join(self._editor.comments(self._catcher))
        if not is_kept and (find_absence(comments) or "404" in comments):
            self._doubt("its comment speaks of a true absence")

    def _unseen_in_libraries(self, is_vague: bool) -> None:
        # A class such as `Timeout` or `sqlite3.Error` holds no absence. `ApiError` may.
        is_general = is_vague or any(
            re.search(r"(?i)api|http|client|status|response", last_name(name))
            or (
                name.partition(".")[0] not in IO_PACKAGES | {"builtins"}
                and not kind_of(last_name(name))
            )
            for name in self._types
        )
        for made in self._beneath.opaque if is_general else ():
            reason = f'`{made.call.reference}` may raise for "not found" as well'
            if made.name[:1].isupper() or made.reads_file or made.package == "subprocess":
                continue
            if self._claims_absence and not has_word(made.name, _NEVER_NOT_FOUND):
                self._doubt(reason)
            elif not has_word(made.name, _NEVER_NOT_FOUND):
                self._doubt_if_silent(reason)

    def _names_outage(self) -> bool:
        """True of `except TimeoutError`. In memory, even `datetime` raises `OSError`."""
        kinds = {kind for _, kind in caught_by(self._catcher, self._context)}
        return kinds == {Caught.OPERATIONAL}

    def _answers_absence(self, node: cst.If) -> bool:
        """Whether the branch leaves by itself on a 404, or lets only a 404 go on."""
        last = statements(node.body)[-1]
        texts = " ".join(self._editor.fragment.code(node.test).split("_"))
        is_named = names_status(node.test, 404, self._context) or re.search(
            r"(?i)not.?found|no.?such|\b404\b|returncode [!=]= 1\b", texts
        )
        return bool(is_named) and isinstance(last, cst.Return | cst.Raise | cst.Continue)

    def _calls_any(self, names: Sequence[str]) -> bool:
        return any(made.name in names for made in self._beneath.calls)

    def _keep(self, name: str) -> None:
        if name not in self._found.classes:
            self._found.classes.append(name)

    def _keep_own(self, symbol: Class | External, attribute: str = "") -> None:
        function, resolver = self._context.function, self._context.resolver
        modules = [n for n, each in function.module.bindings.items() if isinstance(each, Import)]
        short = last_name(symbol.name)
        for name in (short, *(f"{module}.{short}" for module in modules)):
            if any(_same(symbol, each) for each in resolver.resolve(function, name)):
                if not attribute:
                    self._keep(name)
                elif (tested := Tested(name, attribute, NOT_THERE)) not in self._found.tested:
                    self._found.tested.append(tested)
                return
        self._doubt(f"`{short}` may be a true absence, and is not imported here")

    def _doubt(self, reason: str) -> None:
        self._found.doubt = self._found.doubt or reason

    def _doubt_if_silent(self, reason: str) -> None:
        if not self._is_loud:
            self._doubt(reason)

    def _catches(self, lineage: set[str]) -> bool:
        return bool(self._types & lineage) and not self._earlier & lineage

    def _types_of(self, catcher: Handler | cst.With) -> set[str]:
        if isinstance(catcher, cst.With):
            nodes = self._context.suppressed(catcher)
        elif catcher.type is None:
            return set(_ANYTHING)
        else:
            nodes = elements(catcher.type)
        function, resolver = self._context.function, self._context.resolver
        symbols = [each for node in nodes for each in resolver.resolve(function, dotted_name(node))]
        classes = (each.item if isinstance(each, Many) else each for each in symbols)
        return {_qualified(each) for each in classes if isinstance(each, Class | External)}

    def _lineage(self, symbol: Class | External) -> set[str]:
        bases = self._context.resolver.ancestry(symbol) if isinstance(symbol, Class) else [symbol]
        names = set(map(_qualified, bases))
        return names.union(_ANYTHING, *(_builtin(last_name(name)) for name in names))

    def _is_exception(self, symbol: Class | External) -> bool:
        bases = self._context.resolver.ancestry(symbol) if isinstance(symbol, Class) else [symbol]
        return any(re.search(r"(Error|Exception|NotFound)$", base.name) for base in bases)


def _is_outage(class_name: str) -> bool:
    is_transient = has_word(class_name, _TRANSIENT)
    return is_transient or kind_of(class_name) not in (None, "not_found", "invalid_input")


def _is_waiting(made: Made) -> bool:
    steps = made.call.reference.split(".")
    return made.name != "wait_for" and any(has_word(step, _WAITING) for step in steps[-2:])


def _same(one: Class | External, other: Symbol) -> bool:
    return one is other or (isinstance(other, External) and other.name == one.name)


def _qualified(symbol: Class | External) -> str:
    """Return "package.Class". `IOError` is `OSError`."""
    if isinstance(symbol, Class):
        return f".{symbol.name}"
    package, name = symbol.name.partition(".")[0], last_name(symbol.name)
    if package == "builtins":
        name = getattr(getattr(builtins, name, None), "__name__", name)
    return f"{package}.{name}"


def _builtin(name: str) -> set[str]:
    """Return the classes that catch a built-in exception."""
    return {
        f"builtins.{each.__name__}"
        for each in getattr(getattr(builtins, name, None), "__mro__", ())
    }
