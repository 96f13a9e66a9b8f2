import msgspec
from django.conf import settings

from annotator.agreement.measures import Agreement
from annotator.agreement_reports import corpus_agreement
from annotator.gold import VoteReport, corpus_vote
from annotator.parity import ParityReport, corpus_parity
from annotator.projection.accepting import unreviewed_withdraw
from annotator.projection.services import ProjectOptions, ProjectReport, corpus_catch_up, corpus_project
from corpora.models import Corpus
from parallink.jobs.models import Job
from parallink.jobs.runner import handles
from parallink.progress import Progress

FINDINGS_KEPT = 1_000


@handles("vote")
def vote(job: Job, progress: Progress) -> VoteReport:
    corpus = Corpus.objects.get(pk=job.arguments["corpus"])
    return corpus_vote(corpus=corpus, complete_only=job.arguments["complete_only"], progress=progress)


@handles("agreement")
def measure_agreement(job: Job, progress: Progress) -> Agreement:
    return corpus_agreement(Corpus.objects.get(pk=job.arguments["corpus"]), job.arguments["kb"], progress)


@handles("project")
def project(job: Job, progress: Progress) -> ProjectReport:
    corpus = Corpus.objects.get(pk=job.arguments["corpus"])
    options = msgspec.convert(job.arguments["options"], ProjectOptions)
    return corpus_project(corpus=corpus, options=options, encoder=settings.ENCODER, progress=progress)


@handles("advance")
def advance(job: Job, progress: Progress) -> None:
    corpus_catch_up(corpus=Corpus.objects.get(pk=job.arguments), progress=progress)


@handles("withdraw")
def withdraw(job: Job, progress: Progress) -> dict[str, int]:
    return {"removed": unreviewed_withdraw(corpus=Corpus.objects.get(pk=job.arguments))}


@handles("parity")
def check_parity(job: Job, progress: Progress) -> ParityReport:
    corpus = Corpus.objects.get(pk=job.arguments["corpus"])
    return corpus_parity(corpus, job.arguments["variant"], progress, limit=FINDINGS_KEPT)
