"""Spelling `ast` expressions and annotations as references."""

import ast

_TRANSPARENT = {
    *("Annotated", "AsyncContextManager", "Awaitable", "ClassVar", "ContextManager", "Final"),
    *("AbstractAsyncContextManager", "AbstractContextManager", "Required", "NotRequired"),
}
_CONTAINERS = {
    *("list", "set", "frozenset", "tuple", "deque", "sequence", "iterable", "collection"),
    *("iterator", "asynciterator", "generator", "asyncgenerator", "asynciterable"),
}
# The frameworks' typed contexts, and the attribute under which each holds the user's object.
_HOLDERS = {"RunContext": "deps", "RunContextWrapper": "context", "ToolRuntime": "context"}
_NAMED = (ast.Name, ast.Attribute)
_MAPPINGS = {"dict", "mapping", "mutablemapping", "defaultdict"}


def dotted_name(node: ast.AST) -> str:
    steps = ""
    while type(node) is not ast.Name:
        if type(node) is ast.Attribute:
            steps, node = f".{node.attr}{steps}", node.value
        elif type(node) is ast.Call:
            is_cast = len(node.args) == 2 and getattr(node.func, "id", "") == "cast"
            steps, node = f".(){steps}", node.args[0] if is_cast else node.func
        elif type(node) is ast.Subscript:
            steps, node = f".[]{steps}", node.value
        elif type(node) is ast.Await or type(node) is ast.NamedExpr:
            node = node.value
        else:
            return f"?{steps}"
    return node.id + steps


def values_of(node: ast.expr) -> list[str]:
    """Return a reference for each value that the expression may have."""
    if type(node) is ast.BoolOp:
        return [reference for option in node.values for reference in values_of(option)]
    if type(node) is ast.IfExp:
        return values_of(node.body) + values_of(node.orelse)
    if type(node) is ast.Call and node.args:
        name = called_name(node)
        if name == "partial":
            return values_of(node.args[0])
        if name == "cast" and len(node.args) == 2:
            return instances_of(node.args[0])
    reference = dotted_name(node)
    return [] if reference[0] == "?" else [reference]


def called_name(call: ast.Call) -> str:
    """Return `get` for both `get()` and `self.api.get()`."""
    func = call.func
    return func.attr if type(func) is ast.Attribute else getattr(func, "id", "")


def members_of(node: ast.expr) -> list[str]:
    """Return references to the members of a list expression, or to the expression itself."""
    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [reference for item in items for reference in members_of(item)]
        case ast.Starred():
            return members_of(node.value)
        case ast.BinOp(op=ast.Add()):
            return members_of(node.left) + members_of(node.right)
    return values_of(node)


def entries_of(table: ast.Dict) -> list[str]:
    """Return references to the values of a table, which may be functions."""
    return [r for value in table.values if type(value) in _NAMED for r in values_of(value)]


def instances_of(annotation: ast.expr) -> list[str]:
    """Return a reference for each kind of value that the annotation admits."""
    match annotation:
        case ast.Name() | ast.Attribute():
            return [f"{dotted_name(annotation)}.()"]
        case ast.Constant(value=str(text)) if len(text) < 200:
            try:
                return instances_of(ast.parse(text.strip(), mode="eval").body)
            except (SyntaxError, ValueError):
                return []
        case ast.BinOp(op=ast.BitOr()):
            return instances_of(annotation.left) + instances_of(annotation.right)
        case ast.Subscript(value=generic, slice=inner):
            return _instances_of_generic(generic, inner)
    return []


def _instances_of_generic(generic: ast.expr, inner: ast.expr) -> list[str]:
    name = last_name(dotted_name(generic))
    arguments = inner.elts if isinstance(inner, ast.Tuple) and inner.elts else [inner]
    if name in ("Optional", "Union"):
        return [reference for argument in arguments for reference in instances_of(argument)]
    if name in _TRANSPARENT:
        return instances_of(arguments[0])
    if name.lower() == "type":
        return [reference.removesuffix(".()") for reference in instances_of(arguments[0])]
    if name.lower() in _CONTAINERS or name.lower() in _MAPPINGS:
        item = arguments[-1 if name.lower() in _MAPPINGS else 0]
        return [f"{reference}.*" for reference in instances_of(item)]
    held = instances_of(arguments[0]) if name in _HOLDERS else []
    return [*instances_of(generic), *(f"{reference}.*{_HOLDERS[name]}" for reference in held)]


def annotation_text(node: ast.expr) -> str:
    """The same as `ast.unparse`, and for the usual annotations many times as fast."""
    if type(node) is ast.Name:
        return node.id
    if type(node) is ast.Constant and node.value is None:
        return "None"
    if type(node) is ast.Subscript and type(node.value) is ast.Name:
        inner = getattr(node.slice, "elts", ()) if type(node.slice) is ast.Tuple else [node.slice]
        return f"{node.value.id}[{', '.join(map(annotation_text, inner))}]"
    return ast.unparse(node)


def last_name(reference: str) -> str:
    return reference.rpartition(".")[2]
