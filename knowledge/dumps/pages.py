"""XML dumps. The reader only cuts them between pages, so that workers can share the parsing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from knowledge.dumps.files import LARGEST_PIECE, DumpFile, blocks, refusal, truncated

_BODY = re.compile(rb"<page[\s>]|</mediawiki>")
_PAGE_END = b"</page>"
_DUMP_END = b"</mediawiki>"


class SiteInfo(NamedTuple):
    language: str
    database: str
    namespaces: dict[str, int]


class Piece(NamedTuple):
    """Whole pages, the line of the file on which they begin, and how much of the file has been read."""

    path: Path
    line: int
    xml: bytes
    position: int


class Page(NamedTuple):
    """Old dumps give no `namespace`, and no target in `redirect`, which is then empty."""

    id: int
    title: str
    namespace: int | None
    redirect: str | None
    text: str


def _parse(path: Path, xml: bytes, line: int) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        cause = f"{expat.ErrorString(error.code)} at line {line + error.position[0] - 1}"
        raise refusal(path, f"the XML is malformed ({cause}).") from None
    except (LookupError, ValueError) as error:
        raise refusal(path, f"the XML is malformed ({error}).") from None


def _header(file: DumpFile) -> bytes:
    if body := _BODY.search(file.head):
        return file.head[: body.start()]
    if b"</siteinfo>" in file.head:
        return b"".join(file.head.partition(b"</siteinfo>")[:2])
    raise truncated(file.path)


def site_info(file: DumpFile) -> SiteInfo:
    root = _parse(file.path, _header(file) + _DUMP_END, 1)
    namespaces = {
        element.text: int(key)
        for element in root.iterfind(".//{*}namespace")
        if element.text and re.fullmatch(r"-?[0-9]{1,9}", key := element.get("key", ""))
    }
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "")
    return SiteInfo(language, root.findtext(".//{*}dbname", ""), namespaces)


def pieces(file: DumpFile) -> Iterator[Piece]:
    header = _header(file)
    skip, line, rest, dropped = len(header), header.count(b"\n") + 1, b"", 0
    for block, position in blocks(file.path):
        rest += block[skip:]
        skip = max(0, skip - len(block))
        xml, end, after = rest.rpartition(_PAGE_END)
        if end:
            yield Piece(file.path, line + dropped, xml + end, position)
            line, rest, dropped = line + dropped + xml.count(b"\n"), after, 0
            continue
        # A page's history can be larger than memory, and only its last revision is wanted.
        first, last = rest.find(b"<revision>"), rest.rfind(b"<revision>")
        if first < last:
            dropped += rest.count(b"\n", first, last)
            rest = rest[:first] + rest[last:]
        if len(rest) > LARGEST_PIECE:
            raise refusal(file.path, f"the page at line {line} does not end.")
        yield Piece(file.path, line, b"", position)
    if _DUMP_END not in rest:
        raise truncated(file.path)
    _parse(file.path, b"<mediawiki>" + rest, line)


def read_pages(piece: Piece) -> Iterator[Page]:
    # The pages are parsed without the file's prolog, so no entity can have been declared.
    for element in _parse(piece.path, b"<pages>%b</pages>" % piece.xml, piece.line).iterfind("page"):
        title = element.findtext("title", "").strip()
        namespace, redirect = element.findtext("ns"), element.find("redirect")
        revisions = element.findall("revision")
        try:
            page_id, number = int(element.findtext("id") or 0), int(namespace) if namespace else None
        except ValueError:
            page_id, number = -1, None
        if not title or not 0 <= page_id < 2**63:
            raise refusal(piece.path, f"a page after line {piece.line} has a bad title, id or namespace.")
        text = revisions[-1].findtext("text", "") if revisions else ""
        yield Page(page_id, title, number, None if redirect is None else redirect.get("title", ""), text)
