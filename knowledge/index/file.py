"""Opening an index, and turning its rows into entities."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from knowledge.entities import Entity
from knowledge.index import schema
from knowledge.index.summary import IndexSummary
from parallink.errors import Refused

_CACHE_KB = 8000


class IndexFile:
    """One connection for all threads, so that they keep seeing one version when the file is replaced."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        try:
            address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
            self._db = sqlite3.connect(address, uri=True, check_same_thread=False)
            self.close = weakref.finalize(self, self._db.close)
            self._check(path)
            self.rows(f"PRAGMA cache_size=-{_CACHE_KB}")
            summary, self.from_dump, self.typo_buckets = self.rows("SELECT * FROM about")[0]
        except sqlite3.DatabaseError as error:
            raise Refused("kb-unreadable", f"{path.name} cannot be read ({error}). Build it again.") from None
        self.summary = msgspec.json.decode(summary, type=IndexSummary)

    def _check(self, path: Path) -> None:
        if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise Refused("kb-unreadable", f"{path.name} is not a knowledge-base index.")
        if (found := self.value("PRAGMA user_version")) != schema.FORMAT:
            raise Refused(
                "kb-format",
                f"{path.name} has format {found}, and this version reads {schema.FORMAT}. Build it again.",
            )

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(query, values).fetchall()
            except UnicodeEncodeError:
                # Nothing stored holds a lone surrogate.
                return []

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query: str, *values: object) -> Any:
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def entities(self, numbers: Iterable[int]) -> list[Entity]:
        """In the order given."""
        rows = self.rows(
            "SELECT entity.id, label, description, entity.type, same_as, kind "
            "FROM json_each(?) CROSS JOIN entity ON n = value",
            as_json(numbers),
        )
        return [
            Entity(
                self.summary.name,
                identifier,
                label or identifier,
                description,
                entity_type,
                msgspec.json.decode(same_as) if same_as else {},
                kind == schema.Kind.DISAMBIGUATION,
            )
            for identifier, label, description, entity_type, same_as, kind in rows
        ]


def as_json(values: Iterable[object]) -> str:
    """A list as one parameter, for `json_each`."""
    return msgspec.json.encode(list(values)).decode()
