"""Making a handler or a `suppress` let failures through, and keep its true absences."""

from collections.abc import Sequence
from functools import cached_property

import libcst as cst

from emptyhanded.knowledge.phrases import hints_at_failure
from emptyhanded.lint.analysis import exception_tests
from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.outcomes import Failure, Outcome
from emptyhanded.lint.findings import Edit, Rewrite
from emptyhanded.lint.fix import loops
from emptyhanded.lint.fix.absences import AbsenceFinder, Absences
from emptyhanded.lint.fix.beneath import is_log
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.fix.exits import Raiser, falls_out, is_filler, returns_within
from emptyhanded.lint.fix.imports import PRAGMA
from emptyhanded.lint.source.cst import (
    Handler,
    Statement,
    Try,
    dotted_name,
    elements,
    statements,
    walk,
)
from emptyhanded.lint.source.text import Position, Span

MIXED_TEST = "this test also catches a real empty result; give the failure a test of its own"
_ON_PURPOSE = "a flag chooses between raising and not; make raising the only way, or the default"
KEEPING = "Keep the true absence, and raise for the rest"
_THROUGH = "Let the exception through"


class HandlerFix:
    def __init__(self, failure: Failure, analysis: Analysis, editor: Editor) -> None:
        assert failure.guard is not None and isinstance(failure.guard.node, Try)
        assert isinstance(failure.node, Handler)
        self._failure, self._editor, self._context = failure, editor, analysis.context
        self._try, self._handler = failure.guard.node, failure.node
        self._returns = returns_within(self._handler, failure)
        self.falls_out = falls_out(failure, self._returns)
        self.loop = loops.loop_around(self._try, editor) if self.falls_out else None
        name = self._handler.name
        self._error = dotted_name(name.name) if name else editor.fresh_name("error")
        self._tests = [
            node
            for node in walk(self._handler.body)
            if isinstance(node, cst.If) and self._is_about_the_error(node.test)
        ]

    @cached_property
    def _absences(self) -> Absences:
        if self._failure.outcome is Outcome.REPORTED:
            return Absences()  # Whatever gets here is called an error already.
        found = AbsenceFinder(self._handler, self._try, self._context, self._editor).find()
        if isinstance(self._try, cst.TryStar) and (found.tested or found.classes):
            return Absences(doubt="`except*` may hold a true absence among its exceptions")
        return found

    def rewrite(self) -> Rewrite:
        is_retry = self.loop is not None and loops.way_out_on_success(self.loop) is not None
        if self._failure.outcome is Outcome.PARTIAL or (self.loop and not is_retry):
            shown = loops.with_failures(self._handler.body, f"repr({self._error})", self._editor)
            return shown._replace(edits=(*shown.edits, *self._naming()) if shown.edits else ())
        absences = self._absences
        advice, edits = self._last_attempt() if self.loop else self._raising()
        doubt = absences.doubt or self._unread_test()
        return Rewrite(advice, (*absences.imports, *edits), self._obstacle(edits), unsafe=doubt)

    def _raising(self) -> tuple[str, list[Edit]]:
        absences, body = self._absences, statements(self._handler.body)
        is_kept = bool(absences.classes or absences.tested)
        if all(each in self._returns or is_filler(each) for each in body):
            if is_kept:
                return KEEPING, [self._narrowed()]
            if removal := self._removal():
                return _THROUGH, removal
        raiser = self._raiser()
        if (shared := self._test_that_only_logs()) is not None:
            is_absent = bool(exception_tests.answering_branch(shared.test))
            edits = Raiser(self._editor, "raise").in_branch(shared, not is_absent)
        else:
            edits = [raiser.at(each) for each in self._returns]
            edits += raiser.at_end(self._handler.body) if self.falls_out else []
            edits += self._naming() if raiser.when else []
        return KEEPING if is_kept else "Raise it again", [*self._split_off(), *edits]

    def _last_attempt(self) -> tuple[str, list[Edit]]:
        assert self.loop is not None
        name = self._editor.fresh_name("last_error")
        raiser = self._raiser()
        first = statements(self._handler.body)[0]
        recorder = raiser.recording(f"{name} = {self._error}")
        is_alone = isinstance(first, cst.Pass)
        edits = [
            *self._split_off(),
            *self._naming(),
            *(recorder.at_end(self._handler.body) if is_alone else [recorder.at(first)]),
            *(raiser.at(each) for each in self._returns),
            *loops.raise_when_run_out(self.loop, name, self._editor),
        ]
        return "Raise once every attempt has failed", edits

    def _raiser(self) -> Raiser:
        tested, error = self._absences.tested, self._error
        tests = [
            f"isinstance({error}, {t.name}) and {t.test(error, is_absent=True)}" for t in tested
        ]
        if not tested:
            when = ""
        elif self._type_names() == [tested[0].name]:
            when = tested[0].test(error, is_absent=False)
        else:
            when = f"not ({tests[0]})" if len(tests) == 1 else f"not (({') or ('.join(tests)}))"
        return Raiser(self._editor, "raise", when)

    def _narrowed(self) -> Edit:
        """Replace a handler that does nothing else by one for each kind of absence."""
        editor, absences = self._editor, self._absences
        indent, body = editor.indent_of(self._handler), self._body_lines(with_logging=True)
        uses_error = self._mentions_error(self._handler.body)
        lines: list[str] = []
        if absences.classes:
            lines += [self._heading(absences.classes, is_named=uses_error), *body]
        is_pass = [line.strip() for line in body] == ["pass"]
        for tested in absences.tested:
            guard = Raiser(editor, "raise", tested.test(self._error, is_absent=False))
            inner = [self._inner_indent + line for line in guard.lines("")]
            lines += [
                self._heading([tested.name], is_named=True),
                *inner,
                *([] if is_pass else body),
            ]
        block = self._handler.body
        comment = block.header.comment if isinstance(block, cst.IndentedBlock) else None
        if comment and not PRAGMA.match(comment.value):
            lines[0] += f"  {comment.value}"
        first, last = editor.first_line(self._handler), editor.last_line(self._handler)
        whole = Span(
            Position(first, len(indent)), Position(last, len(editor.source.lines[last - 1]))
        )
        return Edit(whole, editor.source.line_end(first).join(lines).removeprefix(indent))

    def _split_off(self) -> list[Edit]:
        """Give the classes that are always an absence a handler of their own, before this one."""
        classes, editor = self._absences.classes, self._editor
        if not classes:
            return []
        kept = [each for each in statements(self._handler.body) if not _is_log(each)]
        heading = self._heading(classes, is_named=any(map(self._mentions_error, kept)))
        lines = [heading, *self._body_lines(with_logging=False)]
        edits = [editor.lines_before(editor.first_line(self._handler), lines)]
        others = [name for name in self._type_names() if name not in classes]
        if self._handler.type and others and others != self._type_names():
            edits.append(Edit(self._type_span(), _listed(others)))
        return edits

    def _body_lines(self, *, with_logging: bool) -> list[str]:
        editor, block = self._editor, self._handler.body
        logs = [] if with_logging else list(filter(_is_log, statements(block)))
        if isinstance(block, cst.SimpleStatementSuite):
            lines = [self._inner_indent + editor.text(s) for s in block.body if s not in logs]
        else:
            heading_end = self._type_span().end.line if self._handler.type else 0
            start = max(heading_end, editor.first_line(self._handler)) + 1
            logged = {n for s in logs for n in range(editor.first_line(s), editor.last_line(s) + 1)}
            numbers = range(start, editor.last_line(block) + 1)
            lines = [editor.source.lines[n - 1] for n in numbers if n not in logged]
        has_code = any(each not in logs for each in statements(block))
        return lines if has_code else [*lines, f"{self._inner_indent}pass"]

    @cached_property
    def _inner_indent(self) -> str:
        if isinstance(self._handler.body, cst.IndentedBlock):
            return self._editor.indent_of(self._handler.body.body[0])
        return self._editor.indent_of(self._handler) + self._editor.step

    def _heading(self, classes: Sequence[str], *, is_named: bool) -> str:
        name = f" as {self._error}" if is_named else ""
        return f"{self._editor.indent_of(self._handler)}except {_listed(classes)}{name}:"

    def _naming(self) -> list[Edit]:
        """Return the edit that gives the exception a name, if it has none."""
        if self._handler.name:
            return []
        if self._handler.type:
            end = self._type_span().end
            return [Edit(Span(end, end), f" as {self._error}")]
        line, column = self._editor.fragment.span(self._handler).start
        end = Position(line, column + len("except"))
        return [Edit(Span(end, end), f" Exception as {self._error}")]

    def _type_names(self) -> list[str]:
        caught = self._handler.type
        return [self._editor.fragment.code(each) for each in elements(caught)] if caught else []

    def _type_span(self) -> Span:
        caught, span = self._handler.type, self._editor.fragment.span
        assert caught is not None
        if not caught.lpar:
            return span(caught)
        return Span(span(caught.lpar[0]).start, span(caught.rpar[-1]).end)

    def _removal(self) -> list[Edit]:
        """Return the edits that remove an idle handler, unless that would lose anything."""
        node, handler, editor = self._try, self._handler, self._editor
        first = editor.last_line((node.body, *node.handlers)[-2]) + 1
        last = editor.last_line(handler)
        has_comment = any("#" in line for line in editor.source.lines[first - 1 : last])
        if handler is not node.handlers[-1] or has_comment:
            return []
        edits = [editor.delete_lines(first, last)]
        if len(node.handlers) > 1 or (node.finalbody and not node.orelse):
            return edits
        blocks = [node, node.orelse] if node.orelse else [node]
        if node.finalbody or not all(map(editor.can_unwrap, blocks)):
            return []
        return edits + [edit for block in blocks for edit in editor.unwrap(block)]

    def _test_that_only_logs(self) -> cst.If | None:
        """Find `if status != 404: log(...)`, after which a 404 and a 500 end alike."""
        for node in statements(self._handler.body):
            if isinstance(node, cst.If) and exception_tests.answering_branch(node.test) is not None:
                leaves = any(isinstance(n, cst.Return | cst.Raise) for n in walk(node))
                return None if leaves else node
        return None

    def _obstacle(self, edits: Sequence[Edit]) -> str:
        for node in walk(self._handler.body):
            if not isinstance(node, cst.If):
                continue
            if exception_tests.mixes_absence_with_failure(node.test):
                return MIXED_TEST
            if node in statements(self._handler.body) and self._raises_on_flag(node):
                return _ON_PURPOSE
            answering = exception_tests.answering_branch(node.test)
            absent = node.body if answering else node.orelse
            if answering is not None and absent and set(walk(absent)) & set(self._returns):
                return MIXED_TEST
            if answering is False and isinstance(statements(node.body)[-1], cst.Raise):
                return MIXED_TEST  # Only a true absence gets past it.
        is_recorded = self.loop is not None and any(
            isinstance(node, cst.Assign) and dotted_name(node.value) == self._error
            for node in walk(self._handler.body)
        )
        if is_recorded:
            return "the failure is kept already; raise it on every way out of the loop"
        return "" if edits else "there is no place for the `raise`"

    def _raises_on_flag(self, node: cst.If) -> bool:
        """True of `if self.strict: raise`, a test about neither the error nor the attempt."""
        return (
            any(isinstance(part, cst.Raise) for part in walk(node))
            and node not in self._tests
            and not exception_tests.counts_attempts(node.test, frozenset())
            and not any(isinstance(part, cst.Comparison) for part in walk(node.test))
        )

    def _unread_test(self) -> str:
        """A test that picks out some errors to raise may be leaving only the absences."""
        for node in self._tests:
            code = self._editor.fragment.code(node.test)
            is_negative = any(
                isinstance(n, cst.Not | cst.NotEqual | cst.NotIn) for n in walk(node.test)
            )
            picks_returns = bool(set(walk(node.body)) & set(self._returns))
            is_read = exception_tests.answering_branch(node.test) is not None
            if (
                not is_read
                and is_negative != picks_returns
                and not hints_at_failure(code.replace(self._error, ""))
            ):
                return f"`{code}` may single out a true absence"
        return ""

    def _is_about_the_error(self, test: cst.BaseExpression) -> bool:
        derived = {
            dotted_name(node.targets[0].target)
            for node in walk(self._handler.body)
            if isinstance(node, cst.Assign) and self._mentions_error(node.value)
        }
        return self._mentions_error(test) or not derived.isdisjoint(map(dotted_name, walk(test)))

    def _mentions_error(self, node: cst.CSTNode) -> bool:
        return any(type(each) is cst.Name and each.value == self._error for each in walk(node))


def without_suppress(failure: Failure, analysis: Analysis, editor: Editor) -> Rewrite:
    node, context = failure.node, analysis.context
    assert isinstance(node, cst.With)
    if context.gives_up_quietly(node):
        return Rewrite("Use `fail_after`", by_hand="its import depends on the library")
    if not context.suppressed(node):
        return Rewrite(_THROUGH, by_hand="the context manager drops it, and others may use that")
    if len(node.items) > 1 or not editor.can_unwrap(node):
        return Rewrite(_THROUGH, by_hand="this `with` does more than suppress")
    absences = AbsenceFinder(node, node, context, editor).find()
    if not (absences.classes or absences.tested):
        return Rewrite(_THROUGH, tuple(editor.unwrap(node)), unsafe=absences.doubt)
    call = node.items[0].item
    if not absences.tested and isinstance(call, cst.Call):
        narrowed = f"{editor.text(call.func)}({', '.join(absences.classes)})"
        return Rewrite(KEEPING, (editor.replace(call, narrowed),), unsafe=absences.doubt)
    error, step = editor.fresh_name("error"), editor.step
    lines = [f"except {_listed(absences.classes)}:", f"{step}pass"] if absences.classes else []
    for each in absences.tested:
        guard = Raiser(editor, "raise", each.test(error, is_absent=False)).lines("")
        lines += [f"except {each.name} as {error}:", *(step + line for line in guard)]
    heading = Span(editor.fragment.span(node).start, editor.fragment.span(call).end)
    handlers = editor.lines_after(node, [editor.indent_of(node) + line for line in lines])
    edits = (*absences.imports, Edit(heading, "try"), handlers)
    return Rewrite(KEEPING, edits, unsafe=absences.doubt)


def _listed(classes: Sequence[str]) -> str:
    return classes[0] if len(classes) == 1 else f"({', '.join(classes)})"


def _is_log(statement: Statement) -> bool:
    called = dotted_name(statement.value) if isinstance(statement, cst.Expr) else ""
    return called.endswith(".()") and is_log(called.removesuffix(".()"))
