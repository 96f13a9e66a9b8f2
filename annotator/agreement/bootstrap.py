"""Pools ratios over groups of rows, with percentile intervals from resampling each group's documents."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotator.agreement.arrays import Array, distinct_pairs, sums
from annotator.agreement.coefficients import Ratio
from annotator.agreement.results import CONFIDENCE, MIN_DOCUMENTS, RESAMPLES

SEED = 0
_ROUNDING_ERROR = 1e-9


class Grouping(NamedTuple):
    """Puts each of `rows` in one of `size` groups. A row may be named more than once."""

    rows: Array
    group: Array
    size: int


class Estimates(NamedTuple):
    """Arrays by group and ratio. What is undefined is NaN."""

    value: Array
    low: Array
    high: Array
    n: Array
    documents: Array


def estimate(ratios: Sequence[Ratio], grouping: Grouping, document: Array) -> Estimates:
    owner, _, cell = distinct_pairs(grouping.group, document[grouping.rows])
    part, whole, n = (
        _totals(cell, [column[grouping.rows] for column in columns], len(owner))
        for columns in zip(*ratios, strict=True)
    )
    parts, wholes, items, documents = (
        _totals(owner, list(table.T), grouping.size) for table in (part, whole, n, n > 0)
    )
    value = _quotient(parts, wholes)
    ends = np.full((2, *value.shape), np.nan)
    sizes = np.bincount(owner, minlength=grouping.size)
    starts = np.cumsum(sizes) - sizes
    # In order of size, so that groups of one size share their draws.
    for group in sorted(np.flatnonzero(sizes >= MIN_DOCUMENTS), key=sizes.__getitem__):
        own = slice(starts[group], starts[group] + sizes[group])
        ends[:, group] = _interval(part[own], whole[own])
    ends[:, (documents < MIN_DOCUMENTS) | np.isnan(value)] = np.nan
    return Estimates(value, ends[0].round(6), ends[1].round(6), items.astype(int), documents.astype(int))


def _totals(group: Array, columns: list[Array], size: int) -> Array:
    return np.column_stack([sums(group, column, size) for column in columns])


def _quotient(part: Array, whole: Array) -> Array:
    quotient = np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > _ROUNDING_ERROR)
    # Adding 0 turns the -0.0 that rounding can leave into 0.0.
    return quotient.round(12) + 0.0


def _interval(part: Array, whole: Array) -> Array:
    """Both ends for each column, from the resamples in which it is defined."""
    table = np.hstack([part, whole])
    # In pieces, since the product takes its draws as floats of eight times the size.
    pieces = np.array_split(_draws(len(table)), 1 + len(table) // 1_000)
    parts, wholes = np.hsplit(np.vstack([piece @ table for piece in pieces]), 2)
    values = np.sort(_quotient(parts, wholes), axis=0)
    last = np.maximum(np.isfinite(values).sum(axis=0) - 1, 0)
    tail = (last * (1 - CONFIDENCE) / 2).round().astype(int)
    return np.take_along_axis(values, np.array([tail, last - tail]), axis=0)


@lru_cache(maxsize=2)
def _draws(documents: int) -> Array:
    """How often each resample takes each document."""
    generator = np.random.default_rng(SEED)
    draws = np.empty((RESAMPLES, documents), np.uint8)
    for piece in np.array_split(draws, 1 + documents // 1_000):
        taken = generator.integers(documents, size=piece.shape) + documents * np.arange(len(piece))[:, None]
        piece[:] = np.bincount(taken.ravel(), minlength=piece.size).reshape(piece.shape)
    return draws
