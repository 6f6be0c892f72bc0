"""Recognise other packages' classes without importing them."""

from collections.abc import Iterator

from emptyhanded.knowledge.frameworks import ENVELOPE_PACKAGES


def lineage(value: object) -> Iterator[str]:
    """Yield "package.Class" for the value's class and each of its bases, nearest first."""
    return class_lineage(type(value))


def class_lineage(kind: type) -> Iterator[str]:
    for base in kind.__mro__:
        yield f"{_package(base)}.{base.__name__}"


def is_from_framework(value: object) -> bool:
    """Whether the value is one of an agent framework's own objects, such as a `Command`."""
    return _package(type(value)) in ENVELOPE_PACKAGES


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
