"""Progress over a corpus."""

import msgspec
from django.db.models import Count, Q

from corpora.mentions import is_unreviewed
from corpora.models import Corpus, Layer
from corpora.reading import FINISHED_WORK, GOLD


class LanguageProgress(msgspec.Struct):
    """`finished` counts annotators' finished layers, and `wanted` the number that the corpus asks for.

    A gold with `unreviewed` projections is not `settled`.
    """

    language: str
    texts: int
    finished: int
    wanted: int
    gold: int
    settled: int
    unreviewed: int


def corpus_progress(corpus: Corpus) -> list[LanguageProgress]:
    unreviewed = GOLD & Q(voted=False, text__projection__isnull=False) & Q(is_unreviewed())
    layers = corpus.layers.values_list("text__language").annotate(
        finished=Count("pk", filter=FINISHED_WORK),
        gold=Count("pk", filter=GOLD),
        closed=Count("pk", filter=GOLD & Q(state=Layer.State.FINISHED)),
        unreviewed=Count("pk", filter=unreviewed),
    )
    counts = {language: rest for language, *rest in layers}
    rows = []
    for language, texts in corpus.texts.values_list("language").annotate(Count("pk")).order_by("language"):
        finished, gold, closed, projected = counts.get(language, (0, 0, 0, 0))
        wanted = texts * corpus.annotators_per_text
        rows.append(LanguageProgress(language, texts, finished, wanted, gold, closed - projected, projected))
    return rows
