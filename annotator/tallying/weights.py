"""What the weighted vote has learnt about a corpus's annotators."""

from typing import TYPE_CHECKING

import msgspec
from django.db.models import Exists, OuterRef

from annotator.models import Weighting
from corpora.knowledge import reconcilers_for
from corpora.models import Corpus, Layer, Text
from corpora.reading import FINISHED_WORK, FROM_SCRATCH, LINKING, layers_by_text, text_batches
from corpora.records import author_and_stage
from parallink.progress import Progress, unwatched

if TYPE_CHECKING:
    from annotator.weighing.weighted import Weights

MOST_TEXTS = 1_500


def weights_learn(corpus: Corpus, progress: Progress = unwatched) -> "Weights":
    """From an even sample of the finished work. Reviews say too little about a person's own judgement."""
    from annotator.weighing.weighted import Ballot, learn

    worked = corpus.texts.filter(Exists(Layer.objects.filter(FINISHED_WORK, text=OuterRef("pk"))))
    ids = [pk for batch in text_batches(worked) for pk in batch]
    count, ballots, reconciler = min(len(ids), MOST_TEXTS), [], reconcilers_for(corpus)
    sample = [ids[number * len(ids) // count] for number in range(count)]
    for start in range(0, count, 500):
        batch = sample[start : start + 500]
        texts = list(
            Text.objects.filter(pk__in=batch)
            .order_by("pk")
            .values_list("pk", "language", "revision__content")
        )
        for stage in (FROM_SCRATCH, LINKING):
            work = layers_by_text(batch, FINISHED_WORK & stage)
            ballots += [
                Ballot(
                    content,
                    {author_and_stage(key)[0]: marks for key, marks in work[pk].items()},
                    reconciler(tag),
                )
                for pk, tag, content in texts
                if pk in work
            ]
    return learn(ballots, progress)


def weights_store(corpus: Corpus, weights: "Weights") -> None:
    Weighting.objects.update_or_create(corpus=corpus, defaults={"weights": weights})


def weights_stored(corpus: Corpus) -> "Weights":
    """Before any have been learnt, everyone weighs the same."""
    from annotator.weighing.weighted import Weights, learn

    stored = Weighting.objects.filter(corpus=corpus).values_list("weights", flat=True).first()
    return msgspec.convert(stored, Weights) if stored else learn([])
