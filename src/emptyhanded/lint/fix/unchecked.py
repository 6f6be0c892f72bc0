"""Adding the check that a reply never had, in its library's own way."""

import libcst as cst

from emptyhanded.knowledge.absences import NOT_THERE, STATUS_ATTRIBUTES, WITHOUT_RAISE_FOR_STATUS
from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.replies import FailureMode, ReplyFailure
from emptyhanded.lint.findings import Edit, Rewrite
from emptyhanded.lint.fix.absences import UNKNOWN_PROGRAM, value_test
from emptyhanded.lint.fix.beneath import runs_matcher
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.fix.exits import Raiser
from emptyhanded.lint.source.cst import dotted_name, walk

_NEEDS_A_NAME = "the reply needs a name first"


def status_exception(function: str, status: str) -> str:
    return f'RuntimeError(f"{function} failed with status {{{status}}}")'


def status_check(fault: ReplyFailure, analysis: Analysis, editor: Editor) -> Rewrite:
    advice, call = "Check the status before reading the reply", fault.reply.node
    callee = analysis.context.name_of(getattr(call, "func", call))
    package, is_process = callee.partition(".")[0], fault.mode is FailureMode.EXIT_STATUS
    if not (callee == "subprocess.run" if is_process else package in STATUS_ATTRIBUTES):
        return Rewrite(advice, by_hand="how to do that depends on the library")
    place = _Named(call, "done" if is_process else "response", editor)
    name, doubt = place.name, ""
    if is_process and runs_matcher(editor.fragment.node):
        check = Raiser(editor, f"{name}.check_returncode()", f"{name}.returncode != 1")
    elif is_process:
        check, doubt = Raiser(editor, f"{name}.check_returncode()"), UNKNOWN_PROGRAM
    else:
        status = f"{name}.{STATUS_ATTRIBUTES[package]}"
        absent = (304, *NOT_THERE) if package.startswith("httpx") else NOT_THERE
        when = value_test(status, absent, is_among=False)
        check = Raiser(editor, f"{name}.raise_for_status()", when)
        if package in WITHOUT_RAISE_FOR_STATUS:
            raising = f"raise {status_exception(analysis.function.name, status)}"
            check = Raiser(editor, raising, f"{status} >= 400 and {when}")
    edits = place.followed_by(check.lines(""))
    return Rewrite(advice, tuple(edits), "" if edits else _NEEDS_A_NAME, unsafe=doubt)


def graphql_check(call: cst.CSTNode, analysis: Analysis, editor: Editor) -> Rewrite:
    """Errors beside data may be about a part, or say "not found". With no data, all has failed."""
    advice = "Raise if the reply has `errors` and no `data`"
    owners = (_Named(call, "", editor).name, dotted_name(call))
    bodies = [
        node
        for node in walk(editor.fragment.node.body)
        if isinstance(node, cst.Call)
        and dotted_name(node.func) in (f"{each}.json" for each in owners)
    ]
    if len(bodies) != 1:
        return Rewrite(advice, by_hand=_NEEDS_A_NAME)
    place = _Named(bodies[0], "body", editor)
    name = place.name
    raising = f"""raise RuntimeError(f"{analysis.function.name} failed: {{{name}['errors']}}")"""
    check = Raiser(editor, raising, f'{name}.get("errors") and not {name}.get("data")')
    edits = place.followed_by(check.lines(""))
    return Rewrite(advice, tuple(edits), "" if edits else _NEEDS_A_NAME)


class _Named:
    """A call's result under the name that it has, or else under a new one."""

    def __init__(self, call: cst.CSTNode, wanted: str, editor: Editor) -> None:
        self._call, self._editor = call, editor
        self._statement = editor.statement_around(call)
        match self._statement:
            case (
                cst.Assign(targets=[cst.AssignTarget(target=target)], value=value)
                | cst.AnnAssign(target=target, value=cst.BaseExpression() as value)
                | cst.With(items=[*_, cst.WithItem(item=value, asname=cst.AsName(name=target))])
            ) if call is (value.expression if isinstance(value, cst.Await) else value):
                self.name, self._is_new = editor.fragment.code(target), False
            case _:
                self.name, self._is_new = editor.fresh_name(wanted), True

    def followed_by(self, lines: list[str]) -> list[Edit]:
        """Return the edits that run these lines right after the call, if that can be done."""
        editor, statement = self._editor, self._statement
        if isinstance(statement, cst.With):
            return [] if self._is_new else [editor.insert_before(statement.body.body[0], lines)]
        if not editor.has_own_lines(statement):
            return []
        if not self._is_new:
            indent = editor.indent_of(statement)
            return [editor.lines_after(statement, [indent + line for line in lines])]
        is_simple = isinstance(statement, cst.Return | cst.Assign | cst.AnnAssign)
        if not is_simple or not _starts_with(getattr(statement, "value", None), self._call):
            return []
        naming = f"{self.name} = {editor.text(self._call)}"
        return [
            editor.insert_before(statement, [naming, *lines]),
            editor.replace(self._call, self.name),
        ]


def _starts_with(value: cst.CSTNode | None, call: cst.CSTNode) -> bool:
    """True of `call.json()["rows"]`, where the call is the first thing to be evaluated."""
    while value is not call:
        if isinstance(value, cst.Call | cst.Attribute | cst.Subscript):
            value = value.func if isinstance(value, cst.Call) else value.value
        elif isinstance(value, cst.BooleanOperation):
            value = value.left
        else:
            return False
    return True
