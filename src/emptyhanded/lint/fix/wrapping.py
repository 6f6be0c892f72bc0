"""Putting `@emptyhanded.tool` on a tool, or putting right the one that is there."""

import re

import libcst as cst

from emptyhanded.lint.findings import Edit, Rewrite
from emptyhanded.lint.fix.beneath import Beneath
from emptyhanded.lint.fix.editor import LINE_LENGTH, Editor
from emptyhanded.lint.fix.imports import our_package
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.tools import Tool
from emptyhanded.lint.names import (
    CACHING,
    has_word,
    is_status_field,
    names_lookup,
    names_write,
    vocabulary,
)
from emptyhanded.lint.rules.base import RuleContext
from emptyhanded.lint.source.cst import dotted_name, keyword, text_of, walk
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
_DESCRIPTORS = ("staticmethod", "classmethod", "override")
_ACTIONS = vocabulary(
    "refund pay charge cancel transfer book submit approve reject assign edit rename merge deploy "
    "restart install reply invite archive enable disable execute trigger"
)
_WRITE_CALLS = vocabulary("post put patch delete commit sendmail send_message")
_RUNS_AS_CODE = ("CodeAgent", "push_to_hub")


def rewrite(context: RuleContext, editor: Editor) -> Rewrite:
    """Return edits that leave the tool rightly wrapped: none, if it is."""
    assert context.tool is not None
    function = context.analysis.function
    package, imports = our_package(function, editor.source)
    arguments = [] if context.declares_empty else _declaration(context, package)
    if context.wrapper:
        given = context.wrapper.decorator
        arguments = [each for each in arguments if not keyword(given, each.partition("=")[0])]
    if context.wanted_delivery and not (
        context.wrapper and keyword(context.wrapper.decorator, "deliver")
    ):
        arguments.append(f'deliver="{context.wanted_delivery}"')

    line, indent = _position(context), editor.indent_at(function.line)
    if context.wrapper is None:
        decorator = f"{package}.tool({', '.join(arguments)})"
        lines = [f"{indent}@{decorator}"]
        if len(lines[0]) > LINE_LENGTH:
            inner = f"{indent}{editor.step}{', '.join(arguments)}"
            lines = [f"{indent}@{package}.tool(", inner, f"{indent})"]
        edits = [editor.lines_before(line, lines)]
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
    advice = "Wrap the tool, so that the model is told which happened"
    unsafe = "" if context.wrapper else _own_verdict(context)
    return Rewrite(advice, tuple(edits), by_hand, unsafe=unsafe)


def with_is_empty(context: RuleContext, predicate: cst.CSTNode, editor: Editor) -> Rewrite:
    package, imports = our_package(context.analysis.function, editor.source)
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


def _declaration(context: RuleContext, package: str) -> list[str]:
    """Return the arguments that say what the tool's results mean."""
    function = context.analysis.function
    is_write = _writes(context)
    arguments = ["side_effects=True"] if is_write else []
    if function.annotation in _NEVER_EMPTY:
        return [*(arguments or ["never_empty=True"]), "watch=True"]
    if is_write and not (context.returns_collection and names_lookup(function.name)):
        return [*arguments, "watch=True"]  # A receipt is never "nothing found".
    return [f"empty_when={package}.is_empty", *arguments, "watch=True"]


def _writes(context: RuleContext) -> bool:
    """Whether a call may change something, so that the model must not be told to repeat it."""
    function, node = context.analysis.function, context.analysis.fragment.node
    declared = "".join(context.analysis.fragment.code(each) for each in node.decorators)
    if hint := re.search(r"read_?only_?hint\W+(True|False)", declared, re.IGNORECASE):
        return hint[1] == "False"
    is_lookup = names_lookup(function.name)
    if names_write(function.name) or (has_word(function.name, _ACTIONS) and not is_lookup):
        return True
    verbs = {made.name for made in Beneath(node.body, context.analysis.context).io}
    # Searches are often sent by POST, and reads often end with a commit.
    return not is_lookup and not verbs.isdisjoint(_WRITE_CALLS)


def _position(context: RuleContext) -> int:
    """Return the line before which the wrapper goes: just inside the framework's decorator.

    The project's own decorators, retries and caches then get what they got before.
    """
    assert context.tool is not None
    function, framework = context.analysis.function, context.tool.decorator
    inside = function.decorators[0 if framework is None else framework + 1 :]
    ours = context.analysis.fragment.span(context.wrapper).start.line if context.wrapper else 0
    others = (each for each in inside if each.reference not in _DESCRIPTORS and each.line != ours)
    return next((each.line for each in others), function.line)


def _own_verdict(context: RuleContext) -> str:
    """The wrapper reads a status or error field, and would answer in its own words."""
    for node in walk(context.analysis.fragment.node.body):
        entries = (
            node.value.elements
            if isinstance(node, cst.Return) and isinstance(node.value, cst.Dict)
            else ()
        )
        for entry in entries:
            if isinstance(entry, cst.DictElement) and is_status_field(
                key := text_of(entry.key) or ""
            ):
                return f'it has its own "{key}" field, which the wrapper would act on'
    return ""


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
