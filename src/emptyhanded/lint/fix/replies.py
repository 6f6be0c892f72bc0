"""Making a failed reply raise. A status that means "there is none" keeps its empty answer."""

from typing import NamedTuple

import libcst as cst

from emptyhanded.knowledge.absences import (
    NOT_THERE,
    NOTHING_TO_SEND,
    STATUS_ATTRIBUTES,
)
from emptyhanded.knowledge.fields import EXIT_STATUS_FIELDS, HTTP_STATUS_FIELDS, flat_name
from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.outcomes import Failure, Outcome
from emptyhanded.lint.analysis.replies import FailureMode
from emptyhanded.lint.findings import Rewrite
from emptyhanded.lint.fix import loops
from emptyhanded.lint.fix.absences import UNKNOWN_PROGRAM, value_test
from emptyhanded.lint.fix.beneath import is_loud, runs_matcher
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.fix.exits import Raiser, falls_out, returns_within
from emptyhanded.lint.fix.handlers import KEEPING, MIXED_TEST
from emptyhanded.lint.fix.statuses import SUMMARIES, StatusTest
from emptyhanded.lint.fix.unchecked import graphql_check, status_check, status_exception
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.source.cst import called, dotted_name, statements, walk


class Kept(NamedTuple):
    """The statuses of a true absence that take the same branch as the failure."""

    statuses: tuple[int, ...] = ()
    doubt: str = ""


class ReplyFix:
    def __init__(self, failure: Failure, analysis: Analysis, editor: Editor) -> None:
        assert failure.fault is not None
        self._failure, self._fault, self._editor = failure, failure.fault, editor
        self._analysis, self._context = analysis, analysis.context
        self._function = analysis.function.name
        self._is_process = self._fault.mode is FailureMode.EXIT_STATUS
        self.falls_out = False
        self.loop: cst.For | cst.While | None = None

    def rewrite(self) -> Rewrite:
        mode, helper, node = self._fault.mode, self._fault.reply.helper, self._failure.node
        if mode is FailureMode.GRAPHQL_ERRORS:
            return graphql_check(self._fault.reply.node, self._analysis, self._editor)
        if self._failure.is_unchecked:
            return status_check(self._fault, self._analysis, self._editor)
        if mode is FailureMode.ERROR_FROM_HELPER and helper:
            advice = f"Test for the error that `{helper.name}` returns, or make it raise"
            return Rewrite(advice, by_hand="its other callers may rely on getting the error back")
        if mode is FailureMode.NONE_FROM_HELPER and helper:
            advice = f"Make `{helper.name}` raise, in place of returning None"
            return Rewrite(advice, by_hand="the failure is dropped there first", is_in_helper=True)
        branch = self._failure.lying_exits[0].state.branch
        if mode is FailureMode.NOT_READY and isinstance(
            getattr(node, "test", None), cst.BooleanOperation
        ):
            return Rewrite("Raise instead", by_hand=MIXED_TEST)
        if self._failure.outcome is Outcome.PARTIAL or mode is FailureMode.GATHERED_EXCEPTION:
            return self._partial(branch is not None and branch.taken)
        if not isinstance(node, cst.If) or branch is None:
            advice = f"Test for the failure first, and `raise {self._exception()}`"
            return self._check_before(node) or Rewrite(
                advice, by_hand="there is no `if` to put it in"
            )
        return self._branch(node, branch.taken, is_only_for_failure=branch.is_only_for_failure)

    def _partial(self, is_body: bool) -> Rewrite:
        node = self._failure.node
        block = node.body if isinstance(node, cst.If) and is_body else None
        subject = self._status() or self._reply()
        return loops.with_failures(block if subject else None, f"repr({subject})", self._editor)

    def _branch(self, node: cst.If, taken: bool, *, is_only_for_failure: bool) -> Rewrite:
        block = node.body if taken else node.orelse
        returns = returns_within(block, self._failure) if block else []
        self.falls_out = falls_out(self._failure, returns)
        self.loop = loops.loop_around(node, self._editor) if self.falls_out else None
        if self.loop and not loops.way_out_on_success(self.loop):
            return self._partial(taken)
        subject = self._status()
        kept = self._kept(node, taken, subject)
        if self._is_guarded(block):
            return Rewrite("Raise instead", by_hand=MIXED_TEST)
        when = self._unless_kept(subject, kept.statuses)
        raiser = Raiser(self._editor, f"raise {self._exception()}", when)
        edits = [raiser.at(each) for each in returns]
        if self.loop:
            name = self._editor.fresh_name("last_error")
            edits += raiser.recording(f"{name} = {self._exception()}").in_branch(node, taken)
            edits += loops.raise_when_run_out(self.loop, name, self._editor)
        elif self.falls_out:
            edits += raiser.in_branch(node, taken)
        healthy = 0 if self._is_process else 200
        is_plain = bool(subject) and StatusTest(subject, self._context).holds(
            node.test, healthy
        ) is (not taken)
        if not (is_only_for_failure or is_plain) and (found := self._check_before(node)):
            return found
        by_hand = "" if edits and (is_only_for_failure or is_plain) else MIXED_TEST
        advice = KEEPING if when else "Raise instead"
        return Rewrite(
            advice, tuple(edits), by_hand or self._picked_out(block, returns), unsafe=kept.doubt
        )

    def _picked_out(self, block: cst.CSTNode | None, returns: list[cst.Return]) -> str:
        """An inner test that leads to the empty answer has told it from the other failures."""
        inner = (node for node in walk(*filter(None, [block])) if isinstance(node, cst.If))
        for node in inner:
            if node is not block and not set(walk(node.body)).isdisjoint(returns):
                return f"`{self._editor.fragment.code(node.test)}` may single out a true absence"
        return ""

    def _unless_kept(self, subject: str, statuses: tuple[int, ...]) -> str:
        """Return the condition for raising. The branch may also be for a reply with no status."""
        if not statuses:
            return ""
        reply, _, attribute = subject.rpartition(".")
        parts = self._test_parts()
        if any(dotted_name(part) == "hasattr.()" for part in parts):
            return value_test(f'getattr({reply}, "{attribute}", None)', statuses, is_among=False)
        when = value_test(subject, statuses, is_among=False)
        return f"{reply} is not None and {when}" if self._tests_reply_itself(subject) else when

    def _tests_reply_itself(self, subject: str) -> bool:
        parts = self._test_parts()
        owners = {part.value for part in parts if isinstance(part, cst.Attribute)}
        reply = subject.rpartition(".")[0]
        return any(dotted_name(part) == reply and part not in owners for part in parts)

    def _check_before(self, node: cst.CSTNode) -> Rewrite | None:
        """Raise for a bad status ahead of a test that has no branch for the failure alone."""
        subject, editor = self._status(), self._editor
        if self._fault.mode is not FailureMode.HTTP_STATUS or not subject or self.loop:
            return None
        statement = editor.statement_around(node)
        test = getattr(node, "test", None)
        is_own_statement = isinstance(statement, cst.BaseSmallStatement) or (
            editor.text(statement).startswith("if") and statement is node
        )
        if (
            test is None
            or not is_own_statement
            or self._exception() in editor.fragment.code(editor.fragment.node)
        ):
            return None
        # The reply must be there already, and every bad status must go the same way.
        first = test
        while isinstance(first, cst.BooleanOperation):
            first = first.left
        is_ready = subject.partition(".")[0] not in {
            dotted_name(each.target) for each in walk(statement) if isinstance(each, cst.NamedExpr)
        }
        status = StatusTest(subject, self._context)
        ways = {status.holds(test, each) for each in (400, 401, 403, 429, 500, 503)}
        tests_status = status.holds(first, 200) != status.holds(first, 500)
        if not (is_ready and tests_status) or len(ways) > 1 or None in ways:
            return None
        when = f"{subject} >= 400 and {value_test(subject, NOT_THERE, is_among=False)}"
        lines = Raiser(editor, f"raise {self._exception()}", when).lines("")
        self.falls_out = self.falls_out or statement is not node
        return Rewrite(KEEPING, (editor.insert_before(statement, lines),))

    def _is_guarded(self, block: cst.CSTNode | None) -> bool:
        """Whether a failure is raised or recorded there already, so that more would not help."""
        code = self._editor.fragment.code(block) if block else ""
        return self._exception() in code

    def _kept(self, node: cst.If, taken: bool, subject: str) -> Kept:
        block = node.body if taken else node.orelse
        is_silent = block is None or not is_loud(block)
        if self._is_process and subject and runs_matcher(self._editor.fragment.node):
            candidates: tuple[int, ...] = (1,)
        elif self._is_process:
            return Kept(doubt=UNKNOWN_PROGRAM if is_silent else "")
        elif self._fault.mode is FailureMode.HTTP_STATUS and subject:
            candidates = tuple(sorted((*NOTHING_TO_SEND, *NOT_THERE)))
        elif self._fault.mode is FailureMode.HTTP_STATUS:
            return Kept(doubt="a 404 may take this branch too, and its status is out of reach")
        elif self._fault.mode is FailureMode.NOT_READY:
            return Kept()
        elif self._fault.mode is FailureMode.WRONG_TYPE:
            return Kept(doubt='such a reply may be a way to say "none"' if is_silent else "")
        elif self._fault.mode is FailureMode.ERROR_BODY:
            is_checked = "raise_for_status" in map(
                last_name, called(self._editor.fragment.node.body)
            )
            return Kept(
                doubt='the error may be "not found"' if is_silent and not is_checked else ""
            )
        else:
            return Kept(doubt="a true absence may take this branch too")
        test = StatusTest(subject, self._context)
        return Kept(
            tuple(
                status
                for status in candidates
                if test.holds(node.test, status) in (taken, None)
                if not self._leaves_earlier(node, test, status)
            )
        )

    def _leaves_earlier(self, node: cst.If, test: StatusTest, status: int) -> bool:
        """Whether a test before this one, in its block or its `elif` chain, takes the status."""
        for owner in walk(self._editor.fragment.node.body):
            if isinstance(owner, cst.If) and owner.orelse is node:
                is_taken = test.holds(owner.test, status) is True
                return is_taken or self._leaves_earlier(owner, test, status)
            if isinstance(owner, cst.IndentedBlock) and node in owner.body:
                return any(
                    isinstance(each, cst.If)
                    and test.holds(each.test, status) is True
                    and isinstance(statements(each.body)[-1], cst.Return | cst.Raise | cst.Continue)
                    for each in owner.body[: owner.body.index(node)]
                )
        return False

    def _test_parts(self) -> list[cst.CSTNode]:
        node = self._failure.node
        parts = list(walk(getattr(node, "test", node)))
        attributes = {part.attr for part in parts if isinstance(part, cst.Attribute)}
        return [part for part in parts if part not in attributes]

    def _status(self) -> str:
        """Return the code for the reply's status, if the test shows how to get at it."""
        fields = (HTTP_STATUS_FIELDS | EXIT_STATUS_FIELDS) - {"getcode"}
        names = [name for name in map(dotted_name, self._test_parts()) if _is_plain(name)]
        for name in names:
            if flat_name(last_name(name)) in fields:
                return name
        for owner, _, name in (each.rpartition(".") for each in names):
            if owner and name in SUMMARIES and (attribute := self._status_attribute(owner, name)):
                return f"{owner}.{attribute}"
        return ""

    def _status_attribute(self, owner: str, summary: str) -> str:
        used = set(map(dotted_name, walk(self._editor.fragment.node.body)))
        seen = (name for name in ("status_code", "status") if f"{owner}.{name}" in used)
        known = STATUS_ATTRIBUTES.get(self._package()) or next(seen, "")
        return known or ("" if summary == "ok" else "status_code")

    def _package(self) -> str:
        call = self._fault.reply.node
        return self._context.name_of(getattr(call, "func", call)).partition(".")[0]

    def _reply(self) -> str:
        names = (part.value for part in self._test_parts() if isinstance(part, cst.Name))
        return next((n for n in names if n != "self" and n in self._analysis.function.bindings), "")

    def _exception(self) -> str:
        if self._fault.mode is FailureMode.WRONG_TYPE:
            return f'TypeError("{self._function} got a malformed reply")'
        if self._fault.mode is FailureMode.NOT_READY:
            return f'RuntimeError("{self._function} is not connected or not configured")'
        has_attribute = all(dotted_name(part) != "hasattr.()" for part in self._test_parts())
        if (status := self._status()) and has_attribute:
            return status_exception(self._function, status)
        if reply := self._reply():
            return f'RuntimeError(f"{self._function} failed: {{{reply}!r}}")'
        return f'RuntimeError("{self._function} got an error reply")'


def _is_plain(name: str) -> bool:
    return all(step.isidentifier() for step in name.split("."))
