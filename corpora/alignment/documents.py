"""Documents of several languages as the database has them now, for work that runs across their texts."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, QuerySet

from corpora import records
from corpora.alignment.groups import DOUBTFUL_BELOW, group_finder, members
from corpora.models import Alignment, Corpus, Document, Text
from corpora.reading import text_batches
from knowledge.text import Span
from parallink.db import json_text
from parallink.progress import Progress, unwatched


@dataclass(slots=True)
class Side:
    """One text of a document."""

    id: int
    language: str
    revision: int
    unrelated: bool
    content: str
    sentences: list[Span]

    def words(self, span: Span) -> str:
        return self.content[span[0] : span[1]]

    def spans_in(self, group: records.Group) -> list[Span]:
        return [self.sentences[number] for number in group.get(self.language, ())]

    def quote(self, group: records.Group) -> str:
        return " ".join(map(self.words, self.spans_in(group)))


@dataclass(slots=True)
class ParallelDocument:
    """`groups` is empty until it has been aligned. `given` are the groups that people made."""

    id: int
    key: str
    given: records.Alignment
    groups: records.Alignment
    confidences: list[float]
    sides: dict[str, Side] = field(default_factory=dict)
    earlier: list[tuple[records.Group, float]] = field(default_factory=list)
    """The groups and confidences from before a language was added."""

    @property
    def related(self) -> list[str]:
        return [language for language, side in self.sides.items() if not side.unrelated]

    @property
    def revisions(self) -> list[int]:
        return [side.revision for side in self.sides.values()]

    @property
    def layout(self) -> str:
        """Changes with any text or group."""
        return hashlib.sha256(json_text([self.revisions, self.groups]).encode()).hexdigest()[:16]

    def pivot(self, wanted: str) -> str:
        return wanted if wanted in self.sides else next(iter(self.sides))

    def kept(self) -> list[bool]:
        """Whether people made all of each group."""
        given = set().union(*map(members, self.given))
        return [members(group) <= given for group in self.groups]

    def doubtful(self) -> list[int]:
        """The most doubtful first. A text that is no translation has 0 throughout, and is reported apart."""
        whole = len(self.related) == len(self.sides)
        places = [
            place
            for place, confidence in enumerate(self.confidences)
            if confidence < DOUBTFUL_BELOW and (confidence or whole)
        ]
        return sorted(places, key=self.confidences.__getitem__)

    def by_group(self, language: str, mentions: list[records.Mention]) -> dict[int, list[records.Mention]]:
        find = group_finder(self.groups, language, self.sides[language].sentences)
        found: dict[int, list[records.Mention]] = {}
        for mention in mentions:
            found.setdefault(find(mention.start), []).append(mention)
        return found


def parallel_texts(corpus: Corpus) -> QuerySet[Text]:
    """The texts of documents that have more than one."""
    others = Text.objects.filter(document=OuterRef("document")).exclude(pk=OuterRef("pk"))
    return corpus.texts.filter(Exists(others))


def parallel_read(document_ids: Collection[int]) -> list[ParallelDocument]:
    rows = Document.objects.filter(pk__in=document_ids).order_by("pk")
    columns = ("pk", "key", "alignment", "aligned__groups", "aligned__confidences", "aligned__stale")
    documents = {}
    for pk, key, given, groups, confidences, stale in rows.values_list(*columns):
        if stale:
            documents[pk] = ParallelDocument(
                pk, key, given or [], [], [], {}, list(zip(groups, confidences, strict=True))
            )
        else:
            documents[pk] = ParallelDocument(pk, key, given or [], groups or [], confidences or [])
    fields = ("pk", "language", "revision", "unrelated", "revision__content", "revision__sentences")
    texts = Text.objects.filter(document__in=documents).order_by("pk")
    for document, *values in texts.values_list("document", *fields):
        side = Side(*values)
        side.sentences = [(start, end) for start, end in side.sentences]
        documents[document].sides[side.language] = side
    return list(documents.values())


def parallel_batches(
    texts: QuerySet[Text], progress: Progress = unwatched, size: int = 500
) -> Iterator[list[ParallelDocument]]:
    """The texts' whole documents."""
    for ids in text_batches(texts, progress, size):
        yield parallel_read(set(Text.objects.filter(pk__in=ids).values_list("document", flat=True)))


def documents_lock(document_ids: Collection[int]) -> list[ParallelDocument]:
    """Wait for others who are changing their texts or alignment, and read them."""
    list(
        Document.objects.select_for_update(no_key=True)
        .filter(pk__in=document_ids)
        .order_by("pk")
        .values("pk")
    )
    return parallel_read(document_ids)


def alignments_write(corpus_id: int, documents: list[ParallelDocument], previous: object = None) -> None:
    rows = [
        Alignment(
            document_id=document.id,
            corpus_id=corpus_id,
            groups=document.groups,
            confidences=document.confidences,
            lowest=min(document.confidences, default=1),
            doubtful=len(document.doubtful()),
            previous=previous,
        )
        for document in documents
    ]
    changed = ["groups", "confidences", "lowest", "doubtful", "stale", "previous"]
    Alignment.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["document"], update_fields=changed
    )
