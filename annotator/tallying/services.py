"""Voting on a corpus, and previewing what the other method would change."""

from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef

from annotator.models import Dispute
from annotator.tallying.tally import Tally, VoteReport
from annotator.tallying.weights import weights_learn, weights_store
from corpora.models import Corpus, Layer, Text
from corpora.reading import golds_of, text_batches
from corpora.records import Mention
from parallink.accounts.models import User
from parallink.jobs.models import Job
from parallink.jobs.services import job_start
from parallink.progress import Progress, progress_within, unwatched

BATCH = 50
MOST_EXAMPLES = 100
WEIGHTED = Corpus.VoteMethod.WEIGHTED


class VoteOptions(msgspec.Struct, forbid_unknown_fields=True):
    """`complete_only` leaves out texts that still wait for annotators. `annotator` takes only theirs."""

    method: Corpus.VoteMethod | None = None
    complete_only: bool = False
    annotator: str | None = None


def vote_start(*, corpus: Corpus, user: User | None, options: VoteOptions) -> Job:
    arguments = {"corpus": corpus.pk, "options": options}
    return job_start(kind="vote", title="Voting", owner=user, scope=corpus.scope, arguments=arguments)


def corpus_vote(*, corpus: Corpus, options: VoteOptions, progress: Progress = unwatched) -> VoteReport:
    method, weights, texts = (
        (options.method or corpus.VoteMethod(corpus.vote_method)).value,
        None,
        corpus.texts.all(),
    )
    if method == WEIGHTED:
        weights_store(corpus, weights := weights_learn(corpus, progress_within(progress, 0, 30, 100)))
        progress = progress_within(progress, 30, 70, 100)
    if options.annotator is not None:
        texts = texts.filter(Exists(Layer.objects.filter(text=OuterRef("pk"), name=options.annotator)))
    tally = Tally(corpus, method, weights, force=not options.complete_only)
    for ids in text_batches(texts, progress, size=BATCH):
        tally.run(ids)
    return tally.report


class Example(msgspec.Struct):
    document: str
    language: str
    words: str
    before: Mention | None
    after: Mention | None


class VotePreview(msgspec.Struct):
    """What a method would change in the gold. `annotators` has the weighted vote's error rates."""

    method: str
    texts: int = 0
    added: int = 0
    removed: int = 0
    relabelled: int = 0
    disputes_before: int = 0
    disputes_after: int = 0
    examples: list[Example] = []
    annotators: dict[str, Any] = {}


def preview_start(*, corpus: Corpus, user: User, method: str) -> Job:
    arguments = {"corpus": corpus.pk, "method": method}
    return job_start(
        kind="vote_preview", title="Previewing the vote", owner=user, scope=corpus.scope, arguments=arguments
    )


def vote_preview(*, corpus: Corpus, method: str, progress: Progress) -> VotePreview:
    """Each batch is really voted on and then rolled back, so the preview cannot differ from the vote."""
    weights = weights_learn(corpus, progress_within(progress, 0, 30, 100)) if method == WEIGHTED else None
    preview, tally = (
        VotePreview(method, annotators=weights.annotators if weights else {}),
        Tally(corpus, method, weights),
    )
    for ids in text_batches(corpus.texts.all(), progress_within(progress, 30, 70, 100), size=BATCH):
        disputes = Dispute.objects.filter(gold__text__in=ids, decision=None, lead=True)
        with transaction.atomic():
            before = golds_of(ids)
            preview.disputes_before += disputes.count()
            tally.run(ids)
            after = golds_of(ids)
            preview.disputes_after += disputes.count()
            transaction.set_rollback(True)
        for text in ids:
            _compare(preview, text, before.get(text, []), after.get(text, []))
    preview.texts = tally.report.texts
    return preview


def _compare(preview: VotePreview, text_id: int, before: list[Mention], after: list[Mention]) -> None:
    old, new = ({mention.span: mention for mention in mentions} for mentions in (before, after))
    for start, end in sorted(old.keys() | new.keys()):
        was, now = old.get((start, end)), new.get((start, end))
        if was and now and (was.type, was.links, was.variants) == (now.type, now.links, now.variants):
            continue
        preview.added += was is None
        preview.removed += now is None
        preview.relabelled += bool(was and now)
        if len(preview.examples) < MOST_EXAMPLES:
            about = Text.objects.values_list("document__key", "language", "revision__content").get(pk=text_id)
            preview.examples.append(Example(about[0], about[1], about[2][start:end][:200], was, now))
