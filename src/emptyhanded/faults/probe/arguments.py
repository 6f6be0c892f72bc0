"""Make arguments for a tool from its JSON schema: plausible enough to get as far as the I/O."""

import atexit
import functools
import json
import math
import re
import socket
from collections.abc import Iterator
from typing import Any

from emptyhanded.faults.probe.regex_examples import example_of
from emptyhanded.faults.tools.tool import Schema

_MAX_DEPTH = 8
_MAX_LENGTH = 1000
_MAX_EXTRAS = 5
_MADE_UP_TEXT = "example"
_MADE_UP_PATH = "emptyhanded-example"
_BLANK = (None, "", False)

_BY_FORMAT = {
    "date": "2025-01-15",
    "date-time": "2025-01-15T12:00:00Z",
    "time": "12:00:00",
    "duration": "PT1H",
    "email": "user@example.com",
    "ipv4": "127.0.0.1",
    "ipv6": "::1",
    "uuid": "00000000-0000-4000-8000-000000000001",
    "uuid4": "00000000-0000-4000-8000-000000000001",
}
# By a word of the parameter's name.
_BY_WORD = {
    **dict.fromkeys(("date", "day", "since", "until"), _BY_FORMAT["date"]),
    **dict.fromkeys(("datetime", "timestamp", "time"), _BY_FORMAT["date-time"]),
    **dict.fromkeys(("id", "ids", "number"), "1"),
    **dict.fromkeys(("revision", "rev", "commit", "sha"), "HEAD"),
    **{"email": _BY_FORMAT["email"], "uuid": _BY_FORMAT["uuid"], "sql": "SELECT 1", "json": "{}"},
}
_URL_WORDS = {"url", "urls", "uri", "link", "endpoint", "website"}
_HOST_WORDS = {"host", "hostname", "ip", "domain"}
_FILE_WORDS = {"path", "paths", "file", "files", "filename", "filepath", "dir", "directory"}
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_EXAMPLES_BEGIN = re.compile(r"e\.g\.|example|such as|\blike\b", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(['"`])(.{1,200}?)\1(?!\w)""")
# Without quotes, an example is told from prose by a digit or a capital: "e.g. 2024.777 or CA".
_BARE = re.compile(r"s?[:,]? +((?=[\w./:@+-]*[\dA-Z])\w(?:[\w./:@+-]{0,80}\w)?)")


def make_arguments(schema: Schema) -> dict[str, Any]:
    """Fill in what is required."""
    arguments: dict[str, Any] = _value(schema | {"type": "object"}, "", schema, 0)
    return arguments


def optional_extras(schema: Schema) -> list[dict[str, Any]]:
    """What to add for a tool that needs some of its optional text: each alone, then all."""
    blanks = {
        name: value
        for name, field in schema.get("properties", {}).items()
        if _resolved(field, schema).get("default", name in schema.get("required", ())) in _BLANK
        and isinstance(value := _value(field, name, schema, 1, defaults=False), str)
    }
    alone = [{name: value} for name, value in blanks.items()]
    return [*alone[:_MAX_EXTRAS], blanks] if len(blanks) > 1 else alone


def documented(schema: Schema, description: str) -> Schema:
    """Give each parameter that has no description its line from the tool's docstring."""
    fields = {}
    for name, field in schema.get("properties", {}).items():
        line = re.search(rf"^[\s*`-]*{re.escape(name)}`?(?: \(.*?\))?: (.+)", description, re.M)
        is_bare = line and isinstance(field, dict) and not field.get("description")
        fields[name] = field | {"description": line[1]} if line and is_bare else field
    return schema | {"properties": fields}


def quoted_choices(schema: Schema) -> list[dict[str, Any]]:
    """What to change for a tool that takes only certain words: those that it quotes."""
    choices = {}
    for name, value in make_arguments(schema).items():
        description = _resolved(schema.get("properties", {}).get(name), schema).get("description")
        quoted = _QUOTED.search(str(description or ""))
        if value == _MADE_UP_TEXT and quoted and quoted[2].isidentifier():
            choices[name] = quoted[2]
    return [choices] if choices else []


def with_folder(schema: Schema, folder: str) -> dict[str, Any]:
    """What to change for a tool that rejects a made-up path: a real folder in its place."""
    paths = [name for name, value in make_arguments(schema).items() if value == _MADE_UP_PATH]
    return dict.fromkeys(paths, folder)


def parse_argument(text: str, name: str, schema: Schema) -> Any:
    """Read a value from the command line: as it is for a string, otherwise as JSON if it is."""
    if _type_of(_resolved(schema.get("properties", {}).get(name), schema)) == "string":
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _resolved(field: Any, root: Schema) -> Schema:
    """Follow references, and take the first alternative that is not null."""
    schema: Schema = dict(field) if isinstance(field, dict) else {}
    for _ in range(_MAX_DEPTH):
        inner: Any = root
        if isinstance(reference := schema.pop("$ref", None), str):
            for step in reference.split("/")[1:]:
                inner = inner.get(step, {}) if isinstance(inner, dict) else {}
        elif key := next((key for key in ("anyOf", "oneOf", "allOf") if key in schema), None):
            choices = [choice for choice in schema.pop(key) if isinstance(choice, dict)]
            inner = next((choice for choice in choices if choice.get("type") != "null"), {})
        else:
            break
        schema = inner | schema
    return schema


def _type_of(schema: Schema) -> str | None:
    declared = schema.get("type") or ("object" if "properties" in schema else None)
    types = declared if isinstance(declared, list) else [declared]
    return next((kind for kind in types if kind != "null"), None)


def _value(field: Any, name: str, root: Schema, depth: int, *, defaults: bool = True) -> Any:
    schema = _resolved(field, root)
    if "const" in schema:
        return schema["const"]
    if defaults and "default" in schema:
        return schema["default"]
    if schema.get("enum"):
        return schema["enum"][0]
    if depth > _MAX_DEPTH:
        return None
    match _type_of(schema):
        case "object" if depth and "properties" not in schema:
            # A mapping, and like a list it is not left empty.
            return {"example": _value(schema.get("additionalProperties"), "", root, depth + 1)}
        case "object":
            fields = schema.get("properties", {})
            required = schema.get("required", ())
            return {key: _value(fields.get(key), key, root, depth + 1) for key in required}
        case "array" if "prefixItems" in schema:
            return [_value(item, name, root, depth + 1) for item in schema["prefixItems"]]
        case "array":
            item = {"description": schema.get("description")} | _resolved(schema.get("items"), root)
            # Not empty, which a tool may answer without any I/O. But a tree must end.
            count = schema.get("minItems") or int(depth < _MAX_DEPTH // 2)
            return [_value(item, name, root, depth + 1)] * min(count, _MAX_LENGTH)
        case "integer" | "number":
            return _unused_port() if name == "port" else _number(schema)
        case "boolean":
            return name == "dry_run"
    return _text(schema, name)


def _number(schema: Schema) -> float:
    low: Any = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
    high: Any = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
    step = schema.get("multipleOf") or 1
    candidates = [each for each in schema.get("examples", ()) if isinstance(each, int | float)]
    candidates.append(step)
    for bound in filter(math.isfinite, (low, high)):
        nearest = math.floor(bound / step) * step
        candidates += [nearest, nearest + step, nearest - step]
    excluded = (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum"))
    fitting = (each for each in candidates if low <= each <= high and each not in excluded)
    number: float = next(fitting, (low + high) / 2)
    return number


def _text(schema: Schema, name: str) -> str:
    shortest, longest = schema.get("minLength", 0), schema.get("maxLength", math.inf)
    pattern = schema.get("pattern", "")
    for text in _candidates(schema, name):
        try:
            if shortest <= len(text) <= longest and re.search(pattern, text):
                return text
        except re.error:  # Another dialect's pattern, so the best guess will have to do.
            return text
    spelt = example_of(pattern, max(shortest, 1)) if pattern else None
    return spelt or "a" * min(max(shortest, 1), _MAX_LENGTH)


def _candidates(schema: Schema, name: str) -> Iterator[str]:
    words = {word.lower() for word in _WORDS.findall(name)}
    form = schema.get("format", "")
    # An author's example of a place is a real place, where I/O that escapes could do harm.
    if form in ("uri", "url") or words & _URL_WORDS:
        yield from (f"{scheme}://127.0.0.1:{_unused_port()}/" for scheme in ("http", "https"))
    elif form == "hostname" or words & _HOST_WORDS:
        yield "127.0.0.1"
    elif form == "path" or words & _FILE_WORDS:
        yield _MADE_UP_PATH
    else:
        yield from (each for each in schema.get("examples", ()) if isinstance(each, str))
        if form in _BY_FORMAT:
            yield _BY_FORMAT[form]
        description = str(schema.get("description") or "")
        if begin := _EXAMPLES_BEGIN.search(description):
            quoted = (match[2] for match in _QUOTED.finditer(description, begin.end()))
            bare = _BARE.match(description, begin.end())
            examples = [*quoted, *(bare.groups() if bare else ())]
            yield from (text for text in examples if "://" not in text)
        yield from (text for word, text in _BY_WORD.items() if word in words)
    yield from (_MADE_UP_TEXT, "1")


def _unused_port() -> int:
    port: int = _held_socket().getsockname()[1]
    return port


@functools.cache
def _held_socket() -> socket.socket:
    """Bound but not listening: a made-up address then leads to nobody's server."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    atexit.register(held.close)
    return held
