"""Agreement over a corpus."""

from django.db.models import Count, Max

from annotator.agreement.measures import Agreement, AgreementCounter
from corpora.exporting import kb_check
from corpora.knowledge import reconcilers_for
from corpora.models import Corpus, Text
from corpora.reading import FINISHED_WORK, REVIEWS, layers_by_text, text_batches
from knowledge.shelf import index_find
from parallink.accounts.models import User
from parallink.jobs.models import Job
from parallink.jobs.services import job_start
from parallink.progress import Progress, unwatched


def corpus_agreement(corpus: Corpus, kb: str | None = None, progress: Progress = unwatched) -> Agreement:
    """Reviews are left out: people who accept the same suggestions agree without having judged alike."""
    kb_check(corpus, kb)
    counter, reconciler = AgreementCounter(), reconcilers_for(corpus)
    for ids in text_batches(corpus.texts.all(), progress):
        layers = layers_by_text(ids, FINISHED_WORK & ~REVIEWS)
        texts = Text.objects.filter(pk__in=layers).values_list("pk", "language", "revision__content")
        for pk, language, content in texts:
            counter.add(
                content,
                layers[pk],
                [kb] if kb else corpus.knowledge_bases(language),
                only=bool(kb),
                reconcile=reconciler(language),
            )
    return counter.result()


def agreement_job(*, corpus: Corpus, user: User, kb: str | None, retry: bool = True) -> Job:
    """The job that measures today's finished work. A new one starts only if that work has changed."""
    kb_check(corpus, kb)
    work = corpus.layers.filter(FINISHED_WORK).aggregate(Count("pk"), Max("pk"), Max("finished_at"))
    versions = [index.summary.version for index in map(index_find, corpus.all_knowledge_bases) if index]
    arguments = {"corpus": corpus.pk, "kb": kb, "basis": str([*work.values(), corpus.languages, versions])}
    jobs = Job.objects.filter(scope=corpus.scope, kind="agreement", arguments=arguments)
    if retry:
        jobs = jobs.exclude(state__in=(Job.State.FAILED, Job.State.CANCELLED))
    return jobs.order_by("created_at").last() or job_start(
        kind="agreement", title="Measuring agreement", owner=user, scope=corpus.scope, arguments=arguments
    )
