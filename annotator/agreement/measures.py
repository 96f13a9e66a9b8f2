"""Measures agreement over all the work, and by variant, language, domain, annotator and pair."""

from itertools import combinations
from typing import Any

import numpy as np

from annotator.agreement.arrays import Array, sums
from annotator.agreement.bootstrap import Grouping
from annotator.agreement.counting import Counts, count_step
from annotator.agreement.disputed import most_disputed, span_names
from annotator.agreement.heat import heat_map
from annotator.agreement.parts import Ratios, parts_of
from annotator.agreement.results import STEPS, Agreement, Annotator, Pair, Slice, StepName, Suggested, Untyped
from annotator.agreement.work import Column, Work
from corpora.records import Variant
from corpora.variants import VARIANTS

MAX_NAMES_FOR_ALL_PAIRS = 20
# A crowd of 500 can have 124,750 pairs, most of which share a text or two.
MAX_PAIRS = 2_000
_Steps = dict[StepName, Counts]


def measure(work: Work, variant: Variant = "relaxed", *, all_pairs: bool = False) -> Agreement:
    # The other variant comes first, so that its counts are gone before these are made.
    overall = {other: _overall(work, _count(work, other)) for other in VARIANTS if other != variant}
    counts = _count(work, variant)
    whole = overall[variant] = _overall(work, counts)
    by_meeting = {step: counts[step].by_meeting() for step in STEPS}
    annotators = _annotators(work, by_meeting, variant)
    pairs = _pairs(work, by_meeting, None if all_pairs else MAX_PAIRS)
    names = span_names(work)
    return Agreement(
        **whole,
        documents=len(np.unique(work.panels.document)),
        annotators=list(work.layer_annotator.names),
        variant=variant,
        suggested=_suggested(work, variant, np.zeros_like(work.layer_panel), 1)[0],
        untyped=_untyped(work),
        pairs_left_out=max(0, len(work.pairs[0]) - len(pairs)),
        by_variant=[Slice(name=name, **overall[name]) for name in VARIANTS],
        by_language=_slices(work, counts, work.panels.language, whole),
        by_domain=_slices(work, counts, work.panels.domain, whole),
        by_annotator=annotators,
        pairs=pairs,
        disputed={step: most_disputed(step, counts[step], names) for step in STEPS},
        heat_map=heat_map(work, by_meeting, annotators),
    )


def _count(work: Work, variant: Variant) -> _Steps:
    return {step: count_step(work, step, variant) for step in STEPS}


def _by_group(work: Work, counts: _Steps, group: Array, size: int) -> list[dict[str, Any]]:
    panels = np.arange(len(group))
    ratios = {step: counts[step].by_panel(group) for step in STEPS}
    return list(parts_of(work, ratios, panels, Grouping(panels, group, size)))


def _overall(work: Work, counts: _Steps) -> dict[str, Any]:
    return _by_group(work, counts, np.zeros_like(work.panels.text), 1)[0]


def _slices(work: Work, counts: _Steps, by: Column, whole: dict[str, Any]) -> list[Slice]:
    parts = _by_group(work, counts, by.codes, len(by.names)) if len(by.names) > 1 else [whole] * len(by.names)
    slices = [Slice(name=name, **part) for name, part in zip(by.names, parts, strict=True)]
    return sorted(slices, key=lambda part: part.name)


def _annotators(work: Work, by_meeting: Ratios, variant: Variant) -> list[Annotator]:
    names, meetings = work.layer_annotator.names, np.arange(len(work.meeting_panel))
    grouping = Grouping(np.tile(meetings, 2), np.concatenate(work.meeting_annotators), len(names))
    parts = parts_of(work, by_meeting, work.meeting_panel, grouping, per_pair=True)
    shares = _suggested(work, variant, work.layer_annotator.codes, len(names))
    annotators = [
        Annotator(name=name, suggested=share, **part)
        for name, share, part in zip(names, shares, parts, strict=True)
    ]
    return sorted(annotators, key=lambda annotator: (not annotator.texts, -(annotator.recognition.f1 or 0)))


def _pairs(work: Work, by_meeting: Ratios, limit: int | None) -> list[Pair]:
    """Those who met most often; in a small team, also those who never met."""
    names, (first, second, pair) = work.layer_annotator.names, work.pairs
    met = list(zip(first.tolist(), second.tolist(), strict=True))
    if len(names) <= MAX_NAMES_FOR_ALL_PAIRS:
        listed = list(combinations(range(len(names)), 2))
    else:
        listed = sorted(met[code] for code in np.argsort(-np.bincount(pair), kind="stable")[:limit])
    places = {key: place for place, key in enumerate(listed)}
    group = np.array([places.get(key, -1) for key in met], int)[pair]
    rows = np.flatnonzero(group >= 0)
    parts = parts_of(work, by_meeting, work.meeting_panel, Grouping(rows, group[rows], len(listed)))
    return [
        Pair(annotators=(names[one], names[other]), **part)
        for (one, other), part in zip(listed, parts, strict=True)
    ]


def _suggested(work: Work, variant: Variant, layer_group: Array, size: int) -> list[Suggested]:
    kept = work.mentions.within[variant]
    group = layer_group[work.mentions.layer[kept]]
    accepted, mentions = (
        sums(group, values, size).tolist() for values in (work.mentions.suggested[kept], None)
    )
    return [
        Suggested(accepted=int(part), mentions=int(whole), share=part / whole if whole else None)
        for part, whole in zip(accepted, mentions, strict=True)
    ]


def _untyped(work: Work) -> Untyped:
    panels = work.panels
    touched, usable = (set(panels.text[rows].tolist()) for rows in (panels.untyped, panels.within["strict"]))
    return Untyped(partly=len(touched & usable), wholly=len(touched - usable))
