"""The job that keeps a corpus's agreement, and its files."""

import hashlib

import msgspec
from django.db.models import Count, Max
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from annotator.agreement.downloads import DOWNLOADS
from annotator.agreement.results import Agreement
from corpora.exporting import kb_check
from corpora.models import Corpus, Import
from corpora.reading import FINISHED_WORK
from corpora.records import Variant
from knowledge.shelf import index_find
from parallink.accounts.models import User
from parallink.jobs.models import Job
from parallink.jobs.services import job_start


def agreement_job(
    *, corpus: Corpus, user: User, kb: str | None, variant: Variant = "relaxed", retry: bool = True
) -> Job:
    """The job that measures today's finished work. A new one starts only if that work has changed."""
    kb_check(corpus, kb)
    arguments = {"corpus": corpus.pk, "kb": kb, "variant": variant, "basis": _basis(corpus)}
    jobs = Job.objects.filter(scope=corpus.scope, kind="agreement", arguments=arguments)
    if retry:
        jobs = jobs.exclude(state__in=(Job.State.FAILED, Job.State.CANCELLED))
    # Sorting whole rows would make the database copy every result.
    if latest := jobs.order_by("created_at").values_list("pk", flat=True).last():
        return Job.objects.get(pk=latest)
    return job_start(
        kind="agreement", title="Measuring agreement", owner=user, scope=corpus.scope, arguments=arguments
    )


def _basis(corpus: Corpus) -> str:
    """Changes with whatever the figures depend on."""
    work = corpus.layers.filter(FINISHED_WORK)
    state = [
        # A count would miss that one annotator was excluded and another let back in.
        sorted(work.values_list("pk", flat=True)),
        work.aggregate(Max("finished_at")),
        corpus.texts.aggregate(Max("revision")),
        # An import can give documents their domains.
        corpus.imports.filter(state=Import.State.DONE).aggregate(Count("pk"), Max("pk")),
        [corpus.languages, corpus.types, corpus.strict_types],
        [index.summary.version for index in map(index_find, corpus.all_knowledge_bases) if index],
    ]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def job_agreement(job: Job) -> Agreement | None:
    return msgspec.convert(job.result, Agreement) if job.result else None


def agreement_file(corpus: Corpus, result: Agreement, kind: str) -> HttpResponse:
    download = DOWNLOADS[kind]
    name = f"{corpus.slug}-agreement-{result.variant}.{download.suffix}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(
        download.write(result).encode(download.encoding), download.media_type, headers=headers
    )
