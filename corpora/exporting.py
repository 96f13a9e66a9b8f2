"""Writes a corpus to a file, a batch of documents at a time."""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from corpora import records
from corpora.formats import WRITERS
from corpora.formats.base import Files, Writing
from corpora.models import Corpus, Layer, Text
from corpora.reading import FINISHED_WORK, GOLD, documents_read
from corpora.validation import invalid, language_clean
from parallink.accounts.models import User
from parallink.api_types import Body
from parallink.jobs.models import Job
from parallink.jobs.services import job_start
from parallink.progress import Progress, unwatched


class ExportOptions(Body):
    """`settled_only` leaves out texts with no gold yet or with open disputes."""

    format: str = "jsonl"
    language: str | None = None
    kb: str | None = None
    with_annotations: bool = False
    settled_only: bool = False


class ExportReport(msgspec.Struct):
    documents: int = 0
    texts: int = 0
    mentions: int = 0
    notes: list[str] = []


def export_check(corpus: Corpus, options: ExportOptions) -> None:
    if options.format not in WRITERS:
        raise invalid(f"There is no format {options.format!r}. Choose from: {', '.join(WRITERS)}.")
    if options.language:
        options.language = language_clean(options.language)
        if options.language not in corpus.languages:
            raise invalid(
                f"The corpus has no texts in {options.language}; it has {', '.join(corpus.languages)}."
            )
    kb_check(corpus, options.kb)


def kb_check(corpus: Corpus, kb: str | None) -> None:
    if kb and kb not in corpus.all_knowledge_bases:
        known = ", ".join(corpus.all_knowledge_bases)
        raise invalid(f"The corpus does not link to {kb!r}. Choose from: {known}.")


def export_start(*, corpus: Corpus, user: User, options: ExportOptions) -> Job:
    export_check(corpus, options)
    details = [options.language, options.kb, options.with_annotations and "with annotators' work"]
    title = ", ".join(filter(None, [WRITERS[options.format].title, *details]))  # type: ignore[list-item]
    # Its own kind, so that someone who has stopped curating cannot fetch others' work from it.
    kind = "export_with_annotations" if options.with_annotations else "export"
    arguments = {"corpus": corpus.pk, "options": options}
    return job_start(kind=kind, title=title[:200], owner=user, scope=corpus.scope, arguments=arguments)


def export_to_storage(*, job: Job, progress: Progress) -> ExportReport:
    corpus = Corpus.objects.get(pk=job.arguments["corpus"])
    options = msgspec.convert(job.arguments["options"], ExportOptions)
    suffix = WRITERS[options.format].suffix
    name = ".".join(filter(None, [corpus.slug[:50], options.language])) + suffix
    with TemporaryFile() as file:
        report = export_write(
            corpus=corpus, options=options, to=file, zipped=suffix == ".zip", progress=progress
        )
        job.file = default_storage.save(f"exports/{job.pk}-{job.attempt}/{name}", File(file))
    return report


def export_write(
    *,
    corpus: Corpus,
    options: ExportOptions,
    to: IO[bytes],
    zipped: bool = False,
    progress: Progress = unwatched,
) -> ExportReport:
    writer, report = WRITERS[options.format], ExportReport()
    texts = corpus.texts.filter(language=options.language) if options.language else corpus.texts.all()
    settled = corpus.layers.filter(GOLD, state=Layer.State.FINISHED).values("text")
    if options.settled_only:
        texts = texts.filter(pk__in=settled)
    documents = documents_read(texts, GOLD | FINISHED_WORK if options.with_annotations else GOLD, progress)
    writing = Writing(corpus.slug, corpus.knowledge_bases, options.kb)
    _save(writer.write(_counted(documents, options.kb, report), writing), to, zipped)
    report.notes += _gaps(corpus, texts)
    report.notes += [
        f"{writer.title} cannot carry {what}: {count:,} left out."
        for what, count in writing.losses.items()
        if count
    ]
    return report


def _counted(
    documents: Iterable[records.Document], kb: str | None, report: ExportReport
) -> Iterator[records.Document]:
    for document in documents:
        report.documents += 1
        for text in document.texts:
            report.texts += 1
            report.mentions += len(text.mentions or ())
            for layer in [text.mentions or [], *text.annotations.values()] if kb else ():
                for mention in layer:
                    _keep_only(mention, kb or "")
        yield document


def _keep_only(mention: records.Mention, kb: str) -> None:
    mention.links = {kb: mention.links[kb]} if kb in mention.links else {}
    mention.alternatives = [{kb: links[kb]} for links in mention.alternatives or () if kb in links] or None


def _gaps(corpus: Corpus, texts: QuerySet[Text]) -> Iterator[str]:
    gold = corpus.layers.filter(GOLD)
    if count := texts.exclude(pk__in=gold.values("text")).count():
        yield f"Texts with no gold yet, written without mentions: {count:,}."
    if count := texts.filter(pk__in=gold.filter(state=Layer.State.OPEN).values("text")).count():
        yield f"Texts with open disputes, written with only what is agreed: {count:,}."


def _save(files: Files, to: IO[bytes], zipped: bool) -> None:
    if not zipped:
        for _, pieces in files:
            to.writelines(pieces)
        return
    with ZipFile(to, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in files:
            with archive.open(name, "w", force_zip64=not isinstance(pieces, list)) as member:
                member.writelines(pieces)
