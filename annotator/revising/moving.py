"""Moves everything that points into a text along with an edit."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from annotator.gold import states_update
from annotator.models import Dispute, Projection
from annotator.projection.items import Item, items_read
from annotator.revising.trail import mention_moved
from corpora.mentions import mentions_by_layer, mentions_replace
from corpora.models import Layer
from corpora.records import Mention
from corpora.splices import Splicing
from knowledge.text import Span


class Disturbed(msgspec.Struct):
    """A mention that an edit cut. `now` is None if it was set aside, with no span of its own left."""

    layer: int
    was: Mention
    now: Mention | None


class DisturbedDispute(msgspec.Struct):
    """`row` is as it was."""

    row: dict[str, Any]
    now: Span | None


class Disturbance(msgspec.Struct):
    """What undoing the edit must put back."""

    mentions: list[Disturbed] = []
    disputes: list[DisturbedDispute] = []


def layers_move(text_id: int, splicing: Splicing, restoring: Disturbance) -> Disturbance:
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
        for mention in sorted(rest, key=lambda mention: splicing.moved(mention.span).cut):
            now = mention_moved(mention, splicing)
            if now and placed.setdefault(now.span, now) is not now:
                now = None
            if now is None or splicing.moved(mention.span).cut:
                disturbance.mentions.append(Disturbed(layer, mention, now))
        moved[layer] = list(placed.values())
    mentions_replace(moved)
    golds = [layer for layer, kind in kinds.items() if kind == Layer.Kind.GOLD]
    disturbance.disputes = _disputes_move(golds, splicing, restoring.disputes)
    return disturbance


def _disputes_move(
    golds: list[int], splicing: Splicing, restoring: list[DisturbedDispute]
) -> list[DisturbedDispute]:
    disputes, disturbed = Dispute.objects.filter(gold__in=golds), []
    original = {item.row["id"]: (item.row["start"], item.row["end"]) for item in restoring}
    placed: dict[tuple[Span, int], Dispute] = {}
    for values in sorted(disputes.values(), key=lambda row: splicing.moved((row["start"], row["end"])).cut):
        row = Dispute(**values)
        now, cut = splicing.moved(row.span)
        now = original.get(row.pk, now)
        if now and placed.setdefault((now, row.stage), row) is row:
            row.start, row.end = now
        else:
            now = None
        if cut or not now:
            disturbed.append(DisturbedDispute(dict(values), now))
    for row in (Dispute(**item.row) for item in restoring if item.now is None):
        placed.setdefault((row.span, row.stage), row)
    _leads_mend(placed.values())
    disputes.all().delete()
    Dispute.objects.bulk_create(placed.values())
    states_update(golds)
    return disturbed


def _leads_mend(rows: Iterable[Dispute]) -> None:
    """A case may have lost or regained its first span."""
    cases = set()
    for row in sorted(rows, key=lambda row: row.span):
        case = row.stage, row.cluster, row.decision_id
        row.lead = bool(row.reasons) and case not in cases
        cases.add(case)


def projections_move(
    edits: dict[int, Splicing], document_id: int, restoring: dict[str, Any]
) -> dict[str, Any]:
    """`edits` are by text. Gives what an undo needs, which puts back all that has not changed since."""
    rows, undoing = Projection.objects.select_for_update(no_key=True, of=["self"]), {}
    for row in rows.filter(text__document=document_id):
        before = items_read(row.items)
        was, became = map(items_read, restoring.get(str(row.pk), ([], [])))
        ours, theirs = (edits.get(text) or Splicing("", []) for text in (row.pk, row.source_id))
        row.items = was if was and became == before else list(_items_moved(before, ours, theirs))
        row.save(update_fields=["items"])
        if any(ours.moved(item.span or (0, 0)).cut or theirs.moved(item.source.span).cut for item in before):
            undoing[str(row.pk)] = before, row.items
    return undoing


def _items_moved(items: list[Item], target: Splicing, source: Splicing) -> Iterator[Item]:
    """A source that was cut differs from its item, and so gets another look."""
    taken = set()
    for item in items:
        span = item.span and target.moved(item.span).span
        span = None if span in taken else span
        taken.add(span)
        # With its words gone, a source keeps a span before the text, where no mention can match it.
        start, end = source.moved(item.source.span).span or (-item.source.end, -item.source.start)
        if start >= 0 or span:
            yield replace(item, span=span, source=replace(item.source, start=start, end=end))
