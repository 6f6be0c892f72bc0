"""What every command needs in order to print safely."""

import os
import re
from typing import TextIO

# C0 and C1 controls but tab, line separators, bidirectional overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Make one line of users' text unable to move the cursor or start another line."""
    return _UNSAFE.sub("\ufffd", text)


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    return stream.isatty() and os.environ.get("TERM") != "dumb"
