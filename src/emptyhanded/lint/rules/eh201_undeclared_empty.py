from collections.abc import Iterator

import libcst as cst

from emptyhanded.knowledge.fields import role_of
from emptyhanded.knowledge.phrases import claims_absence
from emptyhanded.lint.analysis.values import Kind
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.rules.base import RuleContext, Violation
from emptyhanded.lint.source.cst import text_of, walk

RULE = Rule(
    code="EH201",
    name="undeclared-empty",
    summary="A tool does not say what its empty result means.",
    fix="wrap",
    needs_other_files=True,
)


def check(context: RuleContext) -> Iterator[Violation]:
    analysis = context.analysis
    if context.tool is None or analysis.function.is_generator:
        return
    if context.returns_collection and not (context.declares_empty or _says_so_itself(context)):
        message = (
            f"Tool `{analysis.function.qualified_name}` returns a collection, and the model cannot "
            'tell "nothing found" from "failed"; declare what empty means'
        )
        yield Violation(analysis.fragment.node.name, message)


def _says_so_itself(context: RuleContext) -> bool:
    """Whether it words its empty result, or has an envelope with a verdict or a total."""
    analysis = context.analysis
    if any(role_of(key) == "success" for key in _keys(analysis.fragment.node.body)):
        return True
    for node, value in analysis.results:
        parts, keys = list(walk(node)), _keys(node)
        if value.kind is Kind.ABSENCE or any(claims_absence(text_of(n) or "") for n in parts):
            return True
        is_content_block = {"type", "text"} <= keys
        if is_content_block or any(role_of(key) in ("status", "error", "count") for key in keys):
            return True
        names = [analysis.context.name_of(n.func) for n in parts if isinstance(n, cst.Call)]
        if "emptyhanded.Empty" in names or any(name.endswith("TextContent") for name in names):
            return True
    return False


def _keys(root: cst.CSTNode) -> set[str | None]:
    return {text_of(node.key) for node in walk(root) if type(node) is cst.DictElement}
