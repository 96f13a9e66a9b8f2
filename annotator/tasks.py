from annotator.agreement.measures import Agreement
from annotator.gold import VoteReport, corpus_vote
from annotator.reports import corpus_agreement
from corpora.models import Corpus
from parallink.jobs.models import Job
from parallink.jobs.runner import handles
from parallink.progress import Progress


@handles("vote")
def vote(job: Job, progress: Progress) -> VoteReport:
    corpus = Corpus.objects.get(pk=job.arguments["corpus"])
    return corpus_vote(corpus=corpus, complete_only=job.arguments["complete_only"], progress=progress)


@handles("agreement")
def measure_agreement(job: Job, progress: Progress) -> Agreement:
    return corpus_agreement(Corpus.objects.get(pk=job.arguments["corpus"]), job.arguments["kb"], progress)
