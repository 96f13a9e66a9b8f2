"""Recognising dump files by their content, and reading them in blocks."""

import bz2
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from parallink.errors import Refused

BLOCK = 1 << 19
LARGEST_PIECE = 64 << 20
"""No revision or SQL statement comes near this, so a file that does is not read into memory."""

_XML_ROOT = re.compile(rb"\A(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->)*+<mediawiki[\s>]", re.DOTALL)
_SQL_TABLE = re.compile(rb"^(?:CREATE TABLE(?: IF NOT EXISTS)?|INSERT INTO) `?(\w+)", re.MULTILINE)


class DumpFile(NamedTuple):
    """`table` is None for XML. `head` is the first block, decompressed."""

    path: Path
    size: int
    table: str | None
    head: bytes


def refusal(path: Path, cause: str, code: str = "dump-malformed") -> Refused:
    return Refused(code, f"{path.name}: {cause}")


def truncated(path: Path) -> Refused:
    return refusal(path, "the file ends too early. Download it again.", "dump-truncated")


def blocks(path: Path, size: int = BLOCK) -> Iterator[tuple[bytes, int]]:
    """Decompressed blocks, each with the number of the file's own bytes read so far."""
    try:
        with path.open("rb") as raw:
            magic = raw.peek(3)[:3]
            opener = bz2.open if magic == b"BZh" else gzip.open if magic[:2] == b"\x1f\x8b" else None
            stream = opener(raw) if opener else raw
            while block := stream.read(size):
                yield block, raw.tell()
    except EOFError:
        raise truncated(path) from None
    except (OSError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise refusal(path, f"the file cannot be read ({cause}).", "dump-unreadable") from None


def recognise(path: Path) -> DumpFile:
    with closing(blocks(path, 1 << 15)) as stream:  # type: ignore[type-var]
        head, _ = next(stream, (b"", 0))
    if _XML_ROOT.match(head):
        return DumpFile(path, path.stat().st_size, None, head)
    if re.search(rb"<!DOCTYPE\s+mediawiki|<!ENTITY", head):
        raise refusal(path, "the XML has a DTD, which no Wikipedia dump has.", "dump-dtd")
    if table := _SQL_TABLE.search(head):
        return DumpFile(path, path.stat().st_size, table[1].decode(), head)
    raise refusal(path, "this is neither a MediaWiki XML dump nor an SQL dump.", "dump-unknown")
