"""What a multilingual sentence encoder says."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from corpora.alignment.aligner.bitext import (
    HEIGHTS,
    LONGEST,
    WIDTHS,
    Beads,
    Bitext,
    Floats,
    Ints,
    Side,
    over_spans,
)

Advance = Callable[[float], None]
"""Called with the share of some work that is done."""

_CHUNK = 128
_BLOCK = 256
_SPARE = 5000
# Fitted on Text+Berg and MAC together, on the scale of `Meaning`.
_BONUS, _WEIGHT, _WEIGHT_BY_SIZE, _GAIN_WEIGHT = 1.25, 4.0, 12.0, 40.0
_EVEN, _LEAST_EVEN = 0.72, 0.45
# They show how alike the encoder finds unrelated sentences, where a text is too short to show it.
_STRANGERS = (
    "She put the kettle on and waited by the window.",
    "The committee will publish its findings in the spring.",
    "Heavy rain delayed the second half of the match.",
    "Most of these insects live for only a few days.",
)


class SentenceEncoder(Protocol):
    def sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""


class Embeddings:
    """Encodes a text once, however many languages the pivot is aligned with."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._known: dict[str, Floats] = {}

    def of(self, texts: Sequence[str], advance: Advance) -> Floats:
        # Texts of like length are encoded together with little padding.
        new = sorted(dict.fromkeys(text for text in texts if text not in self._known), key=len)
        done, total = 0, sum(map(len, new)) + 1
        for start in range(0, len(new), _CHUNK):
            chunk = new[start : start + _CHUNK]
            self._known.update(zip(chunk, self._encoder.sentences(chunk), strict=True))
            done += sum(map(len, chunk))
            advance(done / total)
        return np.array([self._known[text] for text in texts], np.float32)


class Meaning:
    """Similarities from 0, that of unrelated sentences under this encoder, to 1."""

    def __init__(self, bitext: Bitext, embeddings: Embeddings, advance: Advance) -> None:
        self._source, self._target = source, target = bitext.source, bitext.target
        self._embeddings = embeddings
        texts = [*source.sentences[: source.size], *target.sentences[: target.size], *_STRANGERS]
        one, other, strangers = np.split(
            embeddings.of(texts, advance), [source.size, source.size + target.size]
        )
        self._units = one, other
        self._one, self._other = _weighted(source, one), _weighted(target, other)
        self._chance = _chance(one[source.real], other[target.real], strangers)
        self.neighbours = self._neighbours()
        best = self._scaled((one[self.neighbours[:, 0]] * other[self.neighbours[:, 1]]).sum(axis=1))
        # Where translations are close, a middling similarity speaks against a group.
        self._even = max(_LEAST_EVEN, _EVEN * float(np.median(best))) if len(best) else _LEAST_EVEN
        self._masses = over_spans(_weights(source)), over_spans(_weights(target))
        self._norms = (
            self._own_norms(self._one, self._masses[0]),
            self._own_norms(self._other, self._masses[1]),
        )

    def _neighbours(self) -> Ints:
        """Each source sentence with the most similar sentence of its translation."""
        found = [np.empty((0, 2), np.int64)]
        source, target = self._source, self._target
        for top, bottom, left, right in zip(
            source.starts, source.ends, target.starts, target.ends, strict=True
        ):
            for start in range(top, bottom if right > left else top, _BLOCK):
                rows = np.arange(start, min(start + _BLOCK, bottom))
                best = (self._units[0][rows] @ self._units[1][left:right].T).argmax(axis=1)
                found.append(np.column_stack([rows, left + best]))
        return np.concatenate(found)

    def _estimates(self, rows: Ints, columns: Ints) -> Floats:
        """For neighbouring cells and each shape, taking a passage as the sum of its sentences."""
        down, across = (slice(at.min(), at.max() + LONGEST) for at in (rows, columns))
        total = np.pad((self._one[down] @ self._other[across].T).cumsum(0, dtype=float).cumsum(1), (1, 0))
        top, left = rows[:, None] - down.start, columns[:, None] - across.start
        bottom, right = top + HEIGHTS, left + WIDTHS
        products = total[bottom, right] - total[top, right] - total[bottom, left] + total[top, left]
        products -= (
            self._chance * self._masses[0][rows][:, HEIGHTS - 1] * self._masses[1][columns][:, WIDTHS - 1]
        )
        return products / self._norms[0][rows][:, HEIGHTS - 1] / self._norms[1][columns][:, WIDTHS - 1]

    def _own_norms(self, vectors: Floats, masses: Floats) -> Floats:
        """Of each span's sum, less what all vectors have in common, which would favour long spans."""
        count = len(masses)
        total, squares = np.zeros_like(vectors[:count]), []
        for extra in range(LONGEST):
            total += vectors[extra : extra + count]
            squares.append(np.square(total).sum(axis=1))
        least = (1 - self._chance) * masses**2 / np.arange(1, LONGEST + 1)
        return np.sqrt(np.maximum(np.column_stack(squares) - self._chance * masses**2, least)).clip(1e-6)

    def scores(self, rows: Ints, columns: Ints) -> Floats:
        """Log odds. The longer the passages, the more their similarity can be trusted."""
        weights = _WEIGHT + _WEIGHT_BY_SIZE * self._sizes(rows, columns)
        return _BONUS + weights * (self._estimates(rows, columns) - self._even)

    def affordable(self, beads: Beads) -> Beads:
        """The first groups, up to about as much text as has been encoded already."""
        one, other = self._source, self._target
        heights, widths = HEIGHTS[beads.shapes], WIDTHS[beads.shapes]
        costs = one.spans[beads.rows, heights - 1] * (heights > 1)
        costs += other.spans[beads.columns, widths - 1] * (widths > 1)
        return beads.where(np.cumsum(costs) < max(one.offsets[one.size] + other.offsets[other.size], _SPARE))

    def corrections(self, beads: Beads, advance: Advance) -> Floats:
        """Log odds, from how much more alike each group's sides are as wholes than as sums."""
        spans = list(zip(beads.rows, beads.columns, beads.shapes, strict=True))
        one = np.array([self._one[row : row + HEIGHTS[shape]].sum(axis=0) for row, _, shape in spans])
        other = np.array(
            [self._other[column : column + WIDTHS[shape]].sum(axis=0) for _, column, shape in spans]
        )
        norms = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
        gains = self._measured(beads, advance) - self._scaled((one * other).sum(axis=1) / norms.clip(1e-6))
        # Wholes are more alike than sums whether the group is right or not.
        return _GAIN_WEIGHT * (gains - gains.sum() / (len(gains) + 3))

    def _sizes(self, rows: Ints, columns: Ints) -> Floats:
        """In hundreds of letters, up to about where encoders stop reading."""
        lengths = self._source.spans[rows][:, HEIGHTS - 1] + self._target.spans[columns][:, WIDTHS - 1]
        return (lengths / 200).clip(max=6)

    def _measured(self, beads: Beads, advance: Advance) -> Floats:
        """With each side of a group encoded as one text."""
        texts = self._source.passages(beads.rows, HEIGHTS[beads.shapes])
        texts += self._target.passages(beads.columns, WIDTHS[beads.shapes])
        one, other = np.split(self._embeddings.of(texts, advance), 2)
        return self._scaled((one * other).sum(axis=-1))

    def _scaled(self, cosines: Floats) -> Floats:
        return (cosines - self._chance) / (1 - self._chance)


def _weights(side: Side) -> Floats:
    return np.pad(side.lengths[: side.size].astype(np.float32) ** 0.6, (0, LONGEST))


def _weighted(side: Side, vectors: Floats) -> Floats:
    return np.pad(vectors * _weights(side)[: side.size, None], ((0, 2 * LONGEST), (0, 0)))


def _chance(one: Floats, other: Floats, strangers: Floats) -> float:
    """The usual cosine of sentences that do not translate each other."""
    one, other = (vectors[:: len(vectors) // _BLOCK + 1] for vectors in (one, other))
    cosines = np.concatenate([(one @ other.T).ravel(), (np.concatenate([one, other]) @ strangers.T).ravel()])
    return min(float(np.median(cosines)), 0.99)
