"""`documents.csv`: a table beside the texts that gives domains and metadata by `id`."""

import csv
import io
from collections.abc import Sequence
from pathlib import PurePosixPath

from corpora.formats.base import Found, Reading
from corpora.formats.sources import Source

_FIELDS = {"domain": "domain", "source": "source", "licence": "licence", "license": "licence"}
_HEADER_WITHIN = 20


class Descriptions:
    def __init__(self, sources: Sequence[Source], reading: Reading) -> None:
        self.reading = reading
        self.sources = [source for source in sources if source.path.name.lower() == "documents.csv"]
        self.rows: dict[tuple[PurePosixPath, str], dict[str, str]] = {}
        self.used: set[tuple[PurePosixPath, str]] = set()
        for source in self.sources:
            try:
                if (content := reading.text(source)) is not None:
                    self._load(source, content)
            except csv.Error as error:
                reading.problem(source, None, f"This table cannot be read: {error}.")

    def _load(self, source: Source, content: str) -> None:
        for separator in ",;\t|":
            rows = csv.reader(io.StringIO(content, newline=""), delimiter=separator, skipinitialspace=True)
            for _, cells in zip(range(_HEADER_WITHIN), rows, strict=False):
                header = [cell.strip() for cell in cells]
                if "id" in map(str.lower, header):
                    for cells in rows:
                        self._add(source, rows.line_num, header, [cell.strip() for cell in cells])
                    return
        self.reading.problem(source, 1, "The table has no header with a column named id.")

    def _add(self, source: Source, line: int, header: list[str], cells: list[str]) -> None:
        if not any(cells) or cells == header:
            return
        row = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
        key = row.pop(next(name for name in header if name.lower() == "id"), "").removesuffix(".txt")
        if not key:
            self.reading.problem(source, line, "The row has no id.")
        elif any(cells[len(header) :]):
            self.reading.problem(
                source, line, "The row has more cells than the header. Put values in quotes."
            )
        elif self.rows.setdefault((source.path.parent, key), row) != row:
            self.reading.problem(source, line, f"The id {key!r} is given twice, with different values.")

    def apply(self, found: Found) -> None:
        """The nearest table in or above the text's folder describes it. The text's own file wins."""
        if not self.rows:
            return
        document = found.document
        keys = [(folder, document.id) for folder in found.source.path.parents]
        keys += [(source.path.parent, document.id) for source in self.sources[:1] if len(self.sources) == 1]
        key = next((key for key in keys if key in self.rows), None)
        if key is None:
            return
        self.used.add(key)
        for name, value in self.rows[key].items():
            if field := _FIELDS.get(name.lower()):
                setattr(document, field, getattr(document, field) or value)
            elif name.lower() == "language":
                for text in document.texts:
                    text.language = text.language or found.source.language or value
            else:
                document.metadata.setdefault(name, value)

    def report_unused(self) -> None:
        if unused := [key for key in self.rows if key not in self.used]:
            self.reading.note(
                f"{len(unused):,} rows of documents.csv match no text, such as {unused[0][1]!r}."
            )
