"""What is rated at each step: characters and spans for recognition, marked spans for links and types."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.agreement import coefficients
from annotator.agreement.arrays import Array, distinct, distinct_pairs, pairs_within, ranges, sums
from annotator.agreement.coefficients import Items, Judgements, Ratings, Ratio
from annotator.agreement.results import StepName
from annotator.agreement.work import UNLABELLED, Column, Work
from corpora.records import Variant


class Marks(NamedTuple):
    """The mentions that answer a step's question, in order of span and layer."""

    span: Array
    layer: Array
    label: Column


class Rated(NamedTuple):
    """Judgements are by meeting; the rest is by panel. `by_all` and `by_two` say how many rated an item."""

    judgements: Judgements
    by_all: tuple[Items, Ratings]
    by_two: tuple[Items, Ratings]


@dataclass(frozen=True)
class Counts:
    """One step in one variant. `coverage` is the share of the step's panels that the variant can use."""

    work: Work
    marks: Marks
    coverage: Ratio
    f1: Ratio
    consistency: Ratio
    rated: Rated
    # For each span: whether this step could be disputed there, and whether it was.
    compared: Array
    disputed: Array

    def by_meeting(self) -> dict[str, Ratio]:
        panel, judgements = self.work.meeting_panel, self.rated.judgements
        return {
            "coverage": Ratio(*(column[panel] for column in self.coverage)),
            "f1": self.f1,
            "observed": coefficients.pair_observed(judgements, len(panel)),
            "cohen": coefficients.cohen(judgements, self.work.pairs[2]),
        }

    def by_panel(self, group: Array) -> dict[str, Ratio]:
        """With chance agreement taken within each panel's group."""
        work, rated, panels = self.work, self.rated, len(group)

        def pooled(ratio: Ratio, n: Array) -> Ratio:
            part, whole = (sums(work.meeting_panel, column, panels) for column in ratio[:2])
            return Ratio(part, whole, n)

        pair = distinct_pairs(group[work.meeting_panel], work.pairs[2])[2]
        alpha = coefficients.alpha(*rated.by_two, group)
        return {
            "coverage": self.coverage,
            "f1": pooled(self.f1, sums(work.layer_panel[self.marks.layer], None, panels)),
            "consistency": self.consistency,
            "observed": coefficients.observed(rated.by_all[0], panels),
            "cohen": pooled(coefficients.cohen(rated.judgements, pair), alpha.n),
            "fleiss": coefficients.fleiss(*rated.by_all, group),
            "alpha": alpha,
        }


def count_step(work: Work, step: StepName, variant: Variant) -> Counts:
    used = work.panels.links if step == "linking" else work.panels.marks
    counted = used & work.panels.within[variant]
    marks = _marks(work, step, variant, counted)
    one, other = pairs_within(marks.span)
    meeting, labels = work.meeting_of(marks.layer[one], marks.layer[other]), marks.label.codes
    judgements = Judgements(meeting, labels[one], labels[other], np.broadcast_to(1, len(one)))
    panel = work.spans.panel
    raters = sums(marks.span, None, len(panel))
    differing = sums(marks.span[one], judgements.first != judgements.second, len(panel))
    by_all = raters == work.layer_counts[panel]
    if step == "recognition":
        rated = _characters(work, marks, work.panels.characters * counted)
        eligible, compared, disputed = raters > 0, raters > 0, (raters > 0) & ~by_all
    else:
        items = Items(panel, raters, np.broadcast_to(1, len(panel)), differing)
        rated = Rated(judgements, _chosen(items, marks, by_all), _chosen(items, marks, raters > 1))
        eligible, compared, disputed = by_all, raters > 1, differing > 0
    spans = sums(panel, eligible, len(used))
    consistency = Ratio(sums(panel, eligible & ~disputed, len(used)), spans, spans)
    f1 = _f1(work, marks, judgements)
    return Counts(work, marks, Ratio(counted, used, used), f1, consistency, rated, compared, disputed)


def _marks(work: Work, step: StepName, variant: Variant, panels: Array) -> Marks:
    mentions = work.mentions
    marked = Column(np.zeros(len(mentions.span), np.int8), ["marked"])
    label = {"recognition": marked, "linking": mentions.entity, "types": mentions.type}[step]
    kept = mentions.within[variant] & panels[work.layer_panel][mentions.layer] & (label.codes != UNLABELLED)
    return Marks(mentions.span[kept], mentions.layer[kept], Column(label.codes[kept], label.names))


def _f1(work: Work, marks: Marks, judgements: Judgements) -> Ratio:
    """Twice the answers that two layers share, over all the answers of both."""
    first, second = work.meetings
    sizes = sums(marks.layer, None, len(work.layer_panel))
    answers = sizes[first] + sizes[second]
    return Ratio(2 * coefficients.pair_observed(judgements, len(first)).part, answers, answers)


def _chosen(items: Items, marks: Marks, spans: Array) -> tuple[Items, Ratings]:
    kept = spans[marks.span]
    ratings = Ratings(items.row[marks.span[kept]], marks.label.codes[kept], np.broadcast_to(1, kept.sum()))
    return Items(*(column[spans] for column in items)), ratings


def _characters(work: Work, marks: Marks, lengths: Array) -> Rated:
    """Every annotator rates every character: 1 is inside a mention, 0 is outside."""
    inside, both = _covered(work, marks)
    first, second = (inside[layer] - both for layer in work.meetings)
    neither = lengths[work.meeting_panel] - both - first - second
    judgements = Judgements(
        np.tile(np.arange(len(both)), 4),
        np.repeat([1, 1, 0, 0], len(both)),
        np.repeat([1, 0, 1, 0], len(both)),
        np.concatenate([both, first, second, neither]),
    )
    panels, raters = np.arange(len(lengths)), work.layer_counts
    items = Items(panels, raters, lengths, sums(work.meeting_panel, first + second, len(panels)))
    marked = sums(work.layer_panel, inside, len(panels))
    counts = np.concatenate([marked, lengths * raters - marked])
    ratings = Ratings(np.tile(panels, 2), np.repeat([1, 0], len(panels)), counts)
    return Rated(judgements, (items, ratings), (items, ratings))


def _covered(work: Work, marks: Marks) -> tuple[Array, Array]:
    """How many characters each layer has inside mentions, and how many both layers of each meeting have."""
    # Between two neighbouring bounds, all characters are rated alike.
    cuts, places = distinct(np.concatenate([work.spans.first_character, work.spans.last_character]))
    start, end = (bounds[marks.span] for bounds in np.split(places, 2))
    mention, stretch = ranges(start, end - start)
    stretch, layer, _ = distinct_pairs(stretch, marks.layer[mention])
    lengths = np.diff(cuts)[stretch]
    one, other = pairs_within(stretch)
    both = sums(work.meeting_of(layer[one], layer[other]), lengths[one], len(work.meeting_panel))
    return sums(layer, lengths, len(work.layer_panel)), both
