"""Reads a corpus as records, a batch at a time, so that memory does not grow with its size."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Q, QuerySet

from corpora import records
from corpora.mentions import mentions_by_layer
from corpora.models import Document, Layer, Text
from parallink.progress import Progress, unwatched

USUAL_LENGTH = 1_000
GOLD = Q(kind=Layer.Kind.GOLD)
FINISHED_WORK = Q(kind=Layer.Kind.ANNOTATOR, state=Layer.State.FINISHED)


def text_batches(
    texts: QuerySet[Text], progress: Progress = unwatched, size: int = 500
) -> Iterator[list[int]]:
    """The texts' ids in order of document, in batches of bounded size that keep a document together."""
    rows = list(texts.order_by("document", "pk").values_list("pk", "document", "length"))
    batch: list[int] = []
    characters = 0
    for done, (pk, document, length) in enumerate(rows):
        if (len(batch) >= size or characters >= size * USUAL_LENGTH) and document != rows[done - 1][1]:
            yield batch
            progress(done, len(rows))
            batch, characters = [], 0
        batch.append(pk)
        characters += length
    if batch:
        yield batch


def layers_by_text(text_ids: list[int], which: Q) -> dict[int, dict[str, list[records.Mention]]]:
    """Each text's chosen layers by their author's name. The gold's name is ""."""
    layers = list(
        Layer.objects.filter(which, text__in=text_ids).order_by("pk").values_list("pk", "text", "name")
    )
    mentions = mentions_by_layer([pk for pk, _, _ in layers])
    found: dict[int, dict[str, list[records.Mention]]] = defaultdict(dict)
    for pk, text, name in layers:
        found[text][name] = mentions[pk]
    return found


def documents_read(
    texts: QuerySet[Text], layers: Q, progress: Progress = unwatched
) -> Iterator[records.Document]:
    for ids in text_batches(texts, progress):
        by_text = layers_by_text(ids, layers)
        parts: dict[int, list[records.Text]] = defaultdict(list)
        columns = ("pk", "document", "language", "revision__content", "revision__sentences")
        for pk, document, *fields in Text.objects.filter(pk__in=ids).order_by("pk").values_list(*columns):
            annotations = by_text[pk]
            language, content, sentences = fields
            gold = annotations.pop("", None)
            parts[document].append(records.Text(language, content, sentences, gold, annotations))
        for row in Document.objects.filter(pk__in=parts).order_by("pk").values("pk", "key", *records.DETAILS):
            yield _document(row, parts[row["pk"]])


def _document(row: Any, texts: list[records.Text]) -> records.Document:
    document = records.Document(id=row["key"], texts=texts, **{name: row[name] for name in records.DETAILS})
    if document.alignment:
        languages = {text.language for text in texts}
        if not all(languages.issuperset(group) for group in document.alignment):
            groups = [{key: group[key] for key in group if key in languages} for group in document.alignment]
            document.alignment = (
                [group for group in groups if any(group.values())] if len(texts) > 1 else None
            )
    return document
