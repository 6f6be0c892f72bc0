"""Turning a swallow into a raise, and saying what else that would change in its own function."""

import libcst as cst

from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.outcomes import Failure
from emptyhanded.lint.findings import Rewrite
from emptyhanded.lint.fix.editor import CrowdedError, Editor
from emptyhanded.lint.fix.handlers import HandlerFix, without_suppress
from emptyhanded.lint.fix.replies import ReplyFix
from emptyhanded.lint.fix.sites import CLEANUP, Body
from emptyhanded.lint.source.cst import Handler, Try, walk


def rewrite(failure: Failure, analysis: Analysis, editor: Editor) -> Rewrite:
    try:
        found, place = _rewrite(failure, analysis, editor)
    except CrowdedError:
        return Rewrite("Raise instead", by_hand="its statements need a line each first")
    if found.by_hand or not found.edits:
        return found
    hazard = _hazard(failure, place, analysis, editor)
    if hazard.endswith(CLEANUP):
        return found._replace(by_hand=hazard)
    return found._replace(unsafe=hazard or found.unsafe)


def _rewrite(
    failure: Failure, analysis: Analysis, editor: Editor
) -> tuple[Rewrite, cst.CSTNode | None]:
    """Return the rewrite, and the statement that the failure used to carry on from, if any."""
    node, guard = failure.node, failure.guard
    if isinstance(node, Handler) and guard and isinstance(guard.node, Try):
        handler = HandlerFix(failure, analysis, editor)
        return handler.rewrite(), (handler.loop or guard.node) if handler.falls_out else None
    if isinstance(node, cst.With) and guard:
        return without_suppress(failure, analysis, editor), node
    if isinstance(node, cst.Finally):
        return _finally(node, editor), None
    if failure.fault is None:
        return Rewrite("Raise instead", by_hand="the failure is not caught at this place"), None
    reply = ReplyFix(failure, analysis, editor)
    found = reply.rewrite()
    if failure.is_unchecked:
        return found, failure.fault.reply.node
    return found, (reply.loop or node) if reply.falls_out else None


def _hazard(failure: Failure, place: cst.CSTNode | None, analysis: Analysis, editor: Editor) -> str:
    body = Body(editor.source, analysis.function, analysis.context.resolver)
    if place is not None:
        site = body.statement_at(editor.first_line(place))
        return site.hazard() if site else "what follows it could not be read"
    returns = (each.node for each in failure.lying_exits if each.node)
    sites = (body.statement_at(editor.first_line(node), is_last=True) for node in returns)
    return next(filter(None, (site.lost() for site in sites if site)), "")


def _finally(node: cst.Finally, editor: Editor) -> Rewrite:
    advice = "Return after the `finally` block, not from it"
    *others, last = node.body.body
    returns = [part for part in walk(node) if isinstance(part, cst.Return)]
    if others and isinstance(last, cst.SimpleStatementLine) and list(last.body) == returns:
        edits = editor.lift(node, editor.last_line(others[-1]) + 1, [last])
        return Rewrite(advice, tuple(edits), unsafe="it drops every exception, a true absence too")
    return Rewrite(advice, by_hand="a jump out of `finally` discards the exception")
