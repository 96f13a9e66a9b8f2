"""Writes an import's documents in short transactions, as rows that nobody sees yet."""

from collections import Counter
from functools import cached_property
from typing import Any

from django.db import transaction

from corpora import records
from corpora.formats.base import Found, Reading
from corpora.formats.extending import extended, on_stored_sentences
from corpora.formats.sources import Source
from corpora.importing import held
from corpora.importing.known import (
    KnownDocument,
    KnownText,
    NewLayer,
    described_by,
    digest_of,
    documents_known,
    layers_new,
    layers_of,
    text_known,
)
from corpora.importing.report import ImportReport
from corpora.mentions import mentions_insert
from corpora.models import Document, Import, Layer, Revision, Text
from parallink.db import json_text, rows_insert
from parallink.errors import Conflict, Refused

BATCH_ROWS = 5_000


class Stager:
    """Adds what is new, passes over what is already there, and reports what would replace anything."""

    def __init__(self, batch: Import, reading: Reading) -> None:
        self.batch, self.reading = batch, reading
        self.report = ImportReport()
        self.known: dict[str, KnownDocument] = {}
        self.amendments: dict[str, dict[str, Any]] = {}
        reading.held = held.held_by(batch.corpus)
        self._basis = 0
        self._kbs: dict[str, Counter[str]] = {}
        self._types: dict[str | None, None] = {}
        self._waiting: list[Found] = []
        self._size = 0
        self._documents: list[tuple[KnownDocument, records.Document]] = []
        self._texts: list[tuple[KnownText, KnownDocument, records.Text]] = []
        self._layers: list[NewLayer] = []

    def add(self, found: Found) -> None:
        self._waiting.append(found)
        for text in found.document.texts:
            self._size += 10 + len(text.text) // 200 + sum(map(len, layers_of(text).values()))
        if self._size >= BATCH_ROWS:
            self._flush()

    def finish(self) -> ImportReport:
        self._flush()
        self.report.languages = {language: dict(kbs) for language, kbs in self._kbs.items()}
        self.report.types = [name for name in self._types if name]
        self.report.basis = f"{self._basis:x}" if self._basis else ""
        return self.report

    def _flush(self) -> None:
        self._learn({found.document.id for found in self._waiting})
        for found in self._waiting:
            try:
                if found.id_is_made_up:
                    self._name(found)
                self._plan(found)
            except Refused as refusal:
                self.reading.problem(found.source, found.line, refusal.message)
        self._write()
        self.report.documents += len(self._documents)
        self.report.texts += len(self._texts)
        self.report.layers += len(self._layers)
        self._waiting, self._size, self._documents, self._texts, self._layers = [], 0, [], [], []

    def _learn(self, keys: set[str]) -> None:
        self.known |= documents_known(self.batch.corpus_id, keys - self.known.keys())

    @cached_property
    def _owners(self) -> dict[tuple[str, str], tuple[str, Source | None]]:
        """The document of each language and digest, and the file of this import that brought it."""
        return {text: (key, None) for text, key in held.documents_by_text(self.batch.corpus_id).items()}

    def _name(self, found: Found) -> None:
        """Rows without ids that repeat a known text are its translations, whatever their file is called."""
        record = found.document
        digests = {part.language: digest_of(part) for part in record.texts}
        owners = [self._owners[text] for text in digests.items() if text in self._owners]
        for key, source in owners if record.id not in self.known else ():
            self._learn({key})
            texts = self.known[key].texts if key in self.known and source is not found.source else None
            if texts and all(texts[tag].digest == digests[tag] for tag in digests.keys() & texts.keys()):
                record.id = key
                break
        for text in digests.items():
            self._owners.setdefault(text, (record.id, found.source))

    def _plan(self, found: Found) -> None:
        """Check the whole document against what is known before any part of it is taken."""
        record, strict_types = found.document, self.reading.held.strict_types
        described = described_by(record)
        document = self.known.get(record.id) or KnownDocument(described, unwritten=record)
        texts = [(text_known(found, part, document), part) for part in record.texts]
        layers = [layer for text, part in texts for layer in layers_new(found, part, text, strict_types)]
        new = [(text, document, part) for text, part in texts if part.language not in document.texts]
        if record.alignment and record.id in self.known:
            self._align(record, document)
        self._describe(record, document, described)
        self.report.unchanged += not (new or layers)
        for text, _, part in new:
            document.texts[part.language] = text
            self._kbs.setdefault(part.language, Counter())
        self._texts += new
        self._layers += layers
        for layer in layers:
            layer.text.layers[layer.name] = layer.fingerprint
            self._count(layer.language, layer.added)
            if layer.basis:
                self._basis ^= layer.basis
                self.reading.note(f"Texts that had one variant now have the {found.variant} variant too.")

    def _align(self, record: records.Document, document: KnownDocument) -> None:
        """Add a file's groups to those that the document has."""
        amended = self.amendments.get(record.id, {}).get("alignment")
        basis = 0 if amended else held.alignments_stamp(self.batch.corpus_id, [record.id])
        given = {part.language for part in record.texts}
        stored = {language: text.record() for language, text in document.texts.items() if language in given}
        before = amended or document.alignment()
        if (after := extended(before, on_stored_sentences(record, stored))) != before:
            self.amendments.setdefault(record.id, {})["alignment"] = after
            self._basis ^= basis
            # A document that this import brought with groups has been counted.
            self.report.aligned += bool(basis or not before)

    def _describe(self, record: records.Document, document: KnownDocument, described: set[str]) -> None:
        if record.id not in self.known:
            self.known[record.id] = document
            self._documents.append((document, record))
            self.report.aligned += bool(record.alignment)
        for name in described - document.described:
            self.amendments.setdefault(record.id, {})[name] = getattr(record, name)
            document.described.add(name)

    def _count(self, language: str, mentions: list[records.Mention]) -> None:
        self.report.mentions += len(mentions)
        self._kbs.setdefault(language, Counter()).update([kb for mention in mentions for kb in mention.links])
        self._types.update({mention.type: None for mention in mentions})

    @transaction.atomic
    def _write(self) -> None:
        if (
            not Import.objects.select_for_update(no_key=True)
            .filter(pk=self.batch.pk, state=Import.State.READING)
            .exists()
        ):
            raise Conflict("import_closed", "The import was cancelled.")
        shared = (self.batch.corpus_id, self.batch.pk)
        ids = rows_insert(
            Document,
            ("corpus_id", "staged_id", "key", *records.DETAILS),
            [(*shared, record.id, *_details(record)) for _, record in self._documents],
        )
        for (document, _), pk in zip(self._documents, ids, strict=True):
            document.id, document.unwritten = pk, None
        self._texts_write(shared)
        self._layers_write(shared)

    def _texts_write(self, shared: tuple[int, int]) -> None:
        revisions = rows_insert(
            Revision,
            ("digest", "sentences", "content"),
            [(text.digest, json_text(part.sentences), part.text) for text, _, part in self._texts],
        )
        ids = rows_insert(
            Text,
            ("corpus_id", "staged_id", "document_id", "language", "length", "revision_id"),
            [
                (*shared, document.id, part.language, len(part.text), revision)
                for (_, document, part), revision in zip(self._texts, revisions, strict=True)
            ],
        )
        for (text, _, _), pk in zip(self._texts, ids, strict=True):
            text.id, text.unwritten = pk, None

    def _layers_write(self, shared: tuple[int, int]) -> None:
        ids = rows_insert(
            Layer,
            ("corpus_id", "staged_id", "text_id", "kind", "name", "stage", "state", "imported"),
            [
                (
                    *shared,
                    layer.text.id,
                    "annotator" if layer.name else "gold",
                    *records.author_and_stage(layer.name),
                    "finished",
                    True,
                )
                for layer in self._layers
            ],
        )
        mentions_insert(zip(ids, (layer.rows for layer in self._layers), strict=True))


def _details(record: records.Document) -> tuple[str | None, ...]:
    alignment = None if record.alignment is None else json_text(record.alignment)
    return record.domain, record.source, record.licence, json_text(record.metadata), alignment
