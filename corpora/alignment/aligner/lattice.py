"""Every alignment within a band, as paths over cells: a cell is a sentence boundary in each text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corpora.alignment.aligner.bitext import HEIGHTS, SHAPES, WIDTHS, Beads, Bitext, Floats, Ints, ranges

# After the groups come a sentence omitted from either side, and the same as part of an omitted passage.
_MOVES = np.array([*SHAPES, (1, 0), (0, 1), (1, 0), (0, 1)])
GROUPS, SINGLE, PASSAGE = slice(0, len(SHAPES)), slice(-4, -2), slice(-2, None)
_PASSAGE_OPENS, _PASSAGE_GOES_ON = -7.0, -0.5
_ONES = np.ones(len(_MOVES), np.float32)
_NEGLIGIBLE = 1e-3
_TILE = 32
_WIDE = 16


class Belief(NamedTuple):
    beads: Beads
    """Every group that is not out of the question."""
    scores: Floats
    """The weight of each of them."""
    evidence: Floats
    """For each document, the log of the summed weight of its alignments."""


class Lattice:
    """Row `i` has the cells from column `low[i]` to `high[i]`, both included."""

    def __init__(self, bitext: Bitext, low: Ints, high: Ints) -> None:
        self._source, self._target = source, target = bitext.source, bitext.target
        self._low, self._high = low, high
        self._first = np.concatenate([[0], np.cumsum(high - low + 1)])
        self.rows, self.columns = ranges(low, high - low + 1)
        self.size = len(self.rows)
        self.documents = source.document[self.rows]
        self._starts, self._ends = (
            self.cell(source.starts, target.starts),
            self.cell(source.ends, target.ends),
        )
        # Cells equally far into their documents do not depend on each other, so they are taken together.
        depth = self.rows + self.columns - (source.starts + target.starts)[self.documents]
        self._order = np.argsort(depth, kind="stable")
        self._place = np.append(np.argsort(self._order), self.size)
        self._levels = list(pairwise([0, *np.cumsum(np.bincount(depth)).tolist()]))
        self._next, self._previous = self._neighbours(1), self._neighbours(-1)

    def cell(self, rows: Ints, columns: Ints) -> Ints:
        """The number of each cell, or `size` outside the band."""
        inside = (self._low[rows] <= columns) & (columns <= self._high[rows])
        return np.where(inside, self._first[rows] + columns - self._low[rows], self.size)

    def tiles(self) -> Iterator[slice]:
        """The cells, a few rows at a time."""
        return (slice(*ends) for ends in pairwise([*self._first[:-1:_TILE].tolist(), self.size]))

    def blank(self) -> Floats:
        """Log weights to fill in, for each move out of each cell, and a last row for what is outside."""
        weights = np.zeros((self.size + 1, len(_MOVES)), np.float32)
        weights[:, PASSAGE] = _PASSAGE_OPENS + _PASSAGE_GOES_ON
        return weights

    def believe(self, weights: Floats) -> Belief:
        """The probability of each group over all paths, by the forward-backward algorithm."""
        arriving = np.take_along_axis(weights, self._previous, axis=0)
        before = self._sweep(arriving, self._previous, self._starts, np.logaddexp)
        after = self._sweep(weights, self._next, self._ends, np.logaddexp)
        evidence = after[self._starts]
        before = before[:-1] - evidence[self.documents]
        live = np.flatnonzero(before + after[:-1] > np.log(_NEGLIGIBLE))
        chances = np.exp(before[live, None] + weights[live, GROUPS] + after[self._next[live, GROUPS]])
        found, shapes = np.nonzero(chances > _NEGLIGIBLE)
        cells = live[found]
        beads = Beads(self.rows[cells], self.columns[cells], shapes, np.minimum(chances[found, shapes], 1))
        return Belief(beads, weights[cells, shapes], evidence)

    def decide(self, beads: Beads) -> Beads:
        """The path on which the most sentences are expected to be in their right group."""
        gains = np.full((self.size + 1, len(_MOVES)), -np.inf, np.float32)
        sources, targets = omitted(beads, self._source.size, self._target.size)
        gains[:-1, SINGLE] = np.column_stack([sources[self.rows], targets[self.columns]])
        cells, sizes = self.cell(beads.rows, beads.columns), SHAPES.sum(axis=1)
        gains[cells, beads.shapes] = beads.chances * sizes[beads.shapes]
        best = self._sweep(gains, self._next, self._ends, np.maximum)
        taken = np.full(self.size + 1, -1)
        for cell, end in zip(self._starts.tolist(), self._ends.tolist(), strict=True):
            while cell != end:
                taken[cell] = move = (gains[cell] + best[self._next[cell]]).argmax()
                cell = self._next[cell, move]
        return beads.where(taken[cells] == beads.shapes)

    def _neighbours(self, direction: int) -> Ints:
        found = np.empty((self.size, len(_MOVES)), np.int32)
        document = self._source.document
        for move, (height, width) in enumerate(_MOVES * direction):
            rows = np.arange(len(document)) + height
            near = rows.clip(0, len(document) - 1)
            possible = (rows == near) & (document[near] == document)
            cells = self.cell(near[self.rows], self.columns + width)
            found[:, move] = np.where(possible[self.rows], cells, self.size)
        return found

    def _sweep(self, weights: Floats, neighbours: Ints, origins: Ints, combine: np.ufunc) -> Floats:
        """The combined weight of the paths between each cell and its document's origin."""
        # Three states a cell: between groups, and within a passage that either side omits.
        values = np.full((self.size + 1, 3), -np.inf)
        flat = values.ravel()
        sources = self._place.astype(np.int32)[neighbours[self._order]] * 3
        sources[:, PASSAGE] += np.array([1, 2], np.int32)
        weights = weights[self._order]
        # An origin has no neighbours, so one of its moves is pointed at a spare state that holds 0.
        flat[-1] = 0
        sources[sources == len(flat) - 1] -= 1
        sources[self._place[origins], 0], weights[self._place[origins], 0] = len(flat) - 1, 0
        for start, end in self._levels if neighbours is self._previous else reversed(self._levels):
            paths = flat.take(sources[start:end]) + weights[start:end]
            wide = end - start > _WIDE and combine is np.logaddexp
            values[start:end, 0] = total = _log_sum(paths) if wide else combine.reduce(paths, axis=1)
            combine(paths[:, PASSAGE] - _PASSAGE_OPENS, total[:, None], out=values[start:end, 1:])
        return values[self._place, 0]


def best_of(beliefs: list[Belief], document_of: Ints) -> Belief:
    """For each document, the belief with the most evidence."""
    evidence = np.array([belief.evidence for belief in beliefs])
    beads = Beads.joined([belief.beads for belief in beliefs])
    origins = np.repeat(np.arange(len(beliefs)), [len(belief.scores) for belief in beliefs])
    chosen = np.flatnonzero(origins == evidence.argmax(axis=0)[document_of[beads.rows]])
    chosen = chosen[np.argsort(beads.rows[chosen], kind="stable")]
    scores = np.concatenate([belief.scores for belief in beliefs])
    return Belief(beads.where(chosen), scores[chosen], evidence.max(axis=0))


def _log_sum(paths: Floats) -> Floats:
    """As `logaddexp.reduce`, with more calls but vectorised ones."""
    top = paths.max(axis=1, initial=-1e30)
    return top + np.log(np.exp((paths - top[:, None]).astype(np.float32).clip(-60)) @ _ONES)


def omitted(beads: Beads, sources: int, targets: int) -> tuple[Floats, Floats]:
    """The probability that each source and each target sentence is in no group."""

    def uncovered(starts: Ints, sizes: Ints, count: int) -> Floats:
        owners, sentences = ranges(starts, sizes)
        return (1.0 - np.bincount(sentences, beads.chances[owners], count)).clip(0, 1)

    return uncovered(beads.rows, HEIGHTS[beads.shapes], sources), uncovered(
        beads.columns, WIDTHS[beads.shapes], targets
    )
