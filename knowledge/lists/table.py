"""A list as CSV or TSV, with a header. Rows with the same id add to one entity."""

import re
from collections.abc import Iterator

import msgspec

from knowledge.entities import EntityRecord
from knowledge.identifiers import is_wikimedia, parse_link
from knowledge.lists.files import ListFile
from parallink.decoding import BadTable, table_rows

_COLUMNS = {
    **dict.fromkeys(("id", "identifier", "uri", "iri", "entity"), "id"),
    **dict.fromkeys(("label", "name", "title"), "label"),
    **dict.fromkeys(("names", "aliases", "alias", "mention"), "names"),
    **{name: name for name in ("description", "type", "count", "popularity", "inlinks", "outlinks")},
}


def read(file: ListFile) -> Iterator[EntityRecord]:
    keys = dict.fromkeys(["id", "label", *(name for name in _COLUMNS if _COLUMNS[name] in ("id", "label"))])
    try:
        for line, row in table_rows(file.lines(), keys):
            read_to, file.line = file.line, line
            yield _record({name.lower(): cell for name, cell in row.items()}, file)
            file.line = read_to
    except BadTable as error:
        file.line = error.line
        raise file.refusal(error.cause) from None


def _record(row: dict[str, str], file: ListFile) -> EntityRecord:
    cells = {_COLUMNS[name]: cell for name, cell in reversed(row.items()) if name in _COLUMNS}
    same_as = {}
    for kb in filter(is_wikimedia, row):
        link = parse_link(row[kb], kb)
        if link is None:
            raise file.refusal(f"{row[kb][:80]!r} cannot be an identifier in {kb}.")
        same_as[link.kb] = link.id
    names = _parts(cells.get("names", "")) or (
        [cells.get("label") or cells.get("id", "")] if "count" in cells else []
    )
    fields = {
        **cells,
        "id": cells.get("id") or cells.get("label", ""),
        "names": dict.fromkeys(names, cells.get("count", 1)),
        "outlinks": _parts(cells.get("outlinks", "")),
        "same_as": same_as,
    }
    try:
        return msgspec.convert(fields, EntityRecord, strict=False)
    except msgspec.ValidationError:
        raise file.refusal(
            "Write count, inlinks and popularity as plain numbers, such as 1200 or 0.5."
        ) from None


def _parts(cell: str) -> list[str]:
    return [part.strip() for part in re.split(r"[|;\n]", cell) if part.strip()]
