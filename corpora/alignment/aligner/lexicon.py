"""What the words say: shared spellings at first, and then translations learnt from the likely groups."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from corpora.alignment.aligner.bitext import (
    HEIGHTS,
    LONGEST,
    WIDTHS,
    Beads,
    Bitext,
    Flags,
    Floats,
    Ints,
    Side,
    ranges,
)

# The chance that a token of each `Kind` which both languages use is carried over as it is.
_CARRIED = np.array([0.85, 0.7, 0.2, 0.5])
_SPELLING_WEIGHT = 1.5
_DISCOUNT = 0.5
_SIGNIFICANT = 9.0
_CANDIDATES = 6
# Every word of a group meets every word of its translation, so very long groups are not learnt from.
_LONGEST_LESSON = 3000


class Links(NamedTuple):
    """One language's view of the word pairs found in the groups that were learnt from."""

    group_of: Ints
    """For each sentence, or -1."""
    contents: csr_array
    """Groups by words."""
    groups: Ints
    words: Ints
    partners: Ints
    frail: Flags
    """Whether a pair would not have been found without the group that it is linked in."""


class Predictor:
    """How much likelier a passage is to hold the translations of a sentence's words than by chance."""

    def __init__(self, side: Side, other: Side, kinds: Ints, links: Links) -> None:
        own, theirs = side.words.sum(axis=0), other.words.sum(axis=0)
        carried = _CARRIED[kinds] * np.minimum(1, theirs / own.clip(1)) ** 0.5
        entries = side.words.tocoo()
        table = _translations(entries.row, entries.col, carried, links)
        useful = np.flatnonzero(table.sum(axis=1) > 0.02)
        table = table[useful]
        self._unexplained = (1 - table.sum(axis=1)).clip(0.05).astype(np.float32)[:, None]
        table.data *= (theirs.sum() / theirs.clip(1))[table.indices]
        self._table = table.astype(np.float32)
        self._bounds = np.searchsorted(entries.row[useful], np.arange(len(side.sentences) + 1))
        self._words = other.words
        self._sizes = np.diff(other.words.indptr).astype(np.float32) + 1

    def spans(self, own: slice, others: slice) -> Floats:
        """Log likelihood ratios by passage size, sentence, and the passage's first sentence."""
        bounds = self._bounds[own.start : own.stop + 1]
        words = slice(bounds[0], bounds[-1])
        found = (self._table[words] @ self._words[others].T).toarray()
        count = words.stop - words.start
        summing = csr_array(
            (np.ones(count, np.float32), np.arange(count), bounds - bounds[0]), (len(bounds) - 1, count)
        )
        width = others.stop - others.start - LONGEST + 1
        scores = np.empty((LONGEST, len(bounds) - 1, width), np.float32)
        hits, sizes = np.zeros((count, width), np.float32), np.zeros(width, np.float32)
        for extra in range(LONGEST):
            hits += found[:, extra : extra + width]
            sizes += self._sizes[others][extra : extra + width]
            scores[extra] = summing @ np.log(hits / sizes + self._unexplained[words])
        return scores


class Lexicon:
    def __init__(self, bitext: Bitext, beads: Beads) -> None:
        """Learn from the examples and from `beads`, which must not overlap."""
        forward, backward = _link(bitext, bitext.with_examples(beads))
        self._forward = Predictor(bitext.source, bitext.target, bitext.kinds, forward)
        self._backward = Predictor(bitext.target, bitext.source, bitext.kinds, backward)

    def scores(self, rows: Ints, columns: Ints) -> Floats:
        """For each of some neighbouring cells and each shape, the mean of both directions."""
        down, across = (slice(at.min(), at.max() + LONGEST) for at in (rows, columns))
        rows, columns = rows[:, None] - down.start, columns[:, None] - across.start
        forward = np.pad(self._forward.spans(down, across).cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
        backward = np.pad(self._backward.spans(across, down).cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
        there = forward[WIDTHS - 1, rows + HEIGHTS, columns] - forward[WIDTHS - 1, rows, columns]
        back = backward[HEIGHTS - 1, columns + WIDTHS, rows] - backward[HEIGHTS - 1, columns, rows]
        return (there + back) / 2


def _translations(sentences: Ints, words: Ints, carried: Floats, links: Links) -> csr_array:
    """For each occurrence of a word, the probability of each translation.

    What was learnt from the occurrence's own group is left out, or a wrong group would confirm itself.
    """
    size = len(carried)
    counts = csr_array((np.ones(len(links.words)), (links.words, links.partners)), (size, size))
    groups = links.group_of[sentences]
    own = _find(links.groups * size + links.words, groups * size + words)
    linked = np.flatnonzero(own >= 0)
    shape = (len(words), size)
    partners = links.partners[own[linked]]
    withheld = np.where(links.frail[own[linked]], len(links.words), 1.0)
    table = counts[words] - csr_array((withheld, (linked, partners)), shape)
    table.data = (table.data - _DISCOUNT).clip(0)
    table += csr_array((carried[words] * _SPELLING_WEIGHT, words, np.arange(len(words) + 1)), shape)
    seen = links.contents.sum(axis=0)[words] - (groups >= 0)
    table.data /= np.repeat(seen + _SPELLING_WEIGHT, np.diff(table.indptr))
    table.data[table.data < 0.01] = 0
    table.eliminate_zeros()
    return table


def _link(bitext: Bitext, beads: Beads) -> tuple[Links, Links]:
    """Competitive linking: within a group, two words are linked if each is the other's best."""
    (source_groups, one), (target_groups, other) = _distinct(bitext, beads)
    size, entries, others = len(bitext.kinds), one.tocoo(), other.tocoo()
    strengths, firm = _associations(one, other)
    candidates = strengths[entries.col].tocoo()
    groups = entries.row[candidates.row].astype(np.int64)
    partner = _find(others.row.astype(np.int64) * size + others.col, groups * size + candidates.col)
    order = np.flatnonzero(partner >= 0)
    order = order[np.argsort(-candidates.data[order], kind="stable")]
    left, right = candidates.row[order], partner[order]
    best = np.intersect1d(np.unique(left, return_index=True)[1], np.unique(right, return_index=True)[1])
    groups, words, partners = groups[order][best], entries.col[left[best]], others.col[right[best]]
    frail = _find(firm, words.astype(np.int64) * size + partners) < 0
    return (
        Links(source_groups, one, groups, words, partners, frail),
        Links(target_groups, other, groups, partners, words, frail),
    )


def _distinct(bitext: Bitext, beads: Beads) -> list[tuple[Ints, csr_array]]:
    """For each side, the group of each sentence and the words of each group.

    Copies of a group count as one, since they are no more evidence for it.
    """
    source, target = bitext.source, bitext.target
    heights, widths = HEIGHTS[beads.shapes], WIDTHS[beads.shapes]
    beads = beads.where(
        source.spans[beads.rows, heights - 1] + target.spans[beads.columns, widths - 1] < _LONGEST_LESSON
    )
    sides = (source, beads.rows, HEIGHTS[beads.shapes]), (target, beads.columns, WIDTHS[beads.shapes])
    seen: dict[tuple[str, ...], int] = {}
    texts = zip(*(side.passages(starts, sizes) for side, starts, sizes in sides), strict=True)
    numbers = np.array([seen.setdefault(pair, len(seen)) for pair in texts], np.int64)
    firsts = np.unique(numbers, return_index=True)[1]
    found = []
    for side, starts, sizes in sides:
        owners, sentences = ranges(starts, sizes)
        group_of = np.full(len(side.sentences), -1)
        group_of[sentences] = numbers[owners]
        found.append((group_of, side.contents(starts[firsts], sizes[firsts], side.words)))
    return found


def _associations(one: csr_array, other: csr_array) -> tuple[csr_array, Ints]:
    """Each word's few best partners, and the keys of the pairs that would qualify with a group fewer."""
    together = (one.T @ other).tocoo()
    chosen = (together.data > 1) | (together.row == together.col)
    words, partners, both = together.row[chosen], together.col[chosen], together.data[chosen].astype(float)
    left, right = one.sum(axis=0)[words] - both, other.sum(axis=0)[partners] - both
    neither = one.shape[0] - both - left - right
    strength = _dunning(both, left, right, neither) + (words == partners) * _SIGNIFICANT * 1.5
    order = np.flatnonzero(strength > _SIGNIFICANT)
    order = order[np.lexsort((-strength[order], words[order]))]
    order = order[np.arange(len(order)) - np.searchsorted(words[order], words[order]) < _CANDIDATES]
    without = _dunning(both[order] - 1, left[order], right[order], neither[order]) * (both[order] > 2)
    firm = order[(without > _SIGNIFICANT) | (words == partners)[order]]
    strengths = csr_array((strength[order], (words[order], partners[order])), together.shape)
    return strengths, words[firm].astype(np.int64) * one.shape[1] + partners[firm]


def _dunning(both: Floats, left: Floats, right: Floats, neither: Floats) -> Floats:
    """Dunning's log likelihood ratio for a table of counts, or 0 if the two words avoid each other."""
    cells = (both, left, right, neither, both + left + right + neither)
    margins = (both + left, both + right, left + neither, right + neither)
    ratio = 2 * (sum(xlogy(count, count) for count in cells) - sum(xlogy(count, count) for count in margins))
    return np.where(both * neither > left * right, ratio, 0.0)


def _find(keys: Ints, wanted: Ints) -> Ints:
    """The index of each wanted key, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys)
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1)
