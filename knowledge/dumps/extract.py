"""A worker's share of the two passes: first over the XML, then over the prose that was taken from it."""

import sqlite3
import zlib
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec

from knowledge.dumps import subjects, wikitext
from knowledge.dumps.occurrences import NameTable, Tally
from knowledge.dumps.pages import Page, Piece, read_pages
from knowledge.dumps.tables import DISAMBIGUATION
from knowledge.dumps.wiki import CATEGORY, Wiki, redirect_target
from knowledge.identifiers import WIKIDATA
from knowledge.index.file import as_json
from knowledge.index.graph import resolve
from knowledge.index.schema import Kind, pack, unpack
from knowledge.names import fold, simplified


class Subject(NamedTuple):
    """An entity's page. `targets` is a JSON list of titles, into which `anchors` points."""

    title: str
    description: str
    type: str | None
    same_as: str | None
    kind: int
    page_id: int
    anchors: bytes = b""
    text: bytes = b""
    targets: bytes = b"[]"
    entries: tuple[str, ...] = ()


class Extract(NamedTuple):
    """A redirect out of the articles has no target. An anchor is (title, folded anchor, count)."""

    subjects: list[Subject]
    redirects: list[tuple[str, str | None]]
    anchors: list[tuple[str, str, int]]


class Survey(NamedTuple):
    outlinks: list[tuple[int, bytes]]
    links: Tally
    occurrences: Tally


def _staged(stage: Path) -> closing[sqlite3.Connection]:
    # Nothing writes to the file while workers read it, so they need no locks.
    return closing(sqlite3.connect(f"{stage.resolve().as_uri()}?mode=ro&immutable=1", uri=True))


def _facts(path: Path | None, pages: list[Page]) -> dict[int, dict[str, str]]:
    facts: dict[int, dict[str, str]] = defaultdict(dict)
    if path:
        with _staged(path) as db:
            query = "SELECT page, kb, fact.id FROM json_each(?) CROSS JOIN fact ON page = value"
            for page, kb, identifier in db.execute(query, (as_json({page.id for page in pages}),)):
                facts[page][kb] = identifier
    return facts


def extract(wiki: Wiki, facts_path: Path | None, piece: Piece) -> Extract:
    pages = [
        page
        for page in read_pages(piece)
        if (wiki.namespace(page.title) if page.namespace is None else page.namespace) == 0
    ]
    facts = _facts(facts_path, pages)
    found = Extract([], [], [])
    links: Counter[tuple[str, str]] = Counter()
    for page in pages:
        known = facts.get(page.id, {})
        target = redirect_target(page.text, page.redirect)
        if target is None:
            found.subjects.append(_article(page, known, wiki, links))
        elif "#" in target and WIKIDATA in known:
            place = target.replace("_", " ").replace("#", " § ", 1)
            found.subjects.append(
                Subject(page.title, place, None, _json(known), int(Kind.DESCRIBED), page.id)
            )
        else:
            found.redirects.append((page.title, wiki.article(target)))
    found.anchors.extend((title, fold(anchor), count) for (title, anchor), count in links.items())
    return found


def _json(same_as: dict[str, str]) -> str | None:
    links = {kb: identifier for kb, identifier in same_as.items() if kb != DISAMBIGUATION}
    return msgspec.json.encode(links).decode() if links else None


def _article(page: Page, facts: dict[str, str], wiki: Wiki, counts: Counter[tuple[str, str]]) -> Subject:
    source = wikitext.parsed_part(page.text)
    links = wikitext.article_links(source, wiki)
    counts.update(links)
    prose = wikitext.prose(source, wiki)
    places = {title: at for at, title in enumerate(dict(links))}
    anchors = [n for start, end, title in prose.links if title in places for n in (start, end, places[title])]
    categories, same_as = _footer(source, wiki)
    templates = subjects.template_names(source)
    is_list = DISAMBIGUATION in facts or subjects.is_disambiguation(page.title, source, templates)
    return Subject(
        page.title,
        subjects.description(prose.text.partition("\n")[0], wiki.language),
        None if is_list else subjects.entity_type(source, templates, categories),
        _json(same_as | facts),
        int(Kind.DISAMBIGUATION if is_list else Kind.DESCRIBED),
        page.id,
        pack(anchors),
        zlib.compress(prose.text.encode(), 1),
        msgspec.json.encode(list(places)),
        tuple(subjects.listed_titles(page.title, source, wiki)) if is_list else (),
    )


def _footer(source: str, wiki: Wiki) -> tuple[list[str], dict[str, str]]:
    """A page's categories, and its titles in other languages."""
    categories, same_as = [], {}
    for target in wikitext.prefixed_targets(source):
        if wiki.namespace(target) == CATEGORY:
            categories.append(target.partition(":")[2].replace("_", " ").strip())
        elif link := wiki.same_page(target):
            same_as[link.kb] = link.id
    return categories, same_as


def survey(stage: Path, table: Path, is_chinese: bool, rows: list[tuple[int, bytes, bytes, bytes]]) -> Survey:
    """Number some pages' links, and count names in their prose. A row is (n, targets, anchors, text)."""
    with _staged(stage) as db:
        outlinks = resolve(db, (row[:2] for row in rows), simplified if is_chinese else None)
    texts, linked = [], []
    for _, _, anchors, packed in rows:
        texts.append(text := zlib.decompress(packed).decode())
        numbers = unpack(anchors)
        linked += [text[start:end] for start, end in zip(numbers[::3], numbers[1::3], strict=True)]
    names = NameTable(table)
    return Survey(outlinks, names.tally_names(linked), names.tally_text(texts))
