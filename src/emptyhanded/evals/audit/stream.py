"""Read JSON records one at a time, from a file of any size, and go on past a damaged one."""

import contextlib
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from emptyhanded._usage import UsageError

MAX_RECORD = 64 * 2**20  # Characters
_CHUNK = 2**18

_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")  # Files joined by `cat` keep their byte-order marks.
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class Unreadable:
    """Stands for a record that could not be read."""

    reason: str


def read_stream(name: str, is_part: Callable[[Any], bool]) -> Iterator[tuple[str, Any]]:
    """Yield "file:line" and the record there, or an `Unreadable`. "-" is standard input.

    A list at the top holds records, unless `is_part` says that its first item is only part of one.
    Records that share a line are told apart as "file:line#2".
    """
    try:
        with _opened(name) as file:
            previous, position = 0, 0
            for line, record in _Reader(file).records(is_part):
                previous, position = line, position + 1 if line == previous else 1
                yield f"{name}:{line}" + (f"#{position}" if position > 1 else ""), record
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"cannot read {name}: {reason}.") from None


@contextlib.contextmanager
def _opened(name: str) -> Iterator[IO[str]]:
    source = sys.stdin.fileno() if name == "-" else name
    with open(source, "rb", closefd=name != "-") as file:
        binary: Any = gzip.GzipFile(fileobj=file) if name.endswith(".gz") else file
        encoding = json.detect_encoding(binary.peek(4)[:4])
        yield io.TextIOWrapper(binary, encoding, errors="surrogateescape")


class _Reader:
    """A window on the file that always holds the record being read."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._text = ""
        self._at = 0
        self._line = 1
        self._column = 0

    def records(self, is_part: Callable[[Any], bool]) -> Iterator[tuple[int, Any]]:
        in_list = False
        while first := self._skip_gap():
            if in_list and first == "]":
                self._advance(self._at + 1)
                in_list = False
            elif not in_list and first == "[" and self._opens_records(is_part):
                self._advance(self._at + 1)
                in_list = True
            else:
                yield self._line, self._take()
        if in_list:
            yield self._line, Unreadable("the file ends before its list does")

    def _opens_records(self, is_part: Callable[[Any], bool]) -> bool:
        item, _ = self._decode(1)
        if isinstance(item, Unreadable):
            # A damaged line of JSONL, or a list laid out over lines whose first item is damaged.
            return self._text.startswith("[\n", self._at)
        return isinstance(item, dict | list) and not is_part(item)

    def _take(self) -> Any:
        record, end = self._decode(0)
        if isinstance(record, Unreadable):
            self._skip_to_next_record()
            return record
        if not self._text.isascii() and _UNDECODED.search(self._text, self._at, end):
            record = Unreadable("it is not UTF-8")
        self._advance(end)
        return record

    def _decode(self, offset: int) -> tuple[Any, int]:
        """The value `offset` characters on, and where it ends. Nothing is consumed."""
        while True:
            try:
                return _DECODER.raw_decode(self._text, self._end_of(_BETWEEN, self._at + offset))
            except json.JSONDecodeError as error:
                # No token spans lines, so only an error on the window's last line can be its doing.
                if self._text.find("\n", error.pos) < 0:
                    if len(self._text) - self._at > MAX_RECORD:
                        return Unreadable(f"it is damaged, or over {MAX_RECORD >> 20} MiB"), 0
                    if self._read_more():
                        continue
                problem = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                return Unreadable(f"it is not valid JSON ({problem})"), 0
            except RecursionError:
                return Unreadable("it is nested too deeply"), 0
            except ValueError:
                return Unreadable("it holds a number that is too long"), 0

    def _skip_to_next_record(self) -> None:
        """Go to the next line that is indented no further than the damaged record was."""
        column = self._column
        while self._skip_line():
            first = self._skip_gap()
            closes = first == "}" or (first == "]" and self._column == column)
            if self._column <= column and not closes:
                return

    def _skip_line(self) -> bool:
        while (end := self._text.find("\n", self._at)) < 0:
            self._advance(len(self._text))
            if not self._read_more():
                return False
        self._advance(end + 1)
        return True

    def _skip_gap(self) -> str:
        """Return the next character that is not between records, or "" at the end."""
        while True:
            self._advance(self._end_of(_BETWEEN, self._at))
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _end_of(self, pattern: re.Pattern[str], start: int) -> int:
        match = pattern.match(self._text, start)
        return match.end() if match else start

    def _advance(self, end: int) -> None:
        if lines := self._text.count("\n", self._at, end):
            self._line += lines
            self._column = end - self._text.rfind("\n", self._at, end) - 1
        else:
            self._column += end - self._at
        self._at = end

    def _read_more(self) -> bool:
        # Doubling the window keeps the retries on one large record linear in its size.
        more = self._file.read(max(_CHUNK, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
