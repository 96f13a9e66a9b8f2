"""Writes the vote's result to the gold, around whatever curators have decided."""

from collections import defaultdict
from collections.abc import Collection

import msgspec
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from annotator.models import Dispute, Edit
from annotator.voting import Verdict, vote
from corpora.alignment.services import corpus_advance
from corpora.knowledge import reconcilers_for
from corpora.mentions import mentions_by_layer, mentions_replace
from corpora.models import Corpus, Layer, Text
from corpora.reading import FINISHED_WORK, GOLD, REVIEWS, layers_by_text, text_batches
from corpora.records import Mention
from knowledge.text import Span
from parallink.accounts.models import User
from parallink.db import json_text, rows_insert
from parallink.jobs.models import Job
from parallink.jobs.services import job_start
from parallink.progress import Progress, unwatched

VOTE_BATCH = 50


class VoteReport(msgspec.Struct):
    """Texts are left alone if their gold was `imported`, or while an annotator has them `reopened`."""

    texts: int = 0
    mentions: int = 0
    disputes: int = 0
    decided: int = 0
    imported: int = 0
    reopened: int = 0


def texts_lock(text_ids: Collection[int]) -> dict[int, str]:
    """Taken before any of the texts' layers is locked. Gives their languages."""
    texts = Text.with_staged.select_for_update(no_key=True).filter(pk__in=text_ids).order_by("pk")
    return dict(texts.values_list("pk", "language"))


def texts_complete(corpus: Corpus) -> QuerySet[Text]:
    """Texts that enough annotators have finished, or that have been voted on before."""
    layers = Layer.objects.filter(text=OuterRef("pk"))
    finished = Subquery(
        layers.filter(FINISHED_WORK).values("text").annotate(count=Count("pk")).values("count")
    )
    voted = Exists(layers.filter(GOLD, voted=True))
    return corpus.texts.alias(finished=finished).filter(voted | Q(finished__gte=corpus.annotators_per_text))


def vote_start(*, corpus: Corpus, user: User, complete_only: bool = False) -> Job:
    arguments = {"corpus": corpus.pk, "complete_only": complete_only}
    return job_start(kind="vote", title="Voting", owner=user, scope=corpus.scope, arguments=arguments)


def corpus_vote(*, corpus: Corpus, complete_only: bool = False, progress: Progress = unwatched) -> VoteReport:
    report = VoteReport()
    texts = texts_complete(corpus) if complete_only else corpus.texts.all()
    for ids in text_batches(texts, progress, size=VOTE_BATCH):
        texts_vote(corpus=corpus, text_ids=ids, report=report)
    return report


@transaction.atomic
def texts_vote(*, corpus: Corpus, text_ids: list[int], report: VoteReport | None = None) -> None:
    report = report or VoteReport()
    languages = texts_lock(text_ids)
    work = layers_by_text(text_ids, FINISHED_WORK)
    golds = _golds_to_write(corpus, list(work), report)
    unanimous, reconciler = corpus.vote_rule == Corpus.VoteRule.UNANIMITY, reconcilers_for(corpus)
    verdicts = {
        gold: vote(list(work[text].values()), unanimous=unanimous, reconcile=reconciler(languages[text]))
        for text, gold in golds.items()
    }
    decided = _disputes_write(corpus, verdicts, report)
    reviewed = set(
        Layer.objects.filter(FINISHED_WORK, REVIEWS, text__in=golds).values_list("text", flat=True)
    )
    _mentions_write(verdicts, decided, {golds[text] for text in reviewed}, report)
    Layer.objects.filter(pk__in=verdicts, voted=False).update(voted=True)
    states_update(list(verdicts))
    report.texts += len(verdicts)
    if corpus.chain and corpus.pivot_language in languages.values():
        corpus_advance(corpus)


def golds_ensure(corpus: Corpus, text_ids: Collection[int]) -> dict[int, int]:
    """Each text's gold layer, locked, and made if needed. The texts must be locked."""
    existing = Layer.objects.select_for_update(no_key=True).filter(GOLD, text__in=text_ids)
    golds = dict(existing.values_list("text", "pk"))
    new = sorted(text for text in text_ids if text not in golds)
    rows = [(corpus.pk, text, "gold", "", "finished", False) for text in new]
    columns = ("corpus_id", "text_id", "kind", "name", "state", "imported")
    return golds | dict(zip(new, rows_insert(Layer, columns, rows), strict=True))


@transaction.atomic
def gold_begin(*, corpus: Corpus, text: Text) -> int:
    """An empty gold for a curator to fill. What they mark there stays, whatever a later vote says."""
    texts_lock([text.pk])
    return golds_ensure(corpus, [text.pk])[text.pk]


def _golds_to_write(corpus: Corpus, text_ids: list[int], report: VoteReport) -> dict[int, int]:
    """Each text's gold layer, but for the texts whose gold must stay as it is."""
    golds, layers = golds_ensure(corpus, text_ids), Layer.objects.filter(text__in=text_ids)
    states = layers.filter(GOLD).values_list("text", "imported", "voted")
    # A vote without someone who has only reopened their work would hand the gold to the others.
    reopened = layers.filter(state=Layer.State.OPEN, finished_at__isnull=False)
    waiting = set(reopened.values_list("text", flat=True))
    for text, imported, voted in states:
        if imported or (voted and text in waiting):
            report.imported += imported
            report.reopened += not imported
            del golds[text]
    return golds


def _disputes_write(corpus: Corpus, verdicts: dict[int, Verdict], report: VoteReport) -> dict[int, set[Span]]:
    """Bring the open disputes up to date, keeping their ids, and return the decided spans."""
    wanted = {
        (gold, span): why for gold, verdict in verdicts.items() for span, why in verdict.disputes.items()
    }
    decided: dict[int, set[Span]] = defaultdict(set)
    gone = []
    columns = ("pk", "gold", "start", "end", "reasons", "decision")
    for pk, gold, start, end, reasons, decision in Dispute.objects.filter(gold__in=verdicts).values_list(
        *columns
    ):
        now = wanted.pop((gold, (start, end)), None)
        if decision:
            decided[gold].add((start, end))
            report.decided += 1
        elif now is None:
            gone.append(pk)
        else:
            report.disputes += 1
            if now != reasons:
                Dispute.objects.filter(pk=pk).update(reasons=now)
    Dispute.objects.filter(pk__in=gone).delete()
    rows = [(corpus.pk, gold, *span, json_text(reasons)) for (gold, span), reasons in wanted.items()]
    report.disputes += len(rows_insert(Dispute, ("corpus_id", "gold_id", "start", "end", "reasons"), rows))
    return decided


def _mentions_write(
    verdicts: dict[int, Verdict], decided: dict[int, set[Span]], reviewed: set[int], report: VoteReport
) -> None:
    """Accepted projections stay until a vote covers their span, or includes a review."""
    changed: dict[int, list[Mention]] = {}
    for gold, current in mentions_by_layer(verdicts).items():
        mentions, spans = verdicts[gold].gold, decided.get(gold, set())
        if gold not in reviewed and (projected := {m.span for m in current if m.unreviewed}):
            spans = spans | (projected - verdicts[gold].disputes.keys() - {m.span for m in mentions})
        if spans:
            mentions = [mention for mention in mentions if mention.span not in spans]
            mentions += [mention for mention in current if mention.span in spans]
            mentions.sort(key=lambda mention: mention.span)
        report.mentions += len(mentions)
        if mentions != current:
            changed[gold] = mentions
    mentions_replace(changed)


def states_update(gold_ids: list[int]) -> None:
    disputed = Exists(Dispute.objects.filter(gold=OuterRef("pk"), decision=None))
    golds = Layer.with_staged.filter(pk__in=gold_ids)
    golds.filter(disputed, state=Layer.State.FINISHED).update(state=Layer.State.OPEN)
    golds.filter(~disputed, state=Layer.State.OPEN).update(state=Layer.State.FINISHED)


def decisions_record(*, gold: Layer, edit: Edit, spans: set[Span], undone: Edit | None = None) -> None:
    """Make spans a curator's. Undoing the edit that did so hands them back to the vote."""
    for start, end in sorted(spans):
        dispute, _ = Dispute.objects.get_or_create(corpus_id=gold.corpus_id, gold=gold, start=start, end=end)
        if dispute.decision_id is None:
            dispute.decision = edit
        elif undone and dispute.decision_id == undone.pk:
            dispute.decision = None
        if dispute.decision_id or dispute.reasons:
            dispute.save(update_fields=["decision"])
        else:
            dispute.delete()
    states_update([gold.pk])
    if (
        gold.state == Layer.State.OPEN
        and gold.corpus.chain
        and not gold.disputes.filter(decision=None).exists()
    ):
        corpus_advance(gold.corpus)
