"""Moves everything that points into a text along with an edit."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from annotator.gold import states_update
from annotator.models import Dispute, Projection
from annotator.projection.items import Item, items_read
from annotator.revising.trail import mention_moved
from corpora.mentions import mentions_by_layer, mentions_replace
from corpora.models import Layer
from corpora.records import Mention
from corpora.splices import Splice, span_moved
from knowledge.text import Span


class Disturbed(msgspec.Struct):
    """A mention that an edit cut. `now` is None if it was set aside, with no span of its own left."""

    layer: int
    was: Mention
    now: Mention | None


class DisturbedDispute(msgspec.Struct):
    gold: int
    was: Span
    now: Span | None
    reasons: list[str]
    decision: int | None


class Disturbance(msgspec.Struct):
    """What undoing the edit must put back."""

    mentions: list[Disturbed] = []
    disputes: list[DisturbedDispute] = []


def layers_move(text_id: int, splices: Sequence[Splice], restoring: Disturbance) -> Disturbance:
    layers = Layer.objects.select_for_update(no_key=True).filter(text=text_id).order_by("pk")
    kinds, disturbance = dict(layers.values_list("pk", "kind")), Disturbance()
    moved = {}
    for layer, mentions in mentions_by_layer(kinds).items():
        undone = [
            item for item in restoring.mentions if item.layer == layer and item.now in (None, *mentions)
        ]
        placed = {item.was.span: item.was for item in undone}
        rest = [mention for mention in mentions if all(mention != item.now for item in undone)]
        # Where two come to share a span, the one whose words are unchanged keeps it.
        for mention in sorted(rest, key=lambda mention: span_moved(mention.span, splices).cut):
            now = mention_moved(mention, splices)
            if now and placed.setdefault(now.span, now) is not now:
                now = None
            if now is None or span_moved(mention.span, splices).cut:
                disturbance.mentions.append(Disturbed(layer, mention, now))
        moved[layer] = list(placed.values())
    mentions_replace(moved)
    golds = [layer for layer, kind in kinds.items() if kind == Layer.Kind.GOLD]
    disturbance.disputes = _disputes_move(golds, splices, restoring.disputes)
    return disturbance


def _disputes_move(
    golds: list[int], splices: Sequence[Splice], restoring: list[DisturbedDispute]
) -> list[DisturbedDispute]:
    disputes, disturbed = Dispute.objects.filter(gold__in=golds), []
    original = {item.now: item.was for item in restoring if item.now}
    placed: dict[Span, Dispute] = {}
    for row in sorted(disputes, key=lambda row: span_moved(row.span, splices).cut):
        was, (now, cut) = row.span, span_moved(row.span, splices)
        now = original.get(was, now)
        if now and placed.setdefault(now, row) is row:
            row.start, row.end = now
        else:
            now = None
        if cut or not now:
            disturbed.append(DisturbedDispute(row.gold_id, was, now, row.reasons, row.decision_id))
    for item in (item for item in restoring if item.now is None and item.was not in placed):
        corpus = Layer.objects.values_list("corpus", flat=True).get(pk=item.gold)
        where = {"corpus_id": corpus, "gold_id": item.gold, "start": item.was[0], "end": item.was[1]}
        placed[item.was] = Dispute(**where, reasons=item.reasons, decision_id=item.decision)
    disputes.all().delete()
    Dispute.objects.bulk_create(placed.values())
    states_update(golds)
    return disturbed


def projections_move(splices: dict[int, Sequence[Splice]], document_id: int) -> None:
    """`splices` are by text. A source that was cut differs from its item, and so gets another look."""
    for row in Projection.objects.select_for_update(no_key=True, of=["self"]).filter(
        text__document=document_id
    ):
        ours, theirs = splices.get(row.pk, ()), splices.get(row.source_id, ())
        items = [_item_moved(item, ours, theirs) for item in items_read(row.items)]
        row.items = [item for item in items if item]
        row.save(update_fields=["items"])


def _item_moved(item: Item, target: Sequence[Splice], source: Sequence[Splice]) -> Item | None:
    span = item.span and span_moved(item.span, target).span
    start, end = span_moved(item.source.span, source).span or (-item.source.end, -item.source.start)
    # With its words gone, a source keeps a span before the text, where no mention can match it.
    if start < 0 and not span:
        return None
    return replace(item, span=span, source=replace(item.source, start=start, end=end))
