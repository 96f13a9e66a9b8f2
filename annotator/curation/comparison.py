"""All layers of a text side by side, and where each of the gold's mentions came from."""

from bisect import bisect_right
from typing import Literal

import msgspec

from annotator.curation.cases import work_shown
from annotator.models import Dispute
from corpora.mentions import mentions_by_layer
from corpora.models import Corpus, Layer, Text
from corpora.reading import FINISHED_WORK, GOLD, REVIEWS, layers_by_text
from corpora.records import Mention
from knowledge.text import Span

Kind = Literal["imported", "projected", "majority", "weighted", "curator", "second_vote"]


class Origin(msgspec.Struct):
    """`marked` of `voters` had the span. `by` is the curator who decided it, or put it to a second vote."""

    kind: Kind
    marked: int
    voters: int
    by: str | None
    projected_from: str | None


class ComparedSpan(msgspec.Struct):
    """`marks` follow the comparison's `layers`. `dispute` is the id of the span's case, if it has had one."""

    start: int
    end: int
    words: str
    sentence: int
    gold: Mention | None
    origin: Origin | None
    marks: list[Mention | None]
    dispute: int | None
    open: bool


class Comparison(msgspec.Struct):
    layers: list[str]
    spans: list[ComparedSpan]


def comparison_of(corpus: Corpus, text: Text) -> Comparison:
    work = work_shown(corpus, text.pk, layers_by_text([text.pk], FINISHED_WORK)[text.pk])
    names = [*work[False], *(f"{name}, linking" for name in work[True])]
    layers = [
        {mention.span: mention for mention in layer}
        for layer in (*work[False].values(), *work[True].values())
    ]
    layer = text.layers.filter(GOLD).first()
    gold = {mention.span: mention for mention in mentions_by_layer([layer.pk])[layer.pk]} if layer else {}
    disputes = list(Dispute.objects.filter(gold=layer).select_related("decision__author").order_by("stage"))
    leads = {(row.stage, row.cluster, row.decision_id): row.pk for row in disputes if row.lead}
    cases = {row.span: row for row in disputes if row.reasons}
    decisions = {row.span: row.decision for row in disputes if row.decision}
    source = Text.objects.filter(pk=text.pk).values_list("projection__source__language", flat=True).get()
    reviewed = bool(source) and text.layers.filter(FINISHED_WORK, REVIEWS).exists()
    starts, spans = [start for start, _ in text.revision.sentences], []

    def origin(span: Span, layer: Layer) -> Origin:
        decision, voters = decisions.get(span), layers[: len(work[False])]
        kinds: list[tuple[object, Kind]] = [
            (decision and decision.action == "poll", "second_vote"),
            (decision, "curator"),
            (gold[span].unreviewed, "projected"),
            (layer.imported, "imported"),
            (layer.weighted, "weighted"),
        ]
        kind: Kind = next((kind for holds, kind in kinds if holds), "majority")
        by, carried = decision.author.username if decision else None, reviewed or kind == "projected"
        return Origin(
            kind, sum(span in marks for marks in voters), len(voters), by, source if carried else None
        )

    for span in sorted(set(gold).union(*layers), key=lambda span: (span[0], -span[1])):
        case = cases.get(span)
        spans.append(
            ComparedSpan(
                *(*span, text.revision.content[span[0] : span[1]], max(0, bisect_right(starts, span[0]) - 1)),
                gold=gold.get(span),
                origin=origin(span, layer) if layer and span in gold else None,
                marks=[marks.get(span) for marks in layers],
                dispute=leads.get((case.stage, case.cluster, case.decision_id)) if case else None,
                open=bool(case and not case.decision_id),
            )
        )
    return Comparison(names, spans)
