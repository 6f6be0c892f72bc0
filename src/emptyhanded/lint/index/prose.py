"""The screen's reading of a tool's result: is it plain text, which EH201 has no quarrel with?"""

import ast

from emptyhanded.lint.index.aftermath import solid_at
from emptyhanded.lint.index.blanks import Blanks, template
from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.index.references import called_name
from emptyhanded.lint.words import spells_empty

_TEXT_METHODS = ("strip", "rstrip", "lstrip", "lower", "upper", "format")


def returns_prose(nodes: Nodes, blanks: Blanks) -> bool:
    """True only where no result can be a collection, or one written out as text."""
    handled = {
        node for each in nodes[ast.ExceptHandler] for node in nodes.within(each.body, ast.Return)
    }
    pending = [node.value for node in nodes[ast.Return] if node not in handled]
    seen: set[str] = set()
    for node in pending:
        match node:
            case ast.Constant() | ast.JoinedStr() if not spells_empty(template(node)):
                pass
            case ast.Name(id=name) if not name.isupper():
                pending += () if name in seen else blanks.assigned.get(name, ())
                seen.add(name)
            case ast.IfExp():
                pending += node.body, node.orelse
            case ast.BinOp(left=part) | ast.Await(value=part):
                pending.append(part)
            case ast.Call(func=ast.Attribute(value=owner)) if called_name(node) in _TEXT_METHODS:
                pending.append(owner)
            case ast.Call(args=[parts]) if called_name(node) == "join":
                if blanks.may_be_empty(parts, solid_at(node.lineno, node.lineno, nodes, blanks)):
                    return False
            case ast.Call() if blanks.is_opaque(node):
                pass
            case _:
                return False
    return True
