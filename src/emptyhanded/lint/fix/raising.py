"""Turning a swallow into a raise. Logging, comments and branches for true absence stay."""

import libcst as cst

from emptyhanded.lint.analysis import exception_tests
from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.handlers import caught_by
from emptyhanded.lint.analysis.outcomes import Failure, Outcome
from emptyhanded.lint.analysis.replies import FailureMode, ReplyFailure
from emptyhanded.lint.findings import Edit, Rewrite
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.index.exceptions import is_absence
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import (
    EXIT_STATUS_FIELDS,
    HTTP_STATUS_FIELDS,
    field_name,
    has_word,
    vocabulary,
)
from emptyhanded.lint.source.cst import (
    Handler,
    Loop,
    Statement,
    Try,
    called,
    dotted_name,
    keyword,
    statements,
    walk,
)

_PARTIAL = "only you know whether the rest is of use; if it is, return the failures beside it"
_IN_LOOP = "the loop may be a retry or a fallback; raise once every attempt has failed"
_ON_PURPOSE = "a flag chooses between raising and not; make raising the only way, or the default"
_CLEANUP = "raising would skip the clean-up below; move that into `finally` first"
_OS_ERRORS = vocabulary("OSError IOError")
_FILE_READS = vocabulary("open read_text read_bytes listdir scandir iterdir")
_CLEANUPS = vocabulary("close release unlock disconnect quit shutdown cleanup unlink rmtree")
_MERGED = "this test also catches a real empty result; give the failure a test of its own"


def rewrite(failure: Failure, analysis: Analysis, editor: Editor) -> Rewrite:
    node = failure.node
    if isinstance(node, Handler):
        found = _handler(node, failure, analysis, editor)
    elif isinstance(node, cst.With):
        found = _suppress(node, failure, analysis, editor)
    elif isinstance(node, cst.Finally):
        found = _finally(node, editor)
    else:
        assert failure.fault is not None
        found = _reply(failure, failure.fault, analysis, editor)
    if failure.outcome is Outcome.PARTIAL:
        return Rewrite(found.advice, found.edits, _PARTIAL)
    return found


def _handler(handler: Handler, failure: Failure, analysis: Analysis, editor: Editor) -> Rewrite:
    assert failure.guard is not None and isinstance(failure.guard.node, Try)
    types = [each for each, _ in caught_by(handler, analysis.context) if each is not None]
    context = analysis.context
    kept = [t for t in types if is_absence(context.name_of(t)) or context.is_listed_absence(t)]
    names = ", ".join(map(editor.text, kept))
    if not names and _OS_ERRORS & {*map(dotted_name, types)} and _reads_file(failure.guard.node):
        names = "FileNotFoundError"
    if names and handler.type and failure.outcome is not Outcome.REPORTED:
        return Rewrite("Catch only the true absence", (_narrowed(handler.type, names, editor),))

    returns = _returns_within(handler, failure)
    falls_out = len(returns) < len(failure.lying_exits)
    by_hand = ""
    if falls_out and any(isinstance(frame.owner, Loop) for frame in failure.guard.trail):
        by_hand = _IN_LOOP
    elif falls_out and _is_followed_by_cleanup(failure):
        by_hand = _CLEANUP
    elif any(
        isinstance(n, cst.If) and exception_tests.mixes_absence_with_failure(n.test)
        for n in walk(handler)
    ):
        by_hand = _MERGED
    elif _raises_on_flag(handler):
        by_hand = _ON_PURPOSE
    body = statements(handler.body)
    is_idle = all(each in returns or _is_filler(each) for each in body)
    if is_idle and (removal := _removal(failure.guard.node, handler, editor)):
        return Rewrite("Let the exception through", tuple(removal), by_hand)
    edits = [editor.replace(each, "raise") for each in returns]
    if falls_out:
        edits += _end_with(handler.body, "raise", editor)
    return Rewrite("Raise it again", tuple(edits), by_hand)


def _reads_file(node: Try) -> bool:
    return any(last_name(name) in _FILE_READS for name in called(node.body))


def _is_followed_by_cleanup(failure: Failure) -> bool:
    """Whether a `close()` or the like comes later, where an exception would skip it."""
    trail = failure.guard.trail if failure.guard else ()
    later = [statement for frame in trail for statement in frame.block[frame.position + 1 :]]
    return any(has_word(last_name(name), _CLEANUPS) for name in called(*later))


def _narrowed(caught: cst.BaseExpression, names: str, editor: Editor) -> Edit:
    whole = editor.fragment.span(caught)
    if caught.lpar:
        whole = whole._replace(
            start=editor.fragment.span(caught.lpar[0]).start,
            end=editor.fragment.span(caught.rpar[-1]).end,
        )
    return Edit(whole, f"({names})" if "," in names else names)


def _returns_within(node: cst.CSTNode, failure: Failure) -> list[cst.Return]:
    inside = set(walk(node))
    return [each.node for each in failure.lying_exits if each.node and each.node in inside]


def _raises_on_flag(handler: Handler) -> bool:
    """True of `if self.strict: raise`, a test that is about neither the error nor the attempt."""
    caught = dotted_name(handler.name.name) if handler.name else ""
    return any(
        isinstance(statement, cst.If)
        and any(isinstance(part, cst.Raise) for part in walk(statement))
        and caught not in map(dotted_name, walk(statement.test))
        and not exception_tests.counts_attempts(statement.test, frozenset())
        and not any(isinstance(part, cst.Comparison) for part in walk(statement.test))
        for statement in statements(handler.body)
    )


def _is_filler(statement: Statement) -> bool:
    """Whether the statement only stands in for the work that failed."""
    match statement:
        case cst.Pass() | cst.Continue() | cst.Break() | cst.Expr(value=cst.Ellipsis()):
            return True
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name())], value=value):
            return not any(isinstance(part, cst.Call | cst.Await) for part in walk(value))
    return False


def _removal(node: Try, handler: Handler, editor: Editor) -> list[Edit]:
    """Return the edits that remove an idle handler, unless that would lose or change anything."""
    first, last = editor.last_line((node.body, *node.handlers)[-2]) + 1, editor.last_line(handler)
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


def _end_with(block: cst.BaseSuite, raising: str, editor: Editor) -> list[Edit]:
    """Make the block end by raising, except on a branch for true absence."""
    last = statements(block)[-1]
    if isinstance(last, cst.Return | cst.Raise):
        return []
    if _is_filler(last):
        return [editor.replace(last, raising)]
    if isinstance(last, cst.If):
        answering = exception_tests.answering_branch(last.test)
        if answering is not None:
            return _end_branch_with(last, not answering, raising, editor)
    return [editor.append(block, raising)]


def _end_branch_with(node: cst.If, branch: bool, raising: str, editor: Editor) -> list[Edit]:
    if branch:
        return _end_with(node.body, raising, editor)
    if isinstance(node.orelse, cst.If):
        answering = exception_tests.answering_branch(node.orelse.test)
        return _end_branch_with(node.orelse, answering is False, raising, editor)
    if node.orelse:
        return _end_with(node.orelse.body, raising, editor)
    outer, inner = editor.indent_of(node), editor.indent_of(node.body.body[0])
    inner = inner if inner != outer else f"{outer}    "
    return [editor.lines_after(node, [f"{outer}else:", inner + raising])]


def _suppress(node: cst.With, failure: Failure, analysis: Analysis, editor: Editor) -> Rewrite:
    advice = "Let the exception through"
    if analysis.context.gives_up_quietly(node):
        return Rewrite("Use `fail_after`", by_hand="its import depends on the library")
    if len(node.items) == 1 and editor.can_unwrap(node):
        by_hand = _CLEANUP if _is_followed_by_cleanup(failure) else ""
        return Rewrite(advice, tuple(editor.unwrap(node)), by_hand)
    return Rewrite(advice, by_hand="this `with` does more than suppress")


def _finally(node: cst.Finally, editor: Editor) -> Rewrite:
    advice = "Return after the `finally` block, not from it"
    *others, last = node.body.body
    returns = [part for part in walk(node) if isinstance(part, cst.Return)]
    if others and isinstance(last, cst.SimpleStatementLine) and list(last.body) == returns:
        return Rewrite(advice, tuple(editor.lift(node, editor.last_line(others[-1]) + 1, [last])))
    return Rewrite(advice, by_hand="a jump out of `finally` discards the exception")


def _reply(failure: Failure, fault: ReplyFailure, analysis: Analysis, editor: Editor) -> Rewrite:
    node = failure.node
    if failure.is_unchecked:
        return _status_check(fault, analysis, editor)
    if fault.mode is FailureMode.ERROR_FROM_HELPER and fault.reply.helper:
        advice = f"Test for the error that `{fault.reply.helper.name}` returns, or make it raise"
        return Rewrite(advice, by_hand="its other callers may rely on getting the error back")
    if fault.mode is FailureMode.NONE_FROM_HELPER and fault.reply.helper:
        advice = f"Make `{fault.reply.helper.name}` raise, in place of returning None"
        return Rewrite(advice, by_hand="the failure is dropped there first", is_in_helper=True)
    if fault.mode is FailureMode.GATHERED_EXCEPTION:
        flag = keyword(fault.reply.node, "return_exceptions")
        edits = [editor.replace(flag, "False")] if flag else []
        return Rewrite("Let `gather` raise", tuple(edits), _PARTIAL)
    raising = _raise_statement(node, fault, analysis)
    branch = failure.lying_exits[0].state.branch
    if not isinstance(node, cst.If) or branch is None:
        return Rewrite(
            f"Test for the failure first, and `{raising}`", by_hand="there is no `if` to put it in"
        )

    taken = node.body if branch.taken else node.orelse
    returns = _returns_within(taken, failure) if taken else []
    edits = [editor.replace(each, raising) for each in returns]
    by_hand = "" if branch.is_only_for_failure else _MERGED
    if len(returns) < len(failure.lying_exits):
        edits += _end_branch_with(node, branch.taken, raising, editor)
        by_hand = by_hand or (_IN_LOOP if branch.is_in_loop else "")
    return Rewrite("Raise instead", tuple(edits), by_hand if edits else _MERGED)


def _raise_statement(node: cst.CSTNode, fault: ReplyFailure, analysis: Analysis) -> str:
    function = analysis.function.name
    if fault.mode is FailureMode.WRONG_TYPE:
        return f'raise TypeError("{function} got a malformed reply")'
    statuses = HTTP_STATUS_FIELDS | EXIT_STATUS_FIELDS
    parts = list(walk(getattr(node, "test", node)))
    attributes = {part.attr for part in parts if isinstance(part, cst.Attribute)}
    for name in (dotted_name(part) for part in parts if part not in attributes):
        is_plain = all(step.isidentifier() for step in name.split("."))
        if is_plain and field_name(last_name(name)) in statuses - {"getcode"}:
            return f'raise RuntimeError(f"{function} failed with status {{{name}}}")'
    roots = [p.value for p in parts if isinstance(p, cst.Name) and p not in attributes]
    if replies := [name for name in roots if name != "self" and name in analysis.function.bindings]:
        return f'raise RuntimeError(f"{function} failed: {{{replies[0]}!r}}")'
    return f'raise RuntimeError("{function} got an error reply")'


def _status_check(fault: ReplyFailure, analysis: Analysis, editor: Editor) -> Rewrite:
    is_process = fault.mode is FailureMode.EXIT_STATUS
    check = "check_returncode()" if is_process else "raise_for_status()"
    advice = f"Call `{check}` before reading the reply"
    by_hand = (
        "some programs, such as grep, exit 1 to say that nothing matched" if is_process else ""
    )

    def is_reply(value: cst.BaseExpression) -> bool:
        return fault.reply.node is (value.expression if isinstance(value, cst.Await) else value)

    for node in walk(analysis.fragment.node.body):
        match node:
            case cst.SimpleStatementLine(
                body=[
                    cst.Assign(targets=[cst.AssignTarget(target=name)], value=value)
                    | cst.AnnAssign(target=name, value=cst.BaseExpression() as value)
                ]
            ) if is_reply(value):
                line = f"{editor.indent_of(node)}{editor.text(name)}.{check}"
                return Rewrite(advice, (editor.lines_after(node, [line]),), by_hand)
            case cst.With(
                items=[*_, cst.WithItem(item=value, asname=cst.AsName(name=name))],
                body=cst.IndentedBlock(body=[first, *_]),
            ) if is_reply(value):
                line = f"{editor.indent_of(first)}{editor.text(name)}.{check}"
                edit = editor.lines_before(editor.fragment.span(first).start.line, [line])
                return Rewrite(advice, (edit,), by_hand)
    return Rewrite(advice, by_hand="the reply needs a name first")
