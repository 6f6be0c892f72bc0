"""Turning a swallow into a raise, and saying what else that would change in its own function."""

import re

import libcst as cst

from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.outcomes import Failure, Outcome
from emptyhanded.lint.findings import Rewrite
from emptyhanded.lint.fix import hazards
from emptyhanded.lint.fix.body import Body
from emptyhanded.lint.fix.editor import CrowdedError, Editor
from emptyhanded.lint.fix.handlers import HandlerFix, without_suppress
from emptyhanded.lint.fix.replies import ReplyFix
from emptyhanded.lint.fix.sites import Site
from emptyhanded.lint.index.effects import is_logging
from emptyhanded.lint.source.cst import Handler, Try, dotted_name, text_of, walk

_EXPECTED = re.compile(
    r"\b(204|optional|is (expected|normal)|best.effort|non.?(fatal|critical)|on purpose"
    r"|intentional\w*|deliberate\w*|not (all|every)|unsupported|(may|might) not)\b",
    re.IGNORECASE,
)


def rewrite(failure: Failure, analysis: Analysis, editor: Editor) -> Rewrite:
    try:
        found, place = _rewrite(failure, analysis, editor)
    except CrowdedError:
        return Rewrite("Raise instead", by_hand="its statements need a line each first")
    if found.by_hand or not found.edits:
        return found
    body = Body(editor.source, analysis.function, analysis.context.resolver)
    returns = [each.node for each in failure.lying_exits if each.node]
    if body.node is None:
        hazard = "the code around it is newer than this Python"
    elif place is not None:
        site = Site(body, body.statements_at(editor.first_line(place))[0])
        if cleanup := hazards.cleanup(site):
            return found._replace(by_hand=cleanup)
        hazard = hazards.hazard(site)
    else:
        sites = (Site(body, body.statements_at(editor.first_line(n))[-1]) for n in returns)
        hazard = next(filter(None, map(hazards.lost, sites)), "") or _own_words(failure, returns)
    return found._replace(unsafe=hazard or found.unsafe or _said_to_be_expected(failure, editor))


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


def _own_words(failure: Failure, returns: list[cst.Return]) -> str:
    """A message of several sentences may tell the model more than that there is nothing."""
    texts = (text_of(each.value) or "" for each in returns)
    if failure.outcome is Outcome.ABSENCE and any(re.search(r"[.!?] +[A-Z]", t) for t in texts):
        return "the model would no longer get the advice in its message"
    return ""


def _said_to_be_expected(failure: Failure, editor: Editor) -> str:
    block = getattr(failure.node, "body", failure.node)
    logs = [node for node in walk(block) if is_logging(dotted_name(getattr(node, "func", None)))]
    messages = [text_of(node) or "" for node in walk(*logs)]
    comments = editor.comments(failure.node) if isinstance(failure.node, Handler | cst.With) else []
    said = next(filter(None, map(_EXPECTED.search, [*comments, *messages])), None)
    return f'its author says "{said[0]}" of it' if said else ""


def _finally(node: cst.Finally, editor: Editor) -> Rewrite:
    advice = "Return after the `finally` block, not from it"
    *others, last = node.body.body
    returns = [part for part in walk(node) if isinstance(part, cst.Return)]
    if others and isinstance(last, cst.SimpleStatementLine) and list(last.body) == returns:
        edits = editor.lift(node, editor.last_line(others[-1]) + 1, [last])
        return Rewrite(advice, tuple(edits), unsafe="it drops every exception, a true absence too")
    return Rewrite(advice, by_hand="a jump out of `finally` discards the exception")
