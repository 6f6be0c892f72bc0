"""Where a fix should put its import, noted while the file's whole tree is at hand."""

import ast
import sys


def import_slot(tree: ast.Module) -> tuple[int, int, int]:
    """Return the line before which `import emptyhanded` belongs, and the blank lines around it."""
    after, is_among_peers = 0, False
    for position, node in enumerate(tree.body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            name = node.names[0].name if isinstance(node, ast.Import) else node.module or ""
            if getattr(node, "level", 0) and node.col_offset == 0 and not is_among_peers:
                return node.lineno, 0, 1
            if name.partition(".")[0] not in sys.stdlib_module_names:
                sorts_later = isinstance(node, ast.ImportFrom) or name > "emptyhanded"
                if sorts_later and node.col_offset == 0 and not is_among_peers:
                    return node.lineno, 0, 0
                if sorts_later:
                    break
                is_among_peers = True
        elif position > 0 or ast.get_docstring(tree) is None:
            if after == 0:
                return min(n.lineno for n in (node, *getattr(node, "decorator_list", ()))), 0, 2
            break
        after = node.end_lineno or node.lineno
    return after + 1, int(not is_among_peers), 0
