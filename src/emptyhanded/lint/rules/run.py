"""Analysing one function, and running every rule on the result."""

from functools import cache
from types import ModuleType
from typing import get_args

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.fragment import Fragment
from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.writes import forget_writes
from emptyhanded.lint.catalogue import RULES
from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.facts import FunctionContext, FunctionReport
from emptyhanded.lint.findings import Finding, Rewrite
from emptyhanded.lint.fix import flagging, raising, wrapping
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.index.model import Function, Gives
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.tools import wrapper_position
from emptyhanded.lint.rules.base import RuleContext, Violation
from emptyhanded.lint.source.text import Position, Source, Span


@cache
def function_rules() -> list[ModuleType]:
    return [rule.load() for rule in RULES.values() if rule.scope == "function"]


def run_rules(
    source: Source,
    function: Function,
    told: FunctionContext,
    resolver: Resolver,
    conventions: Conventions,
    *,
    rewrites: bool,
) -> FunctionReport:
    fragment = Fragment(source, function)
    lines = source.lines[function.line : function.last_line]
    reads_exit_status = any("returncode" in line or ".wait(" in line for line in lines)
    known = Context(function, resolver, conventions, told, reads_exit_status=reads_exit_status)
    analysis = Analysis(fragment, known)
    position = wrapper_position(function, resolver)
    wrapper = None if position is None else fragment.node.decorators[position]
    context, editor = RuleContext(analysis, told.tool, wrapper), Editor(source, fragment)
    is_entry_point = told.tool is not None or function.is_entry_point
    report = FunctionReport(flows=analysis.flows, is_entry_point=is_entry_point)
    if told.tool is not None and rewrites:
        report.wrap = wrapping.rewrite(context, editor)
    for module in function_rules():
        for violation in module.check(context):
            failure = violation.failure
            finding = Finding(
                module.RULE.code,
                violation.message,
                _heading(violation.node, fragment, source),
                function.number,
                _rewrite(module, violation, context, editor) if rewrites else None,
                gives=failure.gives if failure and module.RULE.fix == "raise" else None,
                is_latent=violation.is_latent or bool(failure and failure.needs_caller),
                is_promoted=bool(failure and failure.can_be_empty),
            )
            report.findings.append(finding)
    given = {*(each.gives for each in report.findings), *(each.fate for each in analysis.flows)}
    report.gives = [each for each in get_args(Gives) if each in given or each in analysis.gives]
    forget_writes()
    return report


def _rewrite(
    module: ModuleType, violation: Violation, context: RuleContext, editor: Editor
) -> Rewrite | None:
    match module.RULE.fix:
        case "raise-and-wrap":
            assert violation.failure is not None
            return flagging.rewrite(violation.failure, context, editor)
        case "raise":
            assert violation.failure is not None
            return raising.rewrite(violation.failure, context.analysis, editor)
        case "wrap":
            return wrapping.rewrite(context, editor)
        case "advice":
            advice: Rewrite = module.advise(context, violation, editor)
            return advice
    return None


def _heading(node: cst.CSTNode, fragment: Fragment, source: Source) -> Span:
    """Return the span to underline: of a compound statement, only its first line."""
    start, end = fragment.span(node)
    if not isinstance(node, cst.BaseExpression) or end.line > start.line:
        line = source.lines[start.line - 1]
        body = getattr(node, "body", None)
        if isinstance(body, cst.SimpleStatementSuite) and body.body:
            line = line[: max(fragment.span(body.body[0]).start.column, start.column)]
        elif isinstance(body, cst.IndentedBlock) and body.header.comment:
            line = line.removesuffix(body.header.comment.value)
        end = Position(start.line, len(line.rstrip()))
    return Span(start, end)
