"""The version of the stored formats, and their (de)serialisers."""

import functools
from typing import Any

from pydantic import TypeAdapter

SCHEMA_VERSION = 1


@functools.cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
