"""Reading users' text files and tables."""

import csv
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

import chardet

HEADER_WITHIN = 20


def encoding_of(data: bytes) -> str | None:
    """The data's encoding, or None if it is not text."""
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        data, max_bytes=len(data) + 1, encoding_era=era, prefer_superset=True, no_match_encoding=None
    )
    return found["encoding"]


class BadTable(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line, self.cause = line, cause


def table_rows(lines: Iterable[str], key_columns: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and filled cells. The header is the first row that names one of the key columns."""
    lines = iter(lines)
    head = list(islice(lines, HEADER_WITHIN))
    for skipped, line in enumerate(head):  # noqa: B007
        header, separator = max(((_cells(line, sign), sign) for sign in ",;\t|"), key=lambda way: len(way[0]))
        if any(cell.lower() in key_columns for cell in header):
            break
    else:
        raise BadTable(
            1, f"The table has no header with a column named {' or '.join(list(key_columns)[:2])}."
        )
    # Strict, or a stray quotation mark would swallow the rows after it.
    rows = csv.reader(
        chain(head[skipped + 1 :], lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        for row in rows:
            cells, number = [cell.strip() for cell in row], skipped + 1 + rows.line_num
            if any(cells[len(header) :]):
                raise BadTable(number, "The row has more cells than the header. Put values in quotes.")
            if any(cells) and cells != header:
                yield number, {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
    except csv.Error as error:
        raise BadTable(
            skipped + 1 + rows.line_num, f"The row's quotes or length are wrong: {error}."
        ) from None


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line.lstrip("\ufeff")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in row]
