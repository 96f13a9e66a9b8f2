"""Structs that services share with the API. They are apart from it so that commands need not load DRF."""

from typing import TypeVar

import msgspec

T = TypeVar("T")


class Body(msgspec.Struct, forbid_unknown_fields=True):
    """A request body. A misspelt field is refused, not ignored."""


def present(kind: type[T], row: object) -> T:
    """Fill a struct from the attributes of the same names."""
    return msgspec.convert(row, kind, from_attributes=True)
