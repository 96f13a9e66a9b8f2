"""Makes documents of rows that translate each other: lines of files, rows of a table, units of a TMX."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from statistics import median_low
from typing import NamedTuple

from corpora.formats.base import Found, Reading
from corpora.formats.sources import Source
from corpora.records import Document, Group, Text
from knowledge.text import Span, split_sentences, trim

# Both count rows, not characters, so that a language added later is cut at the same places.
WHOLE_ROWS = 200
PART_ROWS = 50
# A row of more sentences says too little about which translates which, and is left to the aligner.
MAX_GROUP = 8
MAX_ONLY_GROUP = 4


class Row(NamedTuple):
    """A text per language. An empty one is an omission."""

    line: int
    cells: dict[str, str]
    key: str = ""
    domain: str = ""


def part_id(name: str, number: int) -> str:
    return f"{name}-{number}"


@dataclass
class Rows:
    """How one file's rows are read. `name` names the documents of rows that have no id."""

    source: Source
    name: str
    reading: Reading
    is_sentence: bool = False
    keeps_empty_lines: bool = False

    def documents(self, rows: Sequence[Row]) -> Iterator[Found]:
        if not rows:
            self.reading.problem(self.source, None, "The file has no text.")
        has_ids = all(row.key for row in rows)
        for key, part in self._by_id(rows) if has_ids else self._without_ids(rows):
            if len(domains := {row.domain: row.line for row in part if row.domain}) > 1:
                cause = f"Document {key!r} has more than one domain: {', '.join(list(domains)[:5])}."
                self.reading.problem(self.source, max(domains.values()), cause)
            elif (document := self._document(key, part)).texts:
                document.domain = next(iter(domains), "")
                yield Found(document, self.source, part[0].line, id_is_made_up=not has_ids)

    def _by_id(self, rows: Sequence[Row]) -> Iterator[tuple[str, Sequence[Row]]]:
        parts = defaultdict(list)
        for row in rows:
            parts[row.key].append(row)
        if len(parts) == len(rows) > WHOLE_ROWS and not self._are_documents(rows):
            self.reading.note(
                f"{self.source.name}: Every row has its own id, so each is a document. "
                "If the ids only number sentences, rename or remove that column."
            )
        yield from parts.items()

    def _without_ids(self, rows: Sequence[Row]) -> Iterator[tuple[str, Sequence[Row]]]:
        domains = defaultdict(list)
        for row in rows:
            domains[row.domain].append(row)
        size = 1 if len(rows) > 1 and self._are_documents(rows) else PART_ROWS
        fits = size > 1 and len(domains) == 1 and len(rows) <= WHOLE_ROWS
        if fits or self.reading.held.texts(self.name):
            yield self.name, rows
            return
        parts = [own[start : start + size] for own in domains.values() for start in range(0, len(own), size)]
        each = f"up to {size} rows" if size > 1 else "one row"
        self.reading.note(
            f"{self.source.name} names no documents, so its {len(rows):,} rows became {len(parts):,} "
            f"documents of {each}, from {part_id(self.name, 1)!r} on."
        )
        yield from zip((part_id(self.name, number) for number in count(1)), parts, strict=False)

    def _are_documents(self, rows: Sequence[Row]) -> bool:
        sizes = (
            max((len(self._sentences(cell, language)) for language, cell in row.cells.items()), default=0)
            for row in rows[:WHOLE_ROWS]
        )
        return median_low(sizes) > MAX_GROUP

    def _sentences(self, cell: str, language: str) -> list[Span]:
        if not cell.strip():
            return []
        return [trim(cell, 0, len(cell))] if self.is_sentence else split_sentences(cell, language)

    def _document(self, key: str, rows: Sequence[Row]) -> Document:
        groups: list[Group] = [{} for _ in rows]
        languages = dict.fromkeys(language for row in rows for language in row.cells)
        texts = [
            self._text(language, rows, groups)
            for language in languages
            if any(row.cells.get(language, "").strip() for row in rows)
        ]
        limit = MAX_GROUP if len(rows) > 1 else MAX_ONLY_GROUP
        sizes = [max(map(len, group.values()), default=0) for group in groups]
        if len(texts) > 1 and max(sizes) > limit:
            self.reading.note("Rows of many sentences are aligned automatically, sentence by sentence.")
        alignment = [group for group, size in zip(groups, sizes, strict=True) if 0 < size <= limit]
        return Document(id=key, texts=texts, alignment=alignment if alignment and len(texts) > 1 else None)

    def _text(self, language: str, rows: Sequence[Row], groups: list[Group]) -> Text:
        """A language's cells, one a line. Each row's sentence numbers are entered in its group."""
        lines: list[str] = []
        sentences: list[Span] = []
        offset = 0
        for row, group in zip(rows, groups, strict=True):
            cell = row.cells.get(language, "")
            spans = self._sentences(cell, language)
            group[language] = list(range(len(sentences), len(sentences) + len(spans)))
            sentences += [(offset + start, offset + end) for start, end in spans]
            if spans or self.keeps_empty_lines:
                lines.append(cell)
                offset += len(cell) + 1
        return Text(language, "\n".join(lines), sentences)
