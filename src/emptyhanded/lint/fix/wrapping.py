"""Putting `@emptyhanded.tool` on a tool, or putting right the one that is there."""

import re

import libcst as cst

from emptyhanded.lint.findings import Edit, Rewrite
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.index.model import Function, Import, Scope
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.tools import Tool
from emptyhanded.lint.names import CACHING, has_word, names_write, vocabulary
from emptyhanded.lint.rules.base import RuleContext
from emptyhanded.lint.source.cst import dotted_name, keyword, walk
from emptyhanded.lint.source.text import Span

_ENVELOPES = vocabulary(
    "ToolMessage Command CallToolResult ToolReturn ToolResult ToolOutput TextContent ImageContent "
    "EmbeddedResource ContentBlock"
)
_OPTIONS_THAT_CONSTRAIN = {
    "response_format": "it must return a pair of content and artifact",
    "output_type": "its output is validated against a type",
}
_PLAIN_TYPES = vocabulary(
    "str int float bool bytes None Any object list dict set tuple frozenset List Dict Set Tuple "
    "Sequence Mapping Iterable Optional Union Annotated Literal"
)
_NEVER_EMPTY = vocabulary("int float bool None")
_ATTACHED_COMMENT = re.compile(r"#(?!!|.*coding[:=])")
_RUNS_AS_CODE = ("CodeAgent", "push_to_hub")


def rewrite(context: RuleContext, editor: Editor) -> Rewrite:
    """Return edits that leave the tool rightly wrapped: none, if it is."""
    assert context.tool is not None
    function = context.analysis.function
    package, imports = _package_name(function, editor)
    arguments = []
    if not context.declares_empty:
        is_command = function.annotation in _NEVER_EMPTY or (
            names_write(function.name) and not context.returns_collection
        )
        arguments.append("never_empty=True" if is_command else f"empty_when={package}.is_empty")
    if context.wanted_delivery and not (
        context.wrapper and keyword(context.wrapper.decorator, "deliver")
    ):
        arguments.append(f'deliver="{context.wanted_delivery}"')

    # Innermost, except that a retry or a cache has to see the exception before we do.
    above = context.needs_exceptions
    line = function.line if above is None else function.decorators[above].line
    indent = editor.indent_at(function.line)
    if context.wrapper is None:
        decorator = f"{package}.tool({', '.join(arguments)})"
        edits = [editor.lines_before(line, [f"{indent}@{decorator}"])]
    else:
        decorator = _completed(context, context.wrapper.decorator, arguments, editor)
        start, end = editor.fragment.span(context.wrapper.decorator)
        if context.is_wrapper_above_framework or context.is_wrapper_beneath_retry:
            comment = editor.source.lines[end.line - 1][end.column :]
            moved = editor.lines_before(line, [f"{indent}@{decorator}{comment}"])
            edits = [editor.delete_lines(start.line, end.line), moved]
        elif decorator != editor.text(context.wrapper.decorator):
            edits = [Edit(Span(start, end), decorator)]
        else:
            edits = []
    if edits and f"{package}." in decorator:
        edits = [*imports, *edits]
    by_hand = _obstacle(context, context.tool, editor) if edits else ""
    return Rewrite("Wrap the tool, so that the model is told which happened", tuple(edits), by_hand)


def with_is_empty(context: RuleContext, predicate: cst.CSTNode, editor: Editor) -> Rewrite:
    package, imports = _package_name(context.analysis.function, editor)
    edits = (editor.replace(predicate, f"{package}.is_empty"), *imports)
    return Rewrite(
        "Say exactly what is empty", edits, "only you know whether 0 means nothing found"
    )


def _completed(
    context: RuleContext, call: cst.BaseExpression, added: list[str], editor: Editor
) -> str:
    code = editor.text(call)
    if not isinstance(call, cst.Call):
        return f"{code}({', '.join(added)})" if added else code
    if context.has_wrong_delivery and (delivery := keyword(call, "deliver")):
        code = code.replace(editor.text(delivery), f'"{context.wanted_delivery}"')
    if not added:
        return code
    head, rest = code.split("(", 1)
    if call.args and "\n" in rest:  # Go first, so as not to land behind a comment.
        gap = re.match(r"\s*", rest)
        return f"{head}({gap.group() if gap else ''}{', '.join(added)},{rest}"
    return f"{head}({', '.join(filter(None, [rest[:-1].rstrip(', '), *added]))})"


def _package_name(function: Function, editor: Editor) -> tuple[str, list[Edit]]:
    """Return a name for our package that means it at the decorator, and any import needed."""
    module = function.module
    taken: set[str] = set()
    scope: Scope | None = function.parent
    while scope is not None and scope is not module:
        taken |= scope.bindings.keys()
        scope = scope.parent
    for name, line in module.plain_imports.items():
        if (
            module.bindings[name] == Import(0, "emptyhanded")
            and name not in taken
            and line < function.first_line
            and editor.source.lasting_line(line, until=function.first_line) == line
        ):
            return name, []
    name = "emptyhanded"
    while name in taken or name in module.bindings:
        name += "_"
    statement = "import emptyhanded" if name == "emptyhanded" else f"import emptyhanded as {name}"
    line, before, after = module.import_slot
    if (later := editor.source.lasting_line(line, until=function.first_line)) != line:
        line, before, after = later, 0, 1
    while after == 2 and line > 1 and _ATTACHED_COMMENT.match(editor.source.lines[line - 2]):
        line -= 1  # Do not come between the first definition and its comment.
    return name, [editor.lines_before(line, [*[""] * before, statement, *[""] * after])]


def _obstacle(context: RuleContext, tool: Tool, editor: Editor) -> str:
    """Say why wrapping could break this tool, if it could."""
    function, framework = context.analysis.function, tool.framework
    mentioned = set(re.findall(r"\w+", function.annotation))
    for node, value in context.analysis.results:
        mentioned |= {value.maker, *(last_name(dotted_name(n)) for n in walk(node))}
    if tool.speaks_protocol or mentioned & _ENVELOPES:
        return "it returns the framework's own envelope; set the error flag there"
    above = function.decorators[context.needs_exceptions or 0] if context.wrapper else None
    if above and context.is_wrapper_beneath_retry and not has_word(above.reference, CACHING):
        return "the retry above may act on the result, and would no longer get one"
    if function.is_entry_point:
        return "it also serves as a route, resource or command"
    if tool.is_shared:
        return "two frameworks use it, and each needs its own `deliver`"
    if function.is_generator:
        return "it is a generator"
    for option, reason in _OPTIONS_THAT_CONSTRAIN.items():
        if option in tool.options:
            return reason
    if framework is None:
        return ""
    if framework.name == "Strands" and function.annotation.lower().startswith("dict"):
        return "it returns the framework's own envelope; set the error flag there"
    outermost = re.match(r"['\"]?(?:\w+\.)*(\w+)", function.annotation)
    if framework.deliver.endswith("mcp") and outermost and outermost[1] not in _PLAIN_TYPES:
        return "it returns a model, whose schema is the server's contract"
    if framework.deliver == "smolagents" and any(n in editor.source.text for n in _RUNS_AS_CODE):
        return "generated code may use its value, or saving it may drop the wrapper"
    return framework.wrap_by_hand
