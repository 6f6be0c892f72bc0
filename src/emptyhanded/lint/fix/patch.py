"""A unified diff that `git apply` accepts. It is bytes, since the files' encodings may differ."""

import difflib
import io
import os
import re
from pathlib import PurePath


def patch(path: PurePath, before: bytes, after: bytes) -> bytes:
    name = os.fsencode(path.as_posix())
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    rows = difflib.diff_bytes(
        difflib.unified_diff, old, new, _label(b"a/" + name), _label(b"b/" + name)
    )
    unfinished = b"\n\\ No newline at end of file\n"
    return b"".join(row if row.endswith(b"\n") else row + unfinished for row in rows)


def _label(name: bytes) -> bytes:
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % found.group()[0], name)
    if escaped != name:
        return b'"%s"' % escaped
    return name + b"\t" if b" " in name else name
