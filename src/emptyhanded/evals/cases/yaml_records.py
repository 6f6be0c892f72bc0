"""YAML, read so that `no`, `007` and `12:30` stay as they were typed."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from emptyhanded._text import printable
from emptyhanded._usage import UsageError

MAX_VALUES = 100_000  # In one object, once its aliases are expanded.
_TIGHT_COMMENT = re.compile(r"[ \t]+(#[^\s#].*)")


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {}  # noqa: RUF012


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)\.([0-9]*[1-9]|0)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def yaml_records(text: str, path: Path, what: str) -> Iterator[tuple[int, Any]]:
    """Each document is a list of objects, a mapping with that list under `what`, or one object."""
    try:
        loader = _Loader(text)
        while loader.check_node():
            for node in _items(loader.get_node(), what):
                for scalar in _checked_scalars(node):
                    _warn_if_cut(scalar, text, path)
                yield node.start_mark.line + 1, loader.construct_document(node)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = f"{path}:{mark.line + 1}" if mark else path
        problem = ", ".join(filter(None, [error.context, error.problem]))
        if mark and "\xa0" in "".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]):
            problem += ". A no-break space on this line or the one before may be the cause"
        raise UsageError(f"{where}: this is not valid YAML: {problem}.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UsageError(f"{path}:{line}: YAML does not allow this control character.") from None
    except (ValueError, RecursionError) as error:
        problem = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise UsageError(f"{path}:{loader.line + 1}: {problem}.") from None


def _items(node: Any, what: str) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode) and any(key.value == what for key, _ in node.value):
        _check_repeats(node)
        for key, value in node.value:
            if key.value == what:
                node = value
            elif (key.value, value.value) != ("schema_version", "1"):
                raise _problem(key, f"only `schema_version: 1` may stand beside `{what}`")
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [] if node.tag.endswith(":null") else [node]


def _checked_scalars(root: yaml.Node) -> Iterator[yaml.Node]:
    pending = [root]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            _check_repeats(node)
            pending += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        else:
            yield node
    raise _problem(root, f"this holds more than {MAX_VALUES:,} values")


def _warn_if_cut(scalar: Any, text: str, path: Path) -> None:
    """In `contains: order #123` the number is a comment, so a wrong answer could pass."""
    if scalar.style is None and (comment := _TIGHT_COMMENT.match(text, scalar.end_mark.index)):
        message = (
            f"YAML reads `{printable(comment[1]):.40}` as a comment. Put the value in quotation "
            "marks, or if it is a comment, put a space after the #."
        )
        warnings.warn_explicit(message, UserWarning, str(path), scalar.end_mark.line + 1)


def _check_repeats(node: yaml.MappingNode) -> None:
    if getattr(node, "checked", False):
        return  # By now a merge may have put its inherited keys beside its own.
    node.checked = True  # type: ignore[attr-defined]
    seen = set()
    for key, _ in node.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise _problem(key, f"the key `{key.value}` is given twice")
            seen.add(key.value)


def _problem(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
