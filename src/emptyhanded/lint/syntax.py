"""Reading libcst trees."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

import libcst as cst
from libcst.metadata import CodePosition, CodeRange, MetadataWrapper, PositionProvider

from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.nesting import refuse_deep
from emptyhanded.lint.source import MAX_DEPTH, Position, Source, Span, UncheckedError

Statement = cst.BaseSmallStatement | cst.BaseCompoundStatement
Handler = cst.ExceptHandler | cst.ExceptStarHandler
Try = cst.Try | cst.TryStar
Loop = cst.For | cst.While

_LAYOUT = ("whitespace", "leading_lines", "lines_after", "header", "footer", "trailing")
_PUNCTUATION = {
    *("lpar", "rpar", "lbracket", "rbracket", "lbrace", "rbrace"),
    *("comma", "dot", "equal", "semicolon", "colon"),
}


class Fragment:
    """One function, parsed by libcst apart from the rest of its file."""

    def __init__(self, source: Source, function: Function) -> None:
        first = function.first_line
        while function.decorators and not source.lines[first - 1].lstrip().startswith("@"):
            first -= 1  # A bracketed decorator starts above its expression.
        lines = source.lines[first - 1 : function.last_line]
        is_indented = lines[0].rpartition("\f")[2].startswith((" ", "\t"))
        self._lines = ["if True:", *lines] if is_indented else lines
        self._def_line = function.line
        self._shift = first - 1 - is_indented
        # libcst refuses an indented line that holds only a backslash.
        text = "\n".join("" if line.strip() == "\\" else line for line in self._lines) + "\n"
        try:
            if text.count('"') + text.count("'") > 2 * MAX_DEPTH:
                refuse_deep(text)  # Adjacent strings nest in libcst, but not in the index's tree.
            self._module = cst.parse_module(text)
        except UncheckedError as error:
            raise UncheckedError(str(error), error.position.line + self._shift) from error
        except (cst.ParserSyntaxError, cst.CSTValidationError) as error:
            reason = f"libcst cannot parse `{function.name}`"
            raise UncheckedError(reason, function.line) from error
        self.node = next(n for n in walk(self._module) if isinstance(n, cst.FunctionDef))

    def code(self, node: cst.CSTNode) -> str:
        return self._module.code_for_node(node)

    def span(self, node: cst.CSTNode) -> Span:
        """Return where the node is in the whole file, without any brackets around it."""
        if node is self.node.name and (name := self._name_span()):
            return name
        found = self._ranges[node]
        start = real_position(found.start, self._printed, self._lines, is_end=False)
        end = real_position(found.end, self._printed, self._lines, is_end=True)
        return Span(*(Position(line + self._shift, column) for line, column in (start, end)))

    def _name_span(self) -> Span | None:
        """Most tools need no other position, and working them all out is slow."""
        line = self._def_line
        found = re.search(r"\bdef\s+(\w+)", self._lines[line - self._shift - 1])
        return found and Span(Position(line, found.start(1)), Position(line, found.end(1)))

    @cached_property
    def _ranges(self) -> Mapping[cst.CSTNode, CodeRange]:
        return MetadataWrapper(self._module, unsafe_skip_copy=True).resolve(PositionProvider)

    @cached_property
    def _printed(self) -> list[str]:
        is_at_risk = any("\f" in line or " :" in line or "\\" in line for line in self._lines)
        return self._module.code.split("\n") if is_at_risk else self._lines


def real_position(
    at: CodePosition, printed: Sequence[str], real: Sequence[str], *, is_end: bool
) -> Position:
    """Correct a position, which libcst takes from its own printing: that drops some spaces."""
    if at.line > len(real):
        return Position(len(real), len(real[-1]))
    line = real[at.line - 1]
    if printed[at.line - 1] == line:
        return Position(at.line, at.column)
    before = len("".join(printed[at.line - 1][: at.column].split()))
    marks = [column for column, character in enumerate(line) if not character.isspace()]
    if is_end:
        return Position(at.line, marks[before - 1] + 1 if 0 < before <= len(marks) else 0)
    return Position(at.line, marks[before] if before < len(marks) else len(line))


@cache
def _child_fields(kind: type) -> tuple[str, ...]:
    names = [field.name for field in dataclasses.fields(kind)]
    return tuple(n for n in names if n not in _PUNCTUATION and not n.startswith(_LAYOUT))


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    """Like `node.children` without the layout, and many times faster."""
    found: list[cst.CSTNode] = []
    for name in _child_fields(node.__class__):
        child = getattr(node, name)
        if type(child) is tuple or type(child) is list:
            found.extend(child)
        elif child is not None and hasattr(child, "__dataclass_fields__"):
            found.append(child)
    return found


def walk(*roots: cst.CSTNode, into_functions: bool = False) -> Iterator[cst.CSTNode]:
    """Yield the nodes from the top down. A nested function is yielded, but not entered."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        yield node
        if into_functions or type(node) not in (cst.FunctionDef, cst.ClassDef):
            stack.extend(reversed(children(node)))


def statements(block: cst.BaseSuite | cst.Else | cst.Finally | cst.If | None) -> list[Statement]:
    """Return a block's statements, with `a; b` as two and an `elif` as one."""
    if block is None:
        return []
    if isinstance(block, cst.If):
        return [block]
    if isinstance(block, cst.Else | cst.Finally):
        return statements(block.body)
    found: list[Statement] = []
    for line in block.body:
        if isinstance(line, cst.SimpleStatementLine):
            found.extend(line.body)
        else:
            assert isinstance(line, cst.BaseSmallStatement | cst.BaseCompoundStatement)
            found.append(line)
    return found


def spell(node: cst.CSTNode | None) -> str:
    """Spell an expression as the index does."""
    match node:
        case cst.Name():
            return node.value
        case cst.Attribute():
            return f"{spell(node.value)}.{node.attr.value}"
        case cst.Call():
            return f"{spell(node.func)}.()"
        case cst.Subscript():
            return f"{spell(node.value)}.[]"
        case cst.Await():
            return spell(node.expression)
        case cst.NamedExpr():
            return spell(node.value)
    return "?"


def called(*roots: cst.CSTNode) -> list[str]:
    return [spell(node.func) for node in walk(*roots) if isinstance(node, cst.Call)]


def keyword(call: cst.CSTNode, name: str) -> cst.BaseExpression | None:
    arguments = call.args if isinstance(call, cst.Call) else ()
    return next((a.value for a in arguments if a.keyword and a.keyword.value == name), None)


def elements(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """Return the members of `(A, B)` or `A | B`, or the expression alone."""
    if isinstance(node, cst.Tuple | cst.List):
        return [member for element in node.elements for member in elements(element.value)]
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.BitOr):
        return elements(node.left) + elements(node.right)
    return [node]


def text_of(node: cst.CSTNode | None) -> str | None:
    """Return a string literal as it is written, with `{}` for each placeholder."""
    match node:
        case cst.SimpleString():
            return node.raw_value
        case cst.ConcatenatedString():
            return f"{text_of(node.left) or ''}{text_of(node.right) or ''}"
        case cst.FormattedString():
            parts = node.parts
            return "".join(
                p.value if isinstance(p, cst.FormattedStringText) else "{}" for p in parts
            )
    return None
