"""Whether a function returns a collection, by its annotation or by what it returns."""

import re

import libcst as cst

from emptyhanded.lint.analysis.function import Analysis
from emptyhanded.lint.analysis.values import Kind, Value
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import (
    has_word,
    is_plural,
    names_result_class,
    names_write,
    vocabulary,
    words,
)
from emptyhanded.lint.source.cst import dotted_name, elements, keyword, text_of

_SEQUENCES = vocabulary(
    "list set frozenset sequence mutablesequence iterable collection abstractset deque dataframe "
    "series ndarray"
)
_MAPPINGS = vocabulary("dict mapping mutablemapping defaultdict ordereddict")
_WRAPPERS = vocabulary("optional union annotated awaitable result")
_SCALARS = vocabulary("int float bool none bytes")
_MANY_ROWS = vocabulary("fetchall fetchmany all listdir glob rglob tolist lrange smembers keys")
# MCP content blocks are how any answer is sent, and `str | list` is text or such blocks.
_CONTENT = re.compile(r"(Text|Image)Content\b|\bContent(Block)?\]|^str \| list$")
_LARGEST_ENVELOPE = 3
_RUNNING = vocabulary("run execute call")  # Their mapping is a receipt too.
_LISTING_VERBS = vocabulary("list search")


def returns_collection(analysis: Analysis) -> bool:
    annotation = analysis.fragment.node.returns
    if _CONTENT.search(analysis.function.annotation):
        return False
    name = analysis.function.name
    if names_write(name):
        return False  # What a command sends back is a receipt.
    if analysis.results and all(_is_fixed(node.value, value) for node, value in analysis.results):
        return False
    if annotation and _is_collection_type(annotation.annotation):
        outer = last_name(dotted_name(annotation.annotation).removesuffix(".[]"))
        return not (outer.lower() in _MAPPINGS and has_word(name, _RUNNING))
    if annotation and _SCALARS.issuperset(
        dotted_name(e).lower() for e in elements(annotation.annotation)
    ):
        return False
    if any(value.maker for _, value in analysis.results) or _is_model(analysis.function.annotation):
        return False  # A class of the tool's own is no bare collection.
    is_text = analysis.function.annotation == "str"
    return any(
        value.kind is not Kind.ERROR
        and (value.may_be_empty or _sounds_like_many(node.value, analysis, is_text=is_text))
        for node, value in analysis.results
    )


def _is_fixed(node: cst.BaseExpression | None, value: Value) -> bool:
    """True of a list or a dict whose entries are written out, and hold no collection."""
    if isinstance(node, cst.Dict):
        is_spread = any(type(each) is cst.StarredDictElement for each in node.elements)
        return value.kind in (Kind.GIVEN, Kind.UNKNOWN) and not is_spread and not _names_many(node)
    return isinstance(node, cst.List) and value.is_written_out


def _names_many(node: cst.Dict) -> bool:
    return any(is_plural(text_of(getattr(each, "key", None)) or "") for each in node.elements)


def _is_model(annotation: str) -> bool:
    return annotation.isidentifier() and names_result_class(annotation)


def is_sequence_annotation(text: str) -> bool:
    names = re.findall(r"(?:^|\||Optional\[)['\s]*(?:\w+\.)*(\w+)", text)
    return not _SEQUENCES.isdisjoint(name.lower() for name in names)


def _is_collection_type(node: cst.BaseExpression) -> bool:
    if (quoted := text_of(node)) is not None:
        return is_sequence_annotation(quoted)
    if isinstance(node, cst.BinaryOperation):
        return any(map(_is_collection_type, elements(node)))
    if not isinstance(node, cst.Subscript):
        return last_name(dotted_name(node)).lower() in (*_SEQUENCES, "tuple")
    name = last_name(dotted_name(node.value)).lower()
    arguments = [each.slice.value for each in node.slice if isinstance(each.slice, cst.Index)]
    if name in _WRAPPERS:
        return any(map(_is_collection_type, arguments[: 1 if name == "annotated" else None]))
    if name == "tuple":
        return any(
            isinstance(each, cst.Ellipsis) or _is_collection_type(each) for each in arguments
        )
    if name in _MAPPINGS and arguments:
        # `dict[str, Any]` is how a single record is annotated.
        return last_name(dotted_name(arguments[-1])) not in ("Any", "object")
    return name in _SEQUENCES


def _sounds_like_many(
    node: cst.BaseExpression | None, analysis: Analysis, *, is_text: bool
) -> bool:
    match node:
        case cst.Await():
            return _sounds_like_many(node.expression, analysis, is_text=is_text)
        case cst.Call(args=[first, *_]) if last_name(dotted_name(node.func)) in ("dumps", "str"):
            return _sounds_like_many(first.value, analysis, is_text=False)
        case _ if is_text:
            return False
        case cst.Dict():
            parts = [element.value for element in node.elements]
            is_small = len(parts) <= _LARGEST_ENVELOPE
            return is_small and any(_sounds_like_many(p, analysis, is_text=False) for p in parts)
        case cst.Call():
            return _gives_many(node, analysis)
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
            return is_plural(text_of(key) or "")
        case cst.Name() | cst.Attribute():
            value = analysis.value_returned_in(node)
            origin = value.reply.node if value and value.reply and not value.field else None
            is_listed = isinstance(origin, cst.Call) and _gives_many(origin, analysis)
            return is_listed or is_plural(last_name(dotted_name(node)))
    return False


def _gives_many(call: cst.Call, analysis: Analysis) -> bool:
    helper = analysis.context.helper(call)
    if helper and helper.annotation:
        return is_sequence_annotation(helper.annotation)
    name = last_name(dotted_name(call.func))
    is_reader = words(name)[:1] in (("get",), ("fetch",), ("find",), ("load",))
    return (
        name in _MANY_ROWS
        or not _LISTING_VERBS.isdisjoint(words(name))
        or (is_reader and is_plural(name))
        or text_of(keyword(call, "orient")) == "records"
    )
