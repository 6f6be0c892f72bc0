"""A check of nesting on text alone, for code that must not reach libcst's parser unmeasured."""

import re

from emptyhanded.lint.source.text import MAX_DEPTH, TOO_DEEP, UncheckedError

_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\n]* | \\\n )
    | (?P<prefix> [a-zA-Z]{0,2} )
      (?P<string> \"\"\"(?:\\.|[^\\])*?\"\"\" | '''(?:\\.|[^\\])*?'''
                | "(?:\\.|[^\\"\n])*" | '(?:\\.|[^\\'\n])*' )
    | (?P<branch> ^[ \t]*(?:el)?if\b )
    | (?P<link> \b(?:and|or|not|if|for|lambda|await)\b | [-+*/%@&|^~.<>]+ )
    | \w+
    | (?P<mark> [][(){},;\n] )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|\{{3,}")


def refuse_deep(text: str, limit: int = MAX_DEPTH) -> None:
    """Raise if brackets, operators, adjacent strings or `elif`s chain past the limit."""
    chains = [0]  # For each open bracket, the links since its last comma.
    branches: dict[int, int] = {}  # For each indentation, the length of the current `elif` chain.
    depth = 0
    for token in _TOKEN.finditer(text):
        kind, spelling = token.lastgroup, token.group()
        extra = 0
        if kind == "branch" and len(chains) == 1:
            indent = len(spelling) - len(spelling.lstrip())
            extra = branches.get(indent, 0) + 1 if spelling.endswith("elif") else 0
            branches[indent] = extra
        elif kind in ("string", "link", "branch") or spelling in ("(", "[", "{"):
            links = len(spelling) if spelling[0] in "+-~" else 1
            chains[-1] += links
            depth += links
            if kind == "mark":
                chains.append(0)
            elif kind == "string" and set(token["prefix"].lower()) & {"f", "t"}:
                extra = max(map(_links, _PLACEHOLDER.findall(spelling)), default=0)
        elif spelling in (")", "]", "}") and len(chains) > 1:
            depth -= chains.pop()
        elif spelling in (",", ";") or (spelling == "\n" and len(chains) == 1):
            depth -= chains[-1]
            chains[-1] = 0
        if depth + extra > limit:
            raise UncheckedError(TOO_DEEP, text.count("\n", 0, token.start()) + 1)


def _links(placeholder: str) -> int:
    return len(re.findall(r"[^\w,]", placeholder))
