"""Brings the stored disputes up to date with a vote."""

from collections import defaultdict
from collections.abc import Collection

from annotator.models import Dispute
from annotator.rivals import Rivalry
from knowledge.text import Span
from parallink.db import json_text, rows_insert

_FIELDS = ("reasons", "cluster", "lead", "doubt", "likeness")


def spans_decided(gold_ids: Collection[int], stage: int) -> dict[int, set[Span]]:
    decided: dict[int, set[Span]] = defaultdict(set)
    rows = Dispute.objects.filter(gold__in=gold_ids, stage=stage, decision__isnull=False)
    for gold, start, end in rows.values_list("gold", "start", "end"):
        decided[gold].add((start, end))
    return decided


def disputes_write(corpus_id: int, stage: int, cases: dict[int, list[Rivalry]]) -> None:
    """`cases` are by gold. A span that stays disputed keeps its row, and with it its discussion."""
    wanted = {
        (gold, *span): (case.reasons, number, span == case.spans[0], case.doubt, case.likeness)
        for gold, found in cases.items()
        for number, case in enumerate(found)
        for span in case.spans
    }
    gone = []
    rows = Dispute.objects.filter(gold__in=cases, stage=stage, decision=None)
    for pk, gold, start, end, *fields in rows.values_list("pk", "gold", "start", "end", *_FIELDS):
        now = wanted.pop((gold, start, end), None)
        if now is None:
            gone.append(pk)
        elif list(now) != fields:
            Dispute.objects.filter(pk=pk).update(**dict(zip(_FIELDS, now, strict=True)))
    Dispute.objects.filter(pk__in=gone).delete()
    new = [(corpus_id, stage, *key, json_text(reasons), *rest) for key, (reasons, *rest) in wanted.items()]
    rows_insert(Dispute, ("corpus_id", "stage", "gold_id", "start", "end", *_FIELDS), new)
