"""What projection misses, measured on the texts that were annotated from scratch instead."""

from collections import Counter

import msgspec
from django.db.models import Exists, OuterRef

from annotator.projection.items import same_entity
from annotator.projection.reading import Carried, projections_of
from corpora.alignment.documents import parallel_batches
from corpora.models import Corpus, Layer
from corpora.reading import GOLD, REVIEWS, golds_of
from corpora.records import Mention
from parallink.accounts.models import User
from parallink.jobs.models import Job
from parallink.jobs.services import job_start
from parallink.progress import Progress

MOST_NAMES = 10


class Misses(msgspec.Struct):
    """Of the gold's `mentions`, projection offered some `exactly`, some only as an entity `elsewhere` in the
    sentence or unplaced, and `missed` the rest. `spurious` projections are in no gold.
    """

    texts: int = 0
    mentions: int = 0
    exactly: int = 0
    elsewhere: int = 0
    missed: int = 0
    spurious: int = 0
    missed_share: float | None = None
    missed_names: Counter[str] = msgspec.field(default_factory=Counter)

    def add(self, projection: Carried, gold: list[Mention]) -> None:
        document, self.texts, self.mentions = projection.document, self.texts + 1, self.mentions + len(gold)
        free = document.by_group(projection.target, gold)
        items = [(item, group) for item, group in projection.items if item.change != "removed"]
        for exactly in (True, False):
            for item, group in list(items):
                alike = [m for m in free.get(group, ()) if same_entity(item.mention(m.span), m)]
                if found := next((m for m in alike if m.span == item.span or not exactly), None):
                    free[group].remove(found)
                    items.remove((item, group))
                    self.exactly, self.elsewhere = self.exactly + exactly, self.elsewhere + (not exactly)
        self.spurious += len(items)
        self.missed_names.update(
            document.sides[projection.target].words(m.span) for rest in free.values() for m in rest
        )
        self.missed = self.mentions - self.exactly - self.elsewhere


def misses_start(*, corpus: Corpus, user: User) -> Job:
    return job_start(
        kind="misses", title="Measuring projection", owner=user, scope=corpus.scope, arguments=corpus.pk
    )


def corpus_misses(corpus: Corpus, progress: Progress) -> dict[str, Misses]:
    """By language."""
    layers = Layer.objects.filter(text=OuterRef("pk"))
    settled = Exists(layers.filter(GOLD, voted=True, state=Layer.State.FINISHED))
    texts = corpus.texts.filter(settled, ~Exists(layers.filter(REVIEWS)), projection__isnull=False)
    wanted, found = set(texts.values_list("pk", flat=True)), dict[str, Misses]()
    for documents in parallel_batches(texts, progress):
        golds = golds_of([side.id for document in documents for side in document.sides.values()])
        for text, projection in projections_of(documents, golds).items():
            if text in wanted:
                gold = [mention for mention in golds[text] if not mention.unreviewed]
                found.setdefault(projection.target, Misses()).add(projection, gold)
    for misses in found.values():
        misses.missed_names = Counter(dict(misses.missed_names.most_common(MOST_NAMES)))
        misses.missed_share = misses.missed / misses.mentions if misses.mentions else None
    return dict(sorted(found.items()))
