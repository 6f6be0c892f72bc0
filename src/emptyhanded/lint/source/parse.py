"""From text to the standard library's syntax tree."""

import ast
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from emptyhanded.lint.source.nesting import refuse_deep
from emptyhanded.lint.source.text import Source, UncheckedError

_SAFE_DEPTH_ON_3_10 = 10_000  # That Python's parser crashes where later ones raise.


@contextmanager
def without_warnings() -> Iterator[None]:
    """For parsing users' code: its invalid escapes are another linter's business."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def parse(source: Source) -> ast.Module:
    """Parse for the index. Syntax newer than this Python is accepted too."""
    text = "\n".join(source.lines) if "\r" in source.text else source.text
    try:
        return _parse(text)
    except SyntaxError as error:
        from emptyhanded.lint.source.newer_syntax import downlevel

        older = downlevel(text)
        try:
            if older is not None:
                return _parse(older)
        except SyntaxError as remaining:
            raise _syntax_error(remaining, source) from remaining
        raise _syntax_error(error, source) from error


def _parse(text: str) -> ast.Module:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UncheckedError("it holds a null byte; save it as UTF-8 text", line)
    if sys.version_info < (3, 11) and len(text) > _SAFE_DEPTH_ON_3_10:
        refuse_deep(text, _SAFE_DEPTH_ON_3_10)
    try:
        with without_warnings():
            return ast.parse(text)
    except UnicodeEncodeError as error:
        raise UncheckedError("it holds half of a surrogate pair") from error
    except (RecursionError, MemoryError) as error:
        reason = "it is nested too deeply for Python's parser, or memory ran out"
        raise UncheckedError(reason, is_transient=True) from error


def _syntax_error(error: SyntaxError, source: Source) -> UncheckedError:
    line = min(error.lineno or 1, len(source.lines))
    column = min(max((error.offset or 1) - 1, 0), len(source.lines[line - 1]))
    return UncheckedError(f"of a syntax error: {error.msg}", line, column)
