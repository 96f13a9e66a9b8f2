"""An index from entity records."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import msgspec

from knowledge.entities import EntityRecord
from knowledge.identifiers import entity_key, parse_reference, wikipedia_language
from knowledge.index.dictionary import dictionary_write, senses_gather, title_evidence
from knowledge.index.draft import STEPS, Draft, drafting
from knowledge.index.graph import GraphWriter, resolve
from knowledge.index.summary import IndexSummary
from knowledge.languages import UNKNOWN
from knowledge.names import fold
from parallink.errors import Refused
from parallink.progress import Progress, unwatched

_BATCH = 2000
_LARGEST_COUNT = 2**48
_decode = msgspec.json.Decoder(EntityRecord).decode


def index_write(
    *, name: str, records: Iterable[EntityRecord], to: Path, progress: Progress = unwatched
) -> IndexSummary:
    """Records with one id are merged. `progress` is first called when all of them have been read."""
    with drafting(to, progress) as draft:
        draft.run("""
            CREATE TABLE stage.record (id TEXT, body BLOB);
            CREATE TABLE stage.given (n INTEGER PRIMARY KEY, inlinks INT, popularity REAL, outlinks BLOB);
            CREATE TABLE stage.twin (kb TEXT, id TEXT, n INT)
        """)
        draft.insert("record", 2, (_staged(name, record) for record in records))
        _write_entities(draft, name)
        _write_graph(draft)
        senses_gather(draft)
        # Imported lists seldom have real counts, so popularity has to tell namesakes apart.
        dictionary_write(draft, fame_weight=1, until=STEPS)
        language = wikipedia_language(name) or UNKNOWN
        return draft.publish(to, name=name, language=language, redirects=0, from_dump=False)


def _staged(name: str, record: EntityRecord) -> tuple[str, bytes]:
    if not record.id.strip() or "\0" in record.id:
        raise Refused("kb-bad-record", f"{record.id!r} cannot be an entity's id. Give each entity one.")
    if record.popularity is not None and not math.isfinite(record.popularity):
        raise Refused("kb-bad-record", f"The popularity of {record.id!r} is not a finite number.")
    try:
        return entity_key(name, record.id), msgspec.json.encode(record)
    except UnicodeEncodeError:
        raise Refused("kb-bad-record", f"The record of {record.id!r} is not valid Unicode.") from None


def _merged(draft: Draft) -> Iterator[tuple[str, EntityRecord, set[str]]]:
    """Each id's key, its one record, and all the labels that it was given."""
    rows = draft.db.execute("SELECT id, body FROM record ORDER BY id, rowid")
    for key, group in groupby(rows, itemgetter(0)):
        records = (_decode(body) for _, body in group)
        first = next(records)
        labels = {first.label}
        for other in records:
            labels.add(other.label)
            _absorb(first, other)
        yield key, first, labels - {""}


def _absorb(record: EntityRecord, other: EntityRecord) -> None:
    for field in ("label", "description", "type", "inlinks", "popularity"):
        if getattr(record, field) in (None, ""):
            setattr(record, field, getattr(other, field))
    for name, count in other.names.items():
        record.names[name] = record.names.get(name, 0) + count
    record.outlinks += other.outlinks
    record.same_as = other.same_as | record.same_as


def _write_entities(draft: Draft, name: str) -> None:
    draft.phase(450)
    total = draft.value("SELECT count(*) FROM record")
    merged = enumerate(_merged(draft), 1)
    while batch := list(islice(merged, _BATCH)):
        entities, given, twins, evidence = [], [], [], []
        for n, (_, record, labels) in batch:
            same_as = msgspec.json.encode(record.same_as).decode() if record.same_as else None
            entities.append((n, record.id, record.label or None, record.description, record.type, same_as, 0))
            outlinks = msgspec.json.encode([entity_key(name, target) for target in record.outlinks])
            inlinks = None if record.inlinks is None else _bounded(record.inlinks)
            given.append((n, inlinks, record.popularity, outlinks))
            twins += [(kb, entity_key(kb, other), n) for kb, other in record.same_as.items()]
            evidence += _evidence(n, record, labels)
        draft.insert("entity", 7, entities)
        draft.insert("known", 2, ((key, n) for n, (key, _, _) in batch))
        draft.insert("given", 4, given)
        draft.insert("twin", 3, twins)
        draft.insert("evidence", 4, evidence)
        draft.advance(batch[-1][0] / total)
    draft.run("DROP TABLE record;\nINSERT OR IGNORE INTO same_as SELECT * FROM twin ORDER BY kb, id, n")


def _bounded(count: int) -> int:
    return min(max(count, 0), _LARGEST_COUNT)


def _evidence(n: int, record: EntityRecord, labels: set[str]) -> list[tuple[str, int, int, float]]:
    rows = [(fold(name), n, _bounded(count), 0.0) for name, count in record.names.items()]
    if record.id not in labels and not parse_reference(record.id):
        labels = labels | {record.id.replace("_", " ")}
    for label in labels:
        rows += title_evidence(label, n)
    return rows


def _write_graph(draft: Draft) -> None:
    draft.phase(550)
    graph = GraphWriter(draft)
    for batch in draft.batches("SELECT n, outlinks FROM given WHERE length(outlinks) > 2", _BATCH):
        graph.add(resolve(draft.db, batch))
    graph.finish()
    draft.run("""
        INSERT INTO fame
        SELECT n, 0, coalesce(inlinks, length(sources) / 4, 0),
               coalesce(popularity, inlinks, length(sources) / 4, 0)
        FROM given LEFT JOIN inlink USING (n)
    """)
