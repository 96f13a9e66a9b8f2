"""Reads a corpus as records, a batch at a time, so that memory does not grow with its size."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Q, QuerySet

from corpora import records
from corpora.alignment.groups import is_complete, narrowed
from corpora.mentions import mentions_by_layer
from corpora.models import Document, Layer, Text
from parallink.progress import Progress, unwatched

USUAL_LENGTH = 1_000
GOLD = Q(kind=Layer.Kind.GOLD)
FINISHED_WORK = Q(kind=Layer.Kind.ANNOTATOR, state=Layer.State.FINISHED)
FROM_SCRATCH = Q(stage=Layer.Stage.FROM_SCRATCH)
REVIEWS = Q(stage=Layer.Stage.REVIEW)
LINKING = Q(stage=Layer.Stage.LINKING)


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
    """Each text's chosen layers by their `layer_key`. The gold's is ""."""
    layers = list(
        Layer.objects.filter(which, text__in=text_ids)
        .order_by("pk")
        .values_list("pk", "text", "name", "stage")
    )
    mentions = mentions_by_layer([pk for pk, *_ in layers])
    found: dict[int, dict[str, list[records.Mention]]] = defaultdict(dict)
    for pk, text, name, stage in layers:
        found[text][records.layer_key(name, stage)] = mentions[pk]
    return found


def golds_of(text_ids: list[int]) -> dict[int, list[records.Mention]]:
    return {text: layers[""] for text, layers in layers_by_text(text_ids, GOLD).items()}


def documents_read(
    texts: QuerySet[Text], layers: Q, progress: Progress = unwatched
) -> Iterator[records.Document]:
    for ids in text_batches(texts, progress):
        by_text = layers_by_text(ids, layers)
        parts: dict[int, list[records.Text]] = defaultdict(list)
        unrelated: dict[int, set[str]] = defaultdict(set)
        columns = ("pk", "document", "unrelated", "language", "revision__content", "revision__sentences")
        rows = Text.objects.filter(pk__in=ids).order_by("pk").values_list(*columns)
        for pk, document, is_unrelated, language, content, sentences in rows:
            annotations = by_text[pk]
            gold = annotations.pop("", None)
            parts[document].append(records.Text(language, content, sentences, gold, annotations))
            if is_unrelated:
                unrelated[document].add(language)
        documents = Document.objects.filter(pk__in=parts).order_by("pk")
        for row in documents.values("pk", "key", "aligned__groups", *records.DETAILS):
            yield _document(row, parts[row["pk"]], unrelated[row["pk"]])


def _document(row: Any, texts: list[records.Text], unrelated: set[str]) -> records.Document:
    document = records.Document(id=row["key"], texts=texts, **{name: row[name] for name in records.DETAILS})
    groups, computed = document.alignment or [], row["aligned__groups"]
    if computed and not is_complete(groups, {text.language: len(text.sentences or ()) for text in texts}):
        groups = computed
    languages = {text.language for text in texts} - unrelated
    if groups:
        whole = all(map(languages.issuperset, groups))
        document.alignment = groups if whole else narrowed(groups, languages) if len(languages) > 1 else None
    return document
