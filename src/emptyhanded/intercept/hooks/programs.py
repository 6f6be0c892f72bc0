"""Read a command line: which program it runs, and what its exit status means."""

import os
import shlex
import signal
from pathlib import PurePath
from typing import Any

from emptyhanded.knowledge import libraries

_SEPARATORS = frozenset({"|", "||", "&&", ";"})
_BROKEN_PIPE = getattr(signal, "SIGPIPE", 13)


def name_of(command: Any) -> str:
    if isinstance(command, str | bytes):
        # In a shell's command, settings may come first, and they may be secret.
        words = [word for word in _split(os.fsdecode(command)) if "=" not in word]
    else:
        words = list(command)[:1] if isinstance(command, list | tuple) else [command]
    named = words and isinstance(words[0], str | bytes | os.PathLike)
    return PurePath(os.fsdecode(words[0])).name if named else ""


def has_failed(command: Any, status: int) -> bool:
    if status in (0, -_BROKEN_PIPE, 128 + _BROKEN_PIPE):  # The reader had seen enough.
        return False
    is_line = isinstance(command, str | bytes | os.PathLike)
    words = _last_command(os.fsdecode(command)) if is_line else list(map(os.fsdecode, command))
    return not _answers_with(words, status)


def _answers_with(words: list[str], status: int) -> bool:
    """Whether the status is the program's way to say "nothing matched", as grep's 1 is."""
    for position, word in enumerate(words):
        name = PurePath(word).name.removesuffix(".exe")
        before = words[position - 1] if position else ""
        if before in ("-c", "-lc") and " " in word:
            return _answers_with(_last_command(word), status)
        if name == "xargs" and status == 123:  # Its own status for its program's 1.
            status = 1
        if name in libraries.ANSWER_WITH_STATUS_1:
            return status == 1
        is_option = word.startswith("-") or before.startswith("-") or "=" in word
        if not (is_option or word[:1].isdigit() or name in libraries.RUN_ANOTHER_PROGRAM):
            return False
    return False


def _last_command(line: str) -> list[str]:
    """A shell reports the status of the last command in a pipeline or a list."""
    words = _split(line)
    starts = [position + 1 for position, word in enumerate(words[:-1]) if word in _SEPARATORS]
    return words[max(starts, default=0) :]


def _split(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=os.name == "posix", punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # A quotation that is never closed.
        return line.split()
