"""Progress over a corpus."""

import msgspec
from django.db.models import Count, Q

from corpora.models import Corpus, Layer
from corpora.reading import FINISHED_WORK, GOLD


class LanguageProgress(msgspec.Struct):
    """`finished` counts annotators' finished layers, and `wanted` the number that the corpus asks for."""

    language: str
    texts: int
    finished: int
    wanted: int
    gold: int
    settled: int


def corpus_progress(corpus: Corpus) -> list[LanguageProgress]:
    layers = corpus.layers.values("text__language").annotate(
        finished=Count("pk", filter=FINISHED_WORK),
        gold=Count("pk", filter=GOLD),
        settled=Count("pk", filter=GOLD & Q(state=Layer.State.FINISHED)),
    )
    counts = {row["text__language"]: (row["finished"], row["gold"], row["settled"]) for row in layers}
    rows = []
    for language, texts in corpus.texts.values_list("language").annotate(Count("pk")).order_by("language"):
        finished, gold, settled = counts.get(language, (0, 0, 0))
        rows.append(
            LanguageProgress(language, texts, finished, texts * corpus.annotators_per_text, gold, settled)
        )
    return rows
