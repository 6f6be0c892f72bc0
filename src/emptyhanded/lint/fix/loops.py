"""Failures that a loop goes on from: attempts that run out, and items that are skipped."""

from collections.abc import Sequence

import libcst as cst

from emptyhanded.lint.findings import Edit, Rewrite
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.source.cst import Loop, Statement, Try, statements, walk

PARTIAL = "only you know whether the rest is of use; if it is not, raise"
PARTIAL_ADVICE = "Return the failures beside the results"


def loop_around(node: cst.CSTNode, editor: Editor) -> Loop | None:
    """Return the innermost loop whose body holds the node."""
    loops = [each for each in walk(editor.fragment.node.body) if isinstance(each, Loop)]
    return next((loop for loop in reversed(loops) if node in set(walk(loop.body))), None)


def way_out_on_success(loop: Loop) -> cst.Return | cst.Break | None:
    """Return the statement by which an attempt that works always leaves, if there is one."""
    return _last_on_success(statements(loop.body))


def _last_on_success(block: Sequence[Statement]) -> cst.Return | cst.Break | None:
    for statement in block:
        if isinstance(statement, cst.Return | cst.Break):
            return statement
        inner: list[Statement] = []
        if isinstance(statement, Try | cst.With):
            inner = [*statements(statement.body), *statements(getattr(statement, "orelse", None))]
        elif isinstance(statement, cst.If) and _is_about_success(statement):
            inner = statements(statement.body)
        if found := _last_on_success(inner):
            return found
    return None


def _is_about_success(node: cst.If) -> bool:
    match node.test:
        case cst.Attribute(attr=cst.Name(value="ok" | "is_success")):
            return True
        case cst.Comparison(comparisons=[cst.ComparisonTarget(cst.Equal(), cst.Integer("200"))]):
            return True
    return False


def raise_when_run_out(loop: Loop, name: str, editor: Editor) -> list[Edit]:
    """Return the edits that raise the failure in the variable `name`, once the loop is over."""
    indent, step = editor.indent_of(loop), editor.step
    check = [f"if {name} is not None:", f"{step}raise {name}"]
    start = editor.insert_before(loop, [f"{name}: Exception | None = None"])
    if loop.orelse:
        return [start, editor.insert_before(statements(loop.orelse)[0], check)]
    if isinstance(way_out_on_success(loop), cst.Break):
        check = ["else:", *(step + line for line in check)]
    return [start, editor.lines_after(loop, [indent + line for line in check])]


def with_failures(block: cst.BaseSuite | None, failure: str, editor: Editor) -> Rewrite:
    """Show the result with a list of what failed. `failure` is the code for one entry."""
    body = statements(editor.fragment.node.body)
    start = next((each for each in body if block and block in set(walk(each))), None)
    last = body[-1]
    if block is None or start is None or not isinstance(last, cst.Return) or last.value is None:
        return Rewrite(PARTIAL_ADVICE, by_hand=PARTIAL)
    name = editor.fresh_name("failures")
    if isinstance(last.value, cst.Dict) and last.value.elements:
        entry = last.value.elements[-1].value
        result = editor.replace(entry, f'{editor.text(entry)}, "failures": {name}')
    else:
        code = editor.text(last).removeprefix("return").strip()
        code = f"({code})" if isinstance(last.value, cst.Tuple) and not last.value.lpar else code
        result = editor.replace(last, f'return {{"results": {code}, "failures": {name}}}')
    edits = (
        editor.insert_before(start, [f"{name} = []"]),
        editor.insert_before(statements(block)[0], [f"{name}.append({failure})"]),
        result,
    )
    return Rewrite(PARTIAL_ADVICE, edits, PARTIAL)
