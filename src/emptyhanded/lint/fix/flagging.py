"""Making a tool that returns its error as text set the error flag, in the same words."""

import libcst as cst

from emptyhanded.lint.analysis.outcomes import Failure
from emptyhanded.lint.findings import Edit, Rewrite
from emptyhanded.lint.fix import imports, raising
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.fix.exits import falls_out, returns_within
from emptyhanded.lint.index.model import Class
from emptyhanded.lint.index.resolve import Bound, External
from emptyhanded.lint.rules.base import RuleContext
from emptyhanded.lint.source.cst import Handler, dotted_name, keyword

# By a part of the server's name: the module whose `ToolError` reaches the model word for word.
_TOOL_ERRORS = {
    "mcp.": {
        "MCPServer": "mcp.server.mcpserver.exceptions",
        "FastMCP": "mcp.server.fastmcp.exceptions",
    },
    "fastmcp.": {"": "fastmcp.exceptions"},
}


def rewrite(failure: Failure, context: RuleContext, editor: Editor) -> Rewrite:
    edits = _in_own_words(failure, context, editor)
    if edits:
        return Rewrite("Raise the message, so that the error flag is set", tuple(edits))
    found = raising.rewrite(failure, context.analysis, editor)
    return found._replace(unsafe="the model would no longer get the tool's own message")


def _in_own_words(failure: Failure, context: RuleContext, editor: Editor) -> list[Edit]:
    handler, returns = failure.node, returns_within(failure.node, failure)
    if not isinstance(handler, Handler) or falls_out(failure, returns) or context.wrapper:
        return []
    messages = [_message(each.value, context) for each in returns]
    error = _error_class(context, editor)
    if error is None or None in messages:
        return []
    name, edits = error
    cause = dotted_name(handler.name.name) if handler.name else "None"
    return edits + [
        editor.replace(node, f"raise {name}({editor.text(message)}) from {cause}")
        for node, message in zip(returns, messages, strict=True)
        if message is not None
    ]


def _message(value: cst.BaseExpression | None, context: RuleContext) -> cst.BaseExpression | None:
    """Return the part of a result that is its whole text."""
    match value:
        case cst.List(elements=[cst.Element(value=cst.Call() as block)]):
            return (
                keyword(block, "text") if dotted_name(block.func).endswith("TextContent") else None
            )
        case cst.SimpleString() | cst.FormattedString() | cst.ConcatenatedString():
            return value
    is_text = context.analysis.function.annotation == "str" or dotted_name(value) == "json.dumps.()"
    return value if is_text else None


def _error_class(context: RuleContext, editor: Editor) -> imports.Spelling | None:
    tool, function = context.tool, context.analysis.function
    if tool is None or tool.decorator is None or function.parent is None:
        return None
    resolver = context.analysis.context.resolver
    reference = function.decorators[tool.decorator].reference
    symbols = resolver.resolve(function.parent, reference.removesuffix(".()"))
    owners: list[Class] = [s.receiver for s in symbols if isinstance(s, Bound) and s.receiver]
    bases = [base for owner in owners for base in resolver.ancestry(owner)]
    for name in (each.name for each in (*symbols, *bases) if isinstance(each, External)):
        if name.startswith("mcp.") and name.endswith(".call_tool"):
            return "RuntimeError", []  # The low-level server sends any exception's text.
        for prefix, modules in _TOOL_ERRORS.items():
            for server, module in modules.items():
                if name.startswith(prefix) and server in name:
                    return imports.imported(function, editor.source, module, "ToolError")
    return None
