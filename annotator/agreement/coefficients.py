"""Chance-corrected agreement on nominal labels, as ratios of sums.

Each coefficient is 1 - observed disagreement / expected disagreement. The expected part depends on the
whole sample, so it is shared out among the rows by its derivative. The shares add up to it exactly, and
their sum over a resample follows it to first order. That lets a bootstrap add rows up, where it would
otherwise recount every entity a thousand times.
"""

from typing import NamedTuple

import numpy as np

from annotator.agreement.arrays import Array, distinct_pairs, divided, sums


class Ratio(NamedTuple):
    """A figure is the sum of `part` over the sum of `whole`, on any choice of rows. `n` counts its items."""

    part: Array
    whole: Array
    n: Array


class Judgements(NamedTuple):
    """`weight` items of a `row` to which two raters gave the labels `first` and `second`."""

    row: Array
    first: Array
    second: Array
    weight: Array


class Items(NamedTuple):
    """`weight` items of a `row` with `raters` ratings each, among which `differing` pairs disagree in all."""

    row: Array
    raters: Array
    weight: Array
    differing: Array


class Ratings(NamedTuple):
    row: Array
    label: Array
    weight: Array


def pair_observed(judgements: Judgements, rows: int) -> Ratio:
    row, first, second, count = judgements
    items = sums(row, count, rows)
    return Ratio(sums(row, count * (first == second), rows), items, items)


def cohen(judgements: Judgements, pair: Array) -> Ratio:
    """Cohen (1960): chance comes from each rater's own use of the labels, within each row's `pair`.

    Summed over the pairs of raters who all rated everything, this is Conger's (1980) kappa.
    """
    row, first, second, count = judgements
    own, pairs = pair[row], int(pair.max(initial=0)) + 1
    label_pair, _, places = distinct_pairs(np.tile(own, 2), np.concatenate([first, second]))
    firsts, seconds = places[: len(row)], places[len(row) :]
    totals = sums(own, count, pairs)[label_pair]
    by_first, by_second = (divided(sums(side, count, len(totals)), totals) for side in (firsts, seconds))
    chance = sums(label_pair, by_first * by_second, pairs)
    expected = sums(row, count * (1 + chance[own] - by_second[firsts] - by_first[seconds]), len(pair))
    agreed, items, _ = pair_observed(judgements, len(pair))
    return Ratio(expected - (items - agreed), expected, items)


def observed(items: Items, rows: int) -> Ratio:
    """The mean, over items, of the share of pairs of raters who agree."""
    count = sums(items.row, items.weight, rows)
    lost = sums(items.row, 2 * items.differing / (items.raters * (items.raters - 1)), rows)
    return Ratio(count - lost, count, count)


def fleiss(items: Items, ratings: Ratings, group: Array) -> Ratio:
    """Fleiss (1971): chance comes from all ratings of a row's `group`. Items may differ in their raters."""
    agreed, count, _ = observed(items, len(group))
    chance, pull, total = _chance(ratings, group)
    expected = count * (1 - chance) - pull * divided(sums(group, count, 0)[group], total)
    return Ratio(expected - (count - agreed), expected, count)


def alpha(items: Items, ratings: Ratings, group: Array) -> Ratio:
    """Krippendorff's (2004) alpha for nominal data, within each row's `group`."""
    rows = len(group)
    chance, pull, total = _chance(ratings, group)
    expected = (sums(ratings.row, ratings.weight, rows) * (1 - chance) - pull) * divided(total, total - 1)
    differing = sums(items.row, 2 * items.differing / (items.raters - 1), rows)
    return Ratio(expected - differing, expected, sums(items.row, items.weight, rows))


def _chance(ratings: Ratings, group: Array) -> tuple[Array, Array, Array]:
    """For each row: its group's chance agreement, the row's pull on that, and its group's ratings."""
    own, groups = group[ratings.row], int(group.max(initial=0)) + 1
    label_group, _, places = distinct_pairs(own, ratings.label)
    total = sums(own, ratings.weight, groups)
    shares = divided(sums(places, ratings.weight, len(label_group)), total[label_group])
    chance = sums(label_group, shares**2, groups)
    pull = sums(ratings.row, 2 * ratings.weight * (shares[places] - chance[own]), len(group))
    return chance[group], pull, total[group]
