"""The SQL dumps of `page_props` and `langlinks`."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from knowledge.dumps.files import LARGEST_PIECE, DumpFile, blocks, refusal, truncated
from knowledge.identifiers import WIKIDATA

DISAMBIGUATION = ""
"""Stands for a knowledge base in the fact that a page is a disambiguation page."""
COLUMNS = {
    "page_props": ("pp_page", "pp_propname", "pp_value"),
    "langlinks": ("ll_from", "ll_lang", "ll_title"),
}

_CREATE = re.compile(rb"^CREATE TABLE[^(]*\((.*?)\)[^()]*;", re.MULTILINE | re.DOTALL)
_COLUMN = re.compile(rb"(?:\A|,)\s*`(\w+)` ")
_INSERT = re.compile(rb"INSERT INTO `?\w+`?\s*(?:\([^()]*\)\s*)?VALUES\s*")
_VALUE = rb"\s*(?:_binary )?('(?:[^'\\]++|\\.|'')*+'|[^,'()]++)"
_ESCAPE = re.compile(rb"\\(.)|'(')", re.DOTALL)
_ESCAPED = {b"0": b"\0", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"Z": b"\x1a"}
_Q_ID = re.compile(r"[Qq][1-9][0-9]*")

Fact = tuple[int, str, str]
"""A page's id, a knowledge base, and the page's identifier there."""


class Statements(NamedTuple):
    """Whole lines of a file, and how much of the file has been read."""

    path: Path
    table: str
    columns: list[str]
    sql: bytes
    position: int


def statements(file: DumpFile) -> Iterator[Statements]:
    table = file.table or ""
    create = _CREATE.search(file.head)
    columns = [name.decode() for name in _COLUMN.findall(create[1])] if create else []
    if not set(COLUMNS[table]) <= set(columns):
        raise refusal(file.path, f"no CREATE TABLE statement has the columns {', '.join(COLUMNS[table])}.")
    rest, last, position = b"", b"", 0
    for block, position in blocks(file.path):
        sql, _, rest = (rest + block).rpartition(b"\n")
        if len(rest) > LARGEST_PIECE:
            raise refusal(file.path, "a statement does not end.")
        last = sql.rstrip().rpartition(b"\n")[2] or last
        yield Statements(file.path, table, columns, sql, position)
    last = rest.strip() or last
    if not (last.endswith(b";") or last.startswith(b"--")):
        raise truncated(file.path)
    yield Statements(file.path, table, columns, rest, position)


@cache
def _row_pattern(columns: int) -> re.Pattern[bytes]:
    """A row, or else in one more group whatever stands in its place."""
    return re.compile(rb"\(" + b",".join([_VALUE] * columns) + rb"\)\s*(?:[,;]\s*|\Z)|(.+)", re.DOTALL)


def _rows(part: Statements) -> Iterator[tuple[bytes, ...]]:
    # Newer dumps have a row a line, and older ones a statement a line. Values hold no raw line break.
    for line in part.sql.split(b"\n"):
        insert = _INSERT.match(line)
        if insert or line.startswith(b"("):
            rows = _row_pattern(len(part.columns)).findall(line, insert.end() if insert else 0)
            if rows and rows[-1][-1]:
                raise refusal(part.path, f"the SQL is malformed at {rows[-1][-1][:40]!r}.")
            yield from rows


def _text(value: bytes) -> str:
    if value.startswith(b"'"):
        value = value[1:-1]
        if b"\\" in value or b"'" in value:
            value = _ESCAPE.sub(lambda match: match[2] or _ESCAPED.get(match[1], match[1]), value)
    return value.decode(errors="replace")


def read_facts(part: Statements) -> list[Fact]:
    page_at, name_at, value_at = map(part.columns.index, COLUMNS[part.table])
    facts = []
    for row in _rows(part):
        page = row[page_at].strip(b"' ")
        if not page.isdigit() or len(page) > 18:
            raise refusal(part.path, f"the SQL is malformed: {page[:40]!r} is no page id.")
        if part.table == "langlinks":
            title = _text(row[value_at]).replace("_", " ").strip()
            # A link to a section is to a part of another entity's page.
            if title and "\ufffd" not in title and "#" not in title:
                facts.append((int(page), _text(row[name_at]).replace("-", "_") + "wiki", title))
        elif row[name_at] == b"'disambiguation'":
            facts.append((int(page), DISAMBIGUATION, ""))
        elif row[name_at] == b"'wikibase_item'" and _Q_ID.fullmatch(item := _text(row[value_at])):
            facts.append((int(page), WIKIDATA, item.upper()))
    return facts
