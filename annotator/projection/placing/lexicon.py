"""Which words translate each other, learnt from the passages themselves.

IBM model 1 in both directions, trained to agree (Liang et al. 2006), with a prior for words that are spelt
alike or stand in the same part of the sentence. A pair of words is judged without its own count, since a
word that is seen once would otherwise explain whatever stands opposite it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.projection.placing.passages import Passage, Side
from annotator.projection.placing.spelling import Floats

_ROUNDS = 5
_STEM = 5
_SMOOTHING = 1.0
_SPELLING = 6.0
_DIAGONAL = 2.0

Ints = NDArray[np.int64]


class Odds(NamedTuple):
    """Source by target tokens: how much likelier than by chance each is, given the other."""

    of_target: Floats
    of_source: Floats


class _Axis(NamedTuple):
    """For each cell of every passage, its token on one side, that token's word, and the word's share."""

    token: Ints
    word: Ints
    share: Floats


def learn(passages: Sequence[Passage], alike: Sequence[Floats]) -> list[Odds]:
    """The odds within each passage, given how alike its tokens are."""
    shapes = [matrix.shape for matrix in alike]
    source = _axis([passage.source for passage in passages], shapes, 0)
    target = _axis([passage.target for passage in passages], shapes, 1)
    _, entry = np.unique(source.word * (target.word.max() + 1) + target.word, return_inverse=True)
    spelling = np.exp(_SPELLING * np.concatenate([matrix.ravel() for matrix in alike]), dtype=np.float32)
    near = np.concatenate([_nearness(*shape).ravel() for shape in shapes])
    forward = backward = spelling
    for _ in range(_ROUNDS):
        counts = np.sqrt(_shares(forward * near, target.token) * _shares(backward * near, source.token))
        elsewhere = np.maximum(_totals(counts, entry) - counts, 0)
        forward = _odds(elsewhere, counts, spelling, source, target)
        backward = _odds(elsewhere, counts, spelling, target, source)
    ends = np.cumsum([rows * columns for rows, columns in shapes])[:-1]
    parts = zip(np.split(forward, ends), np.split(backward, ends), shapes, strict=True)
    return [Odds(one.reshape(shape), other.reshape(shape)) for one, other, shape in parts]


def _axis(sides: Sequence[Side], shapes: Sequence[tuple[int, ...]], axis: int) -> _Axis:
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(t.folded[:_STEM], len(numbers)) for s in sides for t in s.tokens])
    firsts = np.cumsum([0, *(shape[axis] for shape in shapes[:-1])])
    token = np.concatenate(
        [np.indices(s)[axis].ravel() + first for s, first in zip(shapes, firsts, strict=True)]
    )
    # Even a small corpus is a sample of a language with thousands of words.
    shares = (np.bincount(words) / (len(words) + 1000)).astype(np.float32)
    return _Axis(token, words[token], shares[words][token])


def _nearness(rows: int, columns: int) -> Floats:
    apart = np.subtract.outer((np.arange(rows) + 0.5) / rows, (np.arange(columns) + 0.5) / columns)
    return np.exp(-_DIAGONAL * np.abs(apart), dtype=np.float32)


def _totals(values: Floats, keys: Ints) -> Floats:
    return np.bincount(keys, values).astype(np.float32)[keys]


def _shares(odds: Floats, token: Ints) -> Floats:
    return odds / (_totals(odds, token) + 1)


def _odds(elsewhere: Floats, counts: Floats, spelling: Floats, given: _Axis, other: _Axis) -> Floats:
    seen = np.maximum(_totals(counts, given.word) - _totals(counts, given.token), 0)
    return (np.minimum(elsewhere, seen) / other.share + _SMOOTHING * spelling) / (seen + _SMOOTHING)
