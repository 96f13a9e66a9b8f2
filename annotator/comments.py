"""Annotators' comments and "unsure" flags, gathered for curators."""

import msgspec
from django.db.models import F, QuerySet
from django.db.models.functions import Substr

from corpora.mentions import mentions_having
from corpora.models import Corpus, Mention


class Remark(msgspec.Struct):
    layer: int
    annotator: str
    document: str
    language: str
    start: int
    end: int
    words: str
    unsure: bool
    comment: str


def remarks_of(corpus: Corpus) -> QuerySet[Mention]:
    rows = mentions_having('"unsure":true', '"comment":"').filter(layer__corpus=corpus, layer__staged=None)
    words = Substr("layer__text__revision__content", F("start") + 1, F("end") - F("start"))
    return (
        rows.select_related("layer__text__document")
        .annotate(words=words)
        .order_by("layer__text", "start", "pk")
    )


def remark_of(row: Mention) -> Remark:
    layer, words = row.layer, row.words  # type: ignore[attr-defined]
    place = (layer.pk, layer.name, layer.text.document.key, layer.text.language, row.start, row.end)
    said = row.extras or {}
    return Remark(*place, words[:200], bool(said.get("unsure")), said.get("comment", ""))
