"""Writes an import's documents in short transactions, as rows that nobody sees yet."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from corpora import records
from corpora.formats.base import Found, Reading
from corpora.importing.report import ImportReport
from corpora.mentions import Values, mention_values, mentions_by_layer, mentions_insert
from corpora.models import Document, Import, Layer, Revision, Text
from corpora.validation import invalid
from parallink.db import json_text, rows_insert
from parallink.errors import Conflict, Refused

BATCH_ROWS = 5_000
GOLD = ""


@dataclass(slots=True)
class _Text:
    digest: str
    id: int = 0
    # A fingerprint of each layer's mentions, by its author's name.
    layers: dict[str, bytes] = field(default_factory=dict)


@dataclass(slots=True)
class _Document:
    # The details that have a value.
    described: set[str]
    id: int = 0
    texts: dict[str, _Text] = field(default_factory=dict)


def _fingerprint(rows: list[Values]) -> bytes:
    return hashlib.sha256(json_text(rows).encode()).digest()


class Stager:
    """Adds what is new, passes over what is already there, and reports what would replace anything."""

    def __init__(self, batch: Import, reading: Reading) -> None:
        self.batch, self.reading = batch, reading
        self.report = ImportReport()
        self.known: dict[str, _Document] = {}
        self.amendments: dict[str, dict[str, Any]] = {}
        self._kbs: dict[str, Counter[str]] = {}
        self._types: dict[str | None, None] = {}
        self._waiting: list[Found] = []
        self._size = 0
        self._documents: list[tuple[_Document, records.Document]] = []
        self._texts: list[tuple[_Text, _Document, records.Text]] = []
        self._layers: list[tuple[_Text, str, list[Values]]] = []

    def add(self, found: Found) -> None:
        self._waiting.append(found)
        for text in found.document.texts:
            self._size += 10 + len(text.text) // 200 + sum(map(len, _layers_of(text).values()))
        if self._size >= BATCH_ROWS:
            self._flush()

    def finish(self) -> ImportReport:
        self._flush()
        self.report.languages = {language: dict(kbs) for language, kbs in self._kbs.items()}
        self.report.types = [name for name in self._types if name]
        return self.report

    def _flush(self) -> None:
        self._learn({found.document.id for found in self._waiting} - self.known.keys())
        for found in self._waiting:
            try:
                self._plan(found.document)
            except Refused as refusal:
                self.reading.problem(found.source, found.line, refusal.message)
        self._write()
        self.report.documents += len(self._documents)
        self.report.texts += len(self._texts)
        self.report.layers += len(self._layers)
        self._waiting, self._size, self._documents, self._texts, self._layers = [], 0, [], [], []

    def _learn(self, keys: set[str]) -> None:
        """Load what the corpus already has under these ids."""
        documents = {}
        for row in Document.objects.filter(corpus=self.batch.corpus_id, key__in=keys):
            described = {name for name in records.DETAILS if getattr(row, name)}
            documents[row.pk] = self.known[row.key] = _Document(described, row.pk)
        texts = {}
        columns = ("pk", "document", "language", "revision__digest")
        for pk, document, language, digest in Text.objects.filter(document__in=documents).values_list(
            *columns
        ):
            texts[pk] = documents[document].texts[language] = _Text(digest, pk)
        layers = (
            Layer.objects.filter(text__in=texts)
            .exclude(kind=Layer.Kind.RUN)
            .values_list("pk", "text", "name")
        )
        mentions = mentions_by_layer([pk for pk, _, _ in layers])
        for pk, text, name in layers:
            texts[text].layers[name] = _fingerprint([mention_values(mention) for mention in mentions[pk]])

    def _plan(self, record: records.Document) -> None:
        """Check the whole document against what is known before any part of it is taken."""
        described = {name for name in records.DETAILS if getattr(record, name)}
        document = self.known.get(record.id) or _Document(described)
        texts, layers = [], []
        for part in record.texts:
            digest = hashlib.sha256(part.text.encode()).hexdigest()
            text = document.texts.get(part.language)
            if text is None:
                text = _Text(digest)
                texts.append((text, document, part))
            elif text.digest != digest:
                raise invalid(f"Document {record.id!r} already has a different {part.language} text.")
            for name, mentions in _layers_of(part).items():
                rows = [mention_values(mention) for mention in mentions]
                fingerprint = _fingerprint(rows)
                if name not in text.layers:
                    layers.append((text, name, rows, fingerprint, part.language, mentions))
                elif text.layers[name] != fingerprint:
                    whose = f"different mentions by {name}" if name else "a different gold"
                    raise invalid(
                        f"Document {record.id!r} already has {whose}, and an import replaces nothing."
                    )
        self._describe(record, document, described)
        self.report.unchanged += not (texts or layers)
        for text, _, part in texts:
            document.texts[part.language] = text
            self._kbs.setdefault(part.language, Counter())
        self._texts += texts
        for text, name, rows, fingerprint, language, mentions in layers:
            text.layers[name] = fingerprint
            self._layers.append((text, name, rows))
            self._count(language, mentions)

    def _describe(self, record: records.Document, document: _Document, described: set[str]) -> None:
        if record.id not in self.known:
            self.known[record.id] = document
            self._documents.append((document, record))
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
            document.id = pk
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
            text.id = pk
        ids = rows_insert(
            Layer,
            ("corpus_id", "staged_id", "text_id", "kind", "name", "state", "imported"),
            [
                (*shared, text.id, "annotator" if name else "gold", name, "finished", True)
                for text, name, _ in self._layers
            ],
        )
        mentions_insert(zip(ids, (rows for _, _, rows in self._layers), strict=True))


def _layers_of(text: records.Text) -> dict[str, list[records.Mention]]:
    return text.annotations if text.mentions is None else {GOLD: text.mentions, **text.annotations}


def _details(record: records.Document) -> tuple[str | None, ...]:
    alignment = None if record.alignment is None else json_text(record.alignment)
    return record.domain, record.source, record.licence, json_text(record.metadata), alignment
