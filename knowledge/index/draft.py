"""An index while it is written: its scratch space, its progress, and the rename that completes it."""

import os
import sqlite3
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from knowledge.index import schema
from knowledge.index.schema import Kind
from knowledge.index.summary import IndexSummary
from parallink.errors import Refused
from parallink.progress import Progress

STEPS = 1000
_SECONDS_BETWEEN_REPORTS = 0.25
_ROWS_IN_A_STATEMENT = 100
_CACHE_KB = 48_000


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Draft:
    """The database `main` becomes the index, and `stage` is thrown away."""

    def __init__(self, folder: Path, db: sqlite3.Connection, progress: Progress) -> None:
        self.folder = folder
        self.stage_path = folder / "stage"
        self.db = db
        self.notes: list[str] = []
        self.typo_buckets = 1
        self.interruption: BaseException | None = None
        self._progress = progress
        self._phase = (0, 0)
        self._done = 0
        self._reported_at = time.monotonic()

    def phase(self, until: int) -> None:
        """Begin the work that brings progress to `until` of `STEPS`."""
        self._phase = (self._phase[1], until)
        self._done = self._phase[0]
        self._report()

    def advance(self, share: float) -> None:
        """Say how much of the phase is done."""
        start, end = self._phase
        self._done = max(self._done, start + int((end - start) * min(share, 1)))
        self.pulse()

    def pulse(self) -> None:
        """Give a cancelled build the chance to stop."""
        if self._phase[1] and time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._report()

    def _report(self) -> None:
        self._progress(self._done, STEPS)
        self._reported_at = time.monotonic()

    def pulse_in_statement(self) -> bool:
        # SQLite would swallow the exception, so it is kept until the statement has been abandoned.
        try:
            self.pulse()
        except BaseException as error:
            self.interruption = error
        return self.interruption is not None

    def run(self, script: str) -> None:
        # `executescript` would end the transaction, and each commit writes out the whole cache.
        for statement in script.split(";\n"):
            self.db.execute(statement)

    def insert(self, table: str, columns: int, rows: Iterable[Sequence[object]]) -> None:
        """Many rows to a statement take half the time of one each."""
        one = f"({','.join('?' * columns)})"
        many = f"INSERT OR FAIL INTO {table} VALUES {','.join([one] * _ROWS_IN_A_STATEMENT)}"
        remaining = iter(rows)
        while len(batch := list(islice(remaining, _ROWS_IN_A_STATEMENT))) == _ROWS_IN_A_STATEMENT:
            self.db.execute(many, list(chain.from_iterable(batch)))
        self.db.executemany(f"INSERT INTO {table} VALUES {one}", batch)

    def value(self, query: str) -> Any:
        return self.db.execute(query).fetchone()[0]

    def batches(self, query: str, size: int = 20_000) -> Iterator[list[Any]]:
        rows = self.db.execute(query)
        while batch := rows.fetchmany(size):
            yield batch
            self.pulse()

    def commit(self) -> None:
        """Let other processes read what is staged."""
        self.run("COMMIT;\nBEGIN")

    def publish(self, to: Path, *, name: str, language: str, redirects: int, from_dump: bool) -> IndexSummary:
        listings = self.value(f"SELECT count(*) FROM fame WHERE kind = {Kind.DISAMBIGUATION}")
        summary = IndexSummary(
            name=name,
            language=language,
            entities=self.value("SELECT count(*) FROM fame") - listings,
            names=self.value("SELECT coalesce(max(rank), 0) FROM term"),
            redirects=redirects,
            disambiguation_pages=listings,
            links=self.value("SELECT coalesce(sum(length(sources)), 0) / 4 FROM inlink"),
            built_at=datetime.now(UTC).replace(microsecond=0),
            version=uuid.uuid4().hex,
            notes=self.notes,
        )
        self.insert("about", 3, [(msgspec.json.encode(summary).decode(), from_dump, self.typo_buckets)])
        self.db.execute("COMMIT")
        self.db.close()
        with (self.folder / "index").open("r+b") as file:
            os.fsync(file.fileno())
        self.phase(STEPS)
        (self.folder / "index").replace(to)
        return summary


@contextmanager
def drafting(to: Path, progress: Progress) -> Iterator[Draft]:
    """Whatever happens, nothing is left beside `to`."""
    to.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=f".{to.name}.", dir=to.parent)))
        stack.enter_context(_sorting_in(to.parent))
        db = stack.enter_context(closing(sqlite3.connect(folder / "index", isolation_level=None)))
        draft = Draft(folder, db, progress)
        _prepare(db, draft.stage_path)
        db.set_progress_handler(draft.pulse_in_statement, 200_000)
        try:
            yield draft
        except sqlite3.OperationalError as error:
            if draft.interruption:
                raise draft.interruption from None
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise Refused("disk-full", f"The disk of {to.parent} is full. Make room and retry.") from None
            raise


def _prepare(db: sqlite3.Connection, stage: Path) -> None:
    db.execute("ATTACH ? AS stage", (str(stage),))
    for database in ("main", "stage"):
        for setting in ("page_size=8192", "journal_mode=OFF", "synchronous=OFF", "secure_delete=OFF"):
            db.execute(f"PRAGMA {database}.{setting}")
        db.execute(f"PRAGMA {database}.cache_size=-{_CACHE_KB}")
    db.executescript(f"""
        PRAGMA temp_store=FILE; PRAGMA threads={min(cores(), 4)};
        PRAGMA application_id={schema.APPLICATION_ID}; PRAGMA user_version={schema.FORMAT};
        BEGIN; {schema.TABLES}
        CREATE TABLE stage.evidence (key TEXT, n INT, count INT, bonus REAL);
        CREATE TABLE stage.known (id TEXT PRIMARY KEY, n INT NOT NULL) WITHOUT ROWID;
    """)


@contextmanager
def _sorting_in(folder: Path) -> Iterator[None]:
    """Keep SQLite's sort files off the system's temporary folder, which may be small or in memory."""

    def choose(directory: str) -> None:
        # The setting is the whole process's, and older versions change it without a lock.
        if sqlite3.sqlite_version_info >= (3, 40):
            with closing(sqlite3.connect(":memory:")) as db:
                db.execute("PRAGMA temp_store_directory='{}'".format(directory.replace("'", "''")))

    choose(str(folder.resolve()))
    try:
        yield
    finally:
        choose("")
