"""Writing projections straight to the gold, and taking back those that nobody has looked at."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from msgspec.structs import replace

from annotator.gold import empty_golds_delete, golds_ensure, texts_lock
from annotator.models import Dispute
from annotator.projection.reading import Carried
from corpora.mentions import mention_values, mentions_by_layer, mentions_insert, mentions_replace
from corpora.models import Corpus, Layer
from corpora.reading import FINISHED_WORK, GOLD, REVIEWS, text_batches
from knowledge.text import Span
from parallink.accounts.models import User
from parallink.jobs.models import Job
from parallink.jobs.services import job_start


def projections_accept(corpus: Corpus, projections: dict[int, Carried]) -> int:
    """Only adds. What reviewers have voted on, and spans that are a curator's, are left alone."""
    settled = Layer.objects.filter(GOLD, text=OuterRef("text"), voted=True)
    reviewed = Layer.objects.filter(FINISHED_WORK, REVIEWS, Exists(settled), text__in=projections)
    golds = golds_ensure(corpus, projections.keys() - set(reviewed.values_list("text", flat=True)))
    barred: dict[int, set[Span]] = {gold: set() for gold in golds.values()}
    for gold, start, end in Dispute.objects.filter(gold__in=barred).values_list("gold", "start", "end"):
        barred[gold].add((start, end))
    present, added = mentions_by_layer(barred), {}
    for text, gold in golds.items():
        carried = projections[text]
        items = zip(carried.items, carried.states(present[gold], barred[gold]), strict=True)
        added[gold] = {
            item.span: item.mention(item.span) for (item, _), state in items if state == "open" and item.span
        }
    mentions_insert(
        (gold, [mention_values(replace(mention, unreviewed=True)) for mention in mentions.values()])
        for gold, mentions in added.items()
    )
    return sum(map(len, added.values()))


def withdraw_start(*, corpus: Corpus, user: User) -> Job:
    title = "Removing unreviewed mentions"
    return job_start(kind="withdraw", title=title, owner=user, scope=corpus.scope, arguments=corpus.pk)


def unreviewed_withdraw(*, corpus: Corpus) -> int:
    removed = 0
    for ids in text_batches(corpus.texts.filter(projection__isnull=False), size=200):
        with transaction.atomic():
            texts_lock(ids)
            golds = Layer.objects.select_for_update(no_key=True).filter(GOLD, text__in=ids)
            before = mentions_by_layer(list(golds.values_list("pk", flat=True)))
            after = {gold: [m for m in mentions if not m.unreviewed] for gold, mentions in before.items()}
            mentions_replace({gold: after[gold] for gold in after if after[gold] != before[gold]})
            removed += sum(len(before[gold]) - len(after[gold]) for gold in after)
            empty_golds_delete(after)
    return removed
