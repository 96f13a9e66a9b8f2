"""Where to look: a band of cells around a chain of anchors, so that time and memory stay linear."""

from bisect import bisect_right

import numpy as np

from corpora.alignment.aligner.bitext import Bitext, Ints, ranges, running
from corpora.alignment.aligner.lattice import Belief
from corpora.alignment.aligner.tokens import Kind

_MARGIN = 3
_RARE = 3
_NEAR, _DRIFT = 20, 3
_RUN, _RUN_SCORE = 8, 8.0


def band(bitext: Bitext, anchors: Ints, reaches: Ints) -> tuple[Ints, Ints]:
    """Each row's first and last column: between the anchors around it, and near the line that joins them."""
    source, target = bitext.source, bitext.target
    corners = np.column_stack([np.append(source.starts, source.ends), np.append(target.starts, target.ends)])
    down, across = np.sort(np.concatenate([anchors, corners]), axis=0).T
    rows, reach = np.arange(source.size), reaches[source.document]
    low = across[(np.searchsorted(down, rows - _MARGIN) - 1).clip(0)] - _MARGIN
    high = across[np.searchsorted(down, rows + _MARGIN, "right").clip(max=len(down) - 1)] + _MARGIN
    line = np.interp(source.offsets[: source.size], source.offsets[down], target.offsets[across])
    centre = np.concatenate([[0], np.searchsorted(target.offsets, line), [target.size]])
    low = np.maximum(low, centre[(rows + 1 - reach).clip(0)] - reach)
    high = np.minimum(high, centre[(rows + 1 + reach).clip(max=source.size + 1)] + reach)
    low[source.starts], high[source.ends] = target.starts, target.ends
    first, last = target.starts[source.document], target.ends[source.document]
    return low.clip(first, last), high.clip(first, last)


def shared_words(bitext: Bitext) -> Ints:
    """Sentence pairs that share a word which is rare in their document, or as frequent in both texts."""
    found = []
    for side in (bitext.source, bitext.target):
        entries = side.words[: side.size].tocoo()
        telling = bitext.kinds[entries.col] <= Kind.WORD
        rows = entries.row[telling]
        keys = side.document[rows] * len(bitext.kinds) + entries.col[telling]
        order = np.argsort(keys, kind="stable")
        found.append((keys[order], rows[order]))
    (keys, rows), (other_keys, columns) = found
    first, other_first = np.searchsorted(keys, keys), np.searchsorted(other_keys, keys)
    count = np.searchsorted(keys, keys, "right") - first
    other_count = np.searchsorted(other_keys, keys, "right") - other_first
    equal = count == other_count
    rare = np.maximum(count, other_count) <= _RARE
    starts = np.where(equal, other_first + np.arange(len(keys)) - first, other_first)
    owners, partners = ranges(starts, np.where(equal, 1, other_count * rare))
    return np.column_stack([rows[owners], columns[partners]])


def chained(points: Ints) -> Ints:
    """The longest chain of points that runs forwards in both texts, without those that stand apart."""
    points = np.unique(points, axis=0)
    points = points[np.lexsort((-points[:, 1], points[:, 0]))]
    tails: list[int] = []
    ranks = []
    for column in points[:, 1].tolist():
        ranks.append(rank := bisect_right(tails, column - 1))
        tails[rank : rank + 1] = [column]
    picked: list[int] = []
    for at in reversed(range(len(ranks))):
        if ranks[at] == len(tails) - len(picked) - 1:
            picked.append(at)
    chain = points[picked[::-1]]
    steps = np.diff(chain, axis=0)
    steady = (steps.max(axis=1) <= _NEAR) & (np.abs(steps[:, 0] - steps[:, 1]) <= _DRIFT)
    return chain[1:-1][steady[1:] & steady[:-1]]


def with_pins(bitext: Bitext, anchors: Ints) -> Ints:
    """Add the pins that cross no anchor. In short documents the band reaches them anyway."""
    pins = bitext.pins[bitext.sizes[1][bitext.source.document[bitext.pins[:, 0]]] > _NEAR]
    down, across = (np.searchsorted(anchors[:, axis], pins[:, axis]) for axis in (0, 1))
    return np.concatenate([anchors, pins[down == across]])


def solid(belief: Belief) -> Ints:
    """The corners of groups that are nearly certain and have good evidence on both sides of them."""
    likely = belief.beads.chances > 0.5
    beads, total = belief.beads.where(likely), running(belief.scores[likely].clip(max=_RUN_SCORE / 2))
    at = np.arange(len(beads.rows))
    support = np.minimum(
        total[at] - total[(at - _RUN).clip(0)], total[(at + _RUN).clip(max=len(at))] - total[at]
    )
    return np.column_stack([beads.rows, beads.columns])[(beads.chances > 0.9) & (support > _RUN_SCORE)]
