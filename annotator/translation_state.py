"""A translation as its page and the API receive it."""

from datetime import datetime
from typing import Literal

import msgspec
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from annotator.models import Translation
from annotator.translating import sources_now
from corpora import access
from corpora.access import Can
from corpora.models import Corpus


class TranslationSummary(msgspec.Struct):
    """Only curators are told who wrote and reviewed it."""

    id: int
    document: str
    source: str
    language: str
    state: Literal["writing", "reviewing", "done"]
    translator: str | None
    reviewer: str | None
    approved_at: datetime | None


class TranslatedSentence(msgspec.Struct):
    """`handed_in` is the translator's wording, if it has been changed since.

    `source` is null if a curator has left the sentence out, and `source_was` is set if one has reworded it.
    """

    source: str | None
    source_was: str | None
    text: str
    handed_in: str | None


class TranslationState(TranslationSummary):
    """`remark` is why the reviewer sent it back."""

    writable: bool
    remark: str
    sentences: list[TranslatedSentence]


def translations_for(user: access.Viewer, corpus: Corpus) -> QuerySet[Translation]:
    """Curators see all, and other members those that they have written or reviewed."""
    rows = corpus.translations.select_related("document", "source", "translator", "reviewer").order_by("pk")
    if access.allows(corpus, Can.CURATE):
        return rows
    return rows.filter(Q(translator=user.pk) | Q(reviewer=user.pk)) if corpus.role else rows.none()


def translation_get(
    user: access.Viewer, corpus: Corpus, translation_id: int, *, write: bool = False
) -> Translation:
    translation = get_object_or_404(translations_for(user, corpus), pk=translation_id)
    if write:
        access.require(corpus, Can.ANNOTATE)
    return translation


def translation_summary(corpus: Corpus, row: Translation) -> TranslationSummary:
    named = access.allows(corpus, Can.CURATE)
    translator, reviewer = (
        user.username if user and named else None for user in (row.translator, row.reviewer)
    )
    about = (row.pk, row.document.key, row.source.language, row.language)
    return TranslationSummary(*about, row.state, translator, reviewer, row.approved_at)  # type: ignore[arg-type]


def translation_state(user: access.Viewer, corpus: Corpus, row: Translation) -> TranslationState:
    sentences, given, source = [], row.revision, row.source.revision
    for number, now in enumerate(sources_now(row)):
        text, first = row.sentences.get(str(number), ""), (row.handed_in or {}).get(str(number))
        was = given.content[slice(*given.sentences[number])]
        words = source.content[source.sentences[now[0]][0] : source.sentences[now[-1]][1]] if now else None
        reworded = was if words not in (was, None) else None
        sentences.append(TranslatedSentence(words, reworded, text, first if first != text else None))
    writable = row.holder_id == user.pk and access.allows(corpus, Can.ANNOTATE)
    summary = msgspec.structs.asdict(translation_summary(corpus, row))
    return TranslationState(**summary, writable=writable, remark=row.remark, sentences=sentences)
