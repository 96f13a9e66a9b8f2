"""Reads lists of entities: JSONL, CSV and TSV, SKOS and RDFS, and Wikidata JSON."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from knowledge.entities import EntityRecord
from knowledge.identifiers import entity_key
from knowledge.lists import json_lines, rdf, table
from knowledge.lists.files import ListFile
from parallink.errors import Refused
from parallink.progress import Progress

MAX_IDENTIFIER = 2_000
READERS: dict[str, Callable[[ListFile], Iterator[EntityRecord]]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_lines.read),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), table.read),
    **dict.fromkeys(rdf.FORMATS, rdf.read),
}


def records_read(
    paths: Sequence[Path], *, kb: str, language: str | None, progress: Progress
) -> Iterator[EntityRecord]:
    """Raises at the first bad row, with its file, line and cause."""
    total, done, count = sum(path.stat().st_size for path in paths), 0, 0
    for path in paths:
        with ListFile(path, kb, language) as file:
            if file.suffix not in READERS:
                raise file.refusal(
                    f"The format is not recognised. The name should end in {', '.join(READERS)}."
                )
            for record in READERS[file.suffix](file):
                if not record.id.strip() or len(record.id) > MAX_IDENTIFIER or not record.id.isprintable():
                    raise file.refusal("The id is empty, too long, or holds a control character.")
                record.id = entity_key(kb, record.id)
                record.outlinks = [entity_key(kb, target) for target in record.outlinks]
                record.same_as = {name: entity_key(name, link) for name, link in record.same_as.items()}
                yield record
                if (count := count + 1) % 500 == 0:
                    progress(done + file.position, total)
        done += path.stat().st_size
    if not count:
        raise Refused("invalid", "There are no entities in these files.")
