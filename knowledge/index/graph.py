"""Writing the link graph in both directions."""

import sqlite3
from collections.abc import Callable, Iterable
from itertools import chain

import msgspec
import numpy as np

from knowledge.index.draft import Draft
from knowledge.index.postings import Postings
from knowledge.index.schema import pack

_decode = msgspec.json.Decoder(list[str]).decode


def resolve(
    db: sqlite3.Connection, rows: Iterable[tuple[int, bytes]], respell: Callable[[str], str] | None = None
) -> list[tuple[int, bytes]]:
    """Turn each entity's JSON list of ids into numbers. An unknown id is tried again as `respell` has it."""
    lists = [(n, _decode(targets)) for n, targets in rows]
    wanted = set(chain.from_iterable(ids for _, ids in lists))
    numbers = _numbers(db, wanted)
    if respell:
        others = {given: respell(given) for given in wanted - numbers.keys()}
        found = _numbers(db, set(others.values()))
        numbers |= {given: found[other] for given, other in others.items() if other in found}
    return [(n, pack([numbers.get(target, 0) for target in ids])) for n, ids in lists]


def _numbers(db: sqlite3.Connection, ids: set[str]) -> dict[str, int]:
    ordered = sorted(ids)
    query = "SELECT asked.key, n FROM json_each(?) AS asked CROSS JOIN known ON known.id = asked.value"
    return {ordered[at]: n for at, n in db.execute(query, (msgspec.json.encode(ordered).decode(),))}


class GraphWriter:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._sources = Postings(draft.folder / "inlinks")

    def add(self, rows: list[tuple[int, bytes]]) -> None:
        self._draft.insert("outlink", 2, (row for row in rows if row[1]))
        targets = np.frombuffer(b"".join(blob for _, blob in rows), "<u4")
        sources = np.repeat([n for n, _ in rows], [len(blob) // 4 for _, blob in rows])
        real = (targets != 0) & (targets != sources)
        self._sources.add(targets[real], sources[real])

    def finish(self) -> None:
        self._draft.insert("inlink", 2, self._sources.rows())
