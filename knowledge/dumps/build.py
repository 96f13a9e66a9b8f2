"""From dump files to an index."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from knowledge.dumps import occurrences, pages, tables
from knowledge.dumps.extract import Extract, Subject, extract, survey
from knowledge.dumps.files import DumpFile, recognise
from knowledge.dumps.titles import Titles
from knowledge.dumps.wiki import Wiki, wiki_language
from knowledge.dumps.workers import Workers, working
from knowledge.index.dictionary import dictionary_write, senses_gather
from knowledge.index.draft import STEPS, Draft, cores, drafting
from knowledge.index.graph import GraphWriter
from knowledge.index.summary import IndexSummary
from parallink.errors import Refused
from parallink.progress import Progress, unwatched

PARALLEL_BYTES = 1 << 20
"""Less than this is read before worker processes would have paid for their start."""
_SURVEYED_BYTES = 1 << 18
_STAGING = """
    CREATE TABLE stage.redirect (title TEXT PRIMARY KEY, target TEXT, n INT) WITHOUT ROWID;
    CREATE TABLE stage.anchor (target TEXT, key TEXT, count INT);
    CREATE TABLE stage.listed (page INT, target TEXT);
    CREATE TABLE stage.linked (n INTEGER PRIMARY KEY, targets BLOB)
"""


def dump_build(*, name: str, files: Sequence[Path], to: Path, progress: Progress = unwatched) -> IndexSummary:
    """Build the index `to` from XML dumps, and the SQL of `page_props` and `langlinks` if it is given."""
    given = [recognise(path) for path in {Path(path).resolve(): Path(path) for path in files}.values()]
    dumps = [file for file in given if file.table is None]
    if not dumps:
        raise Refused("dump-missing", "No file is an XML dump. Add one, such as pages-articles.xml.bz2.")
    sites = [pages.site_info(file) for file in dumps]
    wiki = Wiki(wiki_language(name, sites[0]), {k: v for site in sites for k, v in site.namespaces.items()})
    processes = cores() if sum(file.size for file in given) >= PARALLEL_BYTES else 1
    with drafting(to, progress) as draft:
        with working(processes, draft.pulse) as workers:
            facts = _read_tables(draft, workers, [file for file in given if file.table])
            _read_pages(draft, workers, dumps, wiki, facts)
            draft.phase(660)
            redirects = Titles(draft, is_chinese=wiki.is_chinese).resolve()
            senses_gather(draft)
            _survey(draft, workers, wiki)
        _write_entity_tables(draft)
        # Anchor counts are the evidence here, and popularity only settles ties.
        dictionary_write(draft, fame_weight=0.05, until=STEPS)
        return draft.publish(to, name=name, language=wiki.language, redirects=redirects, from_dump=True)


def _read_tables(draft: Draft, workers: Workers, files: list[DumpFile]) -> Path | None:
    """Put what the SQL says about pages in a database of its own, for workers to read."""
    for file in files:
        if file.table not in tables.COLUMNS:
            draft.notes.append(f"{file.path.name} was passed over: the table {file.table} is not needed.")
    files = [file for file in files if file.table in tables.COLUMNS]
    if not files:
        return None
    draft.phase(30)
    path, total, done = draft.folder / "facts", sum(file.size for file in files), 0
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""
            PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-32000;
            CREATE TABLE fact (page INT, kb TEXT, id TEXT, PRIMARY KEY (page, kb)) WITHOUT ROWID;
        """)
        for file in files:
            for part, facts in workers.map(tables.read_facts, tables.statements(file)):
                db.executemany("INSERT OR IGNORE INTO fact VALUES (?, ?, ?)", facts)
                draft.advance((done + part.position) / total)
            done += file.size
        db.commit()
    return path


def _read_pages(
    draft: Draft, workers: Workers, dumps: list[DumpFile], wiki: Wiki, facts: Path | None
) -> None:
    draft.phase(600)
    draft.run(_STAGING)
    total, done, repeated = sum(file.size for file in dumps), 0, 0
    for file in dumps:
        for piece, found in workers.map(partial(extract, wiki, facts), pages.pieces(file)):
            repeated += _store(draft, found)
            draft.advance((done + piece.position) / total)
        done += file.size
    if repeated:
        draft.notes.append(
            f"Pages that came twice have their first text and the anchors of both: {repeated:,}."
        )
    if facts:
        facts.unlink()


def _store(draft: Draft, found: Extract) -> int:
    """Returns the number of pages whose title was already taken."""
    last = draft.value("SELECT coalesce(max(n), 0) FROM entity")
    new: list[tuple[int, Subject]] = []
    for subject in found.subjects:
        n = last + len(new) + 1
        if draft.db.execute("INSERT OR IGNORE INTO known VALUES (?, ?)", (subject.title, n)).rowcount:
            new.append((n, subject))
    draft.insert("entity", 7, ((n, s.title, None, s.description, s.type, s.same_as, s.kind) for n, s in new))
    draft.insert("prose", 4, ((n, s.page_id, s.anchors, s.text) for n, s in new if s.text))
    draft.insert("linked", 2, ((n, s.targets) for n, s in new))
    draft.insert("listed", 2, ((n, target) for n, s in new for target in s.entries))
    draft.insert("anchor", 3, found.anchors)
    draft.db.executemany("INSERT OR IGNORE INTO redirect VALUES (?, ?, NULL)", found.redirects)
    return len(found.subjects) - len(new)


def _survey(draft: Draft, workers: Workers, wiki: Wiki) -> None:
    """Write the graph and `usage`, which need all titles and all names."""
    draft.phase(900)
    path = draft.folder / "hashes"
    occurrences.table_write(path, _names(draft))
    table = occurrences.NameTable(path)
    counts = np.asarray(np.memmap(draft.folder / "counts", np.uint32, "w+", shape=(len(table), 2)))
    graph, last = GraphWriter(draft), draft.value("SELECT max(n) FROM prose")
    draft.commit()
    for rows, found in workers.map(partial(survey, draft.stage_path, path, wiki.is_chinese), _prose(draft)):
        graph.add(found.outlinks)
        for column, tally in enumerate((found.links, found.occurrences)):
            counts[tally.slots, column] += tally.counts
        draft.advance(0.1 + 0.8 * rows[-1][0] / last)
    graph.finish()
    for names in _names(draft):
        slots = table.slots(names)
        # A link that ends inside a word is an occurrence that the tokens do not show.
        links, seen = counts[slots, 0].tolist(), (counts[slots].max(axis=1) * (slots >= 0)).tolist()
        draft.insert("usage", 3, (row for row in zip(names, links, seen, strict=True) if row[2]))
    draft.run("DROP TABLE linked")


def _names(draft: Draft) -> Iterator[list[str]]:
    for batch in draft.batches("SELECT DISTINCT key FROM sense"):
        yield [key for (key,) in batch]


def _prose(draft: Draft) -> Iterator[list[Any]]:
    batch, size = [], 0
    for row in draft.db.execute("SELECT n, targets, anchors, text FROM prose CROSS JOIN linked USING (n)"):
        batch.append(row)
        size += len(row[1]) + len(row[3])
        if size >= _SURVEYED_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _write_entity_tables(draft: Draft) -> None:
    draft.run("""
        INSERT INTO fame
        SELECT n, kind, coalesce(length(sources), 0) / 4, coalesce(length(sources), 0) / 4
        FROM entity LEFT JOIN inlink USING (n);
        INSERT OR IGNORE INTO same_as
        SELECT twin.key, twin.value, n FROM entity, json_each(entity.same_as) AS twin ORDER BY 1, 2, 3
    """)
