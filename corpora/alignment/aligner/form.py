"""What the outside of sentences says: their lengths, how they end, and how often they are merged."""

from dataclasses import dataclass

import numpy as np
import regex
from scipy.special import gammaln

from corpora.alignment.aligner.bitext import (
    HEIGHTS,
    LONGEST,
    SHAPES,
    WIDTHS,
    Beads,
    Bitext,
    Floats,
    Ints,
    Side,
    ranges,
    running,
)
from corpora.alignment.aligner.lattice import omitted

_ENDING = regex.compile(
    r"(?r)(?:([.。।۔])|([?？؟])|([!！])|([:：])|([;；,，]))[\s\p{Quotation_Mark}\p{Pe}<>]*$"
)
_ENDINGS = 6
_WORD = regex.compile(r"\p{L}{3}|\p{Lo}")
_SHORT = 25
# Beliefs before any text is seen, and how many groups they weigh.
_SHAPES = 0.1 ** (HEIGHTS + WIDTHS - 2.0) * 2.5 ** (np.maximum(HEIGHTS, WIDTHS) - 2).clip(0)
_SHAPES[(HEIGHTS > 1) & (WIDTHS > 1)] *= 2
_OMISSIONS = np.array([0.01, 0.03, 0.3])
_SPREAD, _RATIO_SPREAD = 1.4, 0.25
_PRIOR = 20
_FREEDOM = 5


class Outline:
    """One side's sentences, by their form."""

    def __init__(self, side: Side) -> None:
        self.side = side
        found = (_ENDING.search(sentence[-12:]) for sentence in side.sentences)
        self.endings = np.array([(ending.lastindex or 0) if ending else 0 for ending in found])
        lower = np.array([sentence[:1].islower() for sentence in side.sentences])
        self.breaks = self.endings * 2 + np.roll(lower, -1)
        wordless = np.array([not _WORD.search(sentence) for sentence in side.sentences])
        self.slightness = np.where(wordless, 2, side.lengths < _SHORT)
        self.spans = self.over_spans(side.lengths)
        self.surprise = self._surprise()

    def over_spans(self, values: Floats) -> Floats:
        """The sum over the 1, 2, ... sentences from each one on."""
        total, starts = running(values), np.arange(len(values))[:, None]
        return (total[(starts + np.arange(1, LONGEST + 1)).clip(max=len(values))] - total[starts]).astype(
            "f4"
        )

    def _surprise(self) -> Floats:
        """How unlikely each span's length is by chance, with sentence lengths from a gamma distribution."""
        lengths = self.side.lengths[: self.side.size][self.side.real]
        mean = lengths.mean() if len(lengths) else 1.0
        variance = (((lengths - mean) ** 2).sum() + 5 * mean**2 / 3) / (len(lengths) + 5)
        shape, scale = mean**2 / variance * np.arange(1, LONGEST + 1), variance / mean
        density = (
            (shape - 1) * np.log(self.spans) - self.spans / scale - gammaln(shape) - shape * np.log(scale)
        )
        # Real lengths have heavier tails, so an extreme one is not taken as overwhelming evidence.
        return -np.logaddexp(density, np.log(0.02 / (self.spans + mean)))

    def joins(self, starts: Ints, sizes: Ints, chances: Floats) -> Floats:
        """For each span, the log odds that its kinds of break lie within a group, against any break's."""
        owners, inner = ranges(starts, sizes - 1)
        within = np.bincount(self.breaks[inner], chances[owners], 2 * _ENDINGS)
        between = np.bincount(self.breaks[starts + sizes - 1], chances, 2 * _ENDINGS)
        rate = (within.sum() + 1) / (within.sum() + between.sum() + 10)
        odds = np.log((within / rate + _PRIOR) / (between / (1 - rate) + _PRIOR))
        return np.pad(self.over_spans(odds[self.breaks])[:, :-1], ((0, 0), (1, 0)))

    def omissions(self, missing: Floats) -> Floats:
        """The log probability of omitting each sentence, learnt from omissions outside longer passages."""
        alone = self.side.real & (np.convolve(missing, np.ones(7))[3:-3] < 4)
        kinds = self.slightness[: self.side.size][alone]
        rates = (np.bincount(kinds, missing[alone], 3) + _PRIOR * _OMISSIONS) / (
            np.bincount(kinds, None, 3) + _PRIOR
        )
        return np.log(rates)[self.slightness]


@dataclass
class Form:
    source: Outline
    target: Outline
    ratios: Floats
    """Target length for a unit of source length, in each document."""
    spread: float
    shapes: Floats
    endings: Floats
    joins: tuple[Floats, Floats]
    omissions: tuple[Floats, Floats]

    @classmethod
    def assumed(cls, source: Outline, target: Outline, ratio: float) -> "Form":
        return cls(
            source,
            target,
            np.full(len(source.side.starts), ratio),
            _SPREAD,
            np.log(_SHAPES / _SHAPES.sum()),
            np.zeros((_ENDINGS, _ENDINGS)),
            (np.zeros_like(source.spans), np.zeros_like(target.spans)),
            (np.log(_OMISSIONS)[source.slightness], np.log(_OMISSIONS)[target.slightness]),
        )

    def learnt(self, bitext: Bitext, beads: Beads) -> "Form":
        heights, widths = HEIGHTS[beads.shapes], WIDTHS[beads.shapes]
        shapes = np.bincount(beads.shapes, beads.chances, len(SHAPES)) + _PRIOR * _SHAPES / _SHAPES.sum()
        missing = omitted(beads, bitext.source.size, bitext.target.size)
        return Form(
            self.source,
            self.target,
            *self._lengths(bitext.with_examples(beads)),
            np.log(shapes / shapes.sum()),
            self._endings(bitext.with_examples(beads)),
            (
                self.source.joins(beads.rows, heights, beads.chances),
                self.target.joins(beads.columns, widths, beads.chances),
            ),
            (self.source.omissions(missing[0]), self.target.omissions(missing[1])),
        )

    def priors(self, rows: Ints, columns: Ints) -> Floats:
        """For each cell and shape, the log probability of the shape, given the punctuation."""
        joins = self.joins[0][rows][:, HEIGHTS - 1] + self.joins[1][columns][:, WIDTHS - 1]
        ends = (
            self.source.endings[rows[:, None] + HEIGHTS - 1],
            self.target.endings[columns[:, None] + WIDTHS - 1],
        )
        return self.shapes + joins + self.endings[ends]

    def lengths(self, rows: Ints, columns: Ints) -> Floats:
        """The log likelihood ratio of the lengths: Gale and Church's model, with Student's tails."""
        root = np.sqrt(self.ratios[self.source.side.document[rows], None], dtype=np.float32)
        one, other = (
            self.source.spans[rows][:, HEIGHTS - 1] * root,
            self.target.spans[columns][:, WIDTHS - 1] / root,
        )
        variance = (one + other) * np.float32(self.spread**2 / 2)
        fit = np.log1p((one - other) ** 2 / (variance * _FREEDOM)) * (_FREEDOM + 1) + np.log(variance * 6.94)
        surprise = self.source.surprise[rows][:, HEIGHTS - 1] + self.target.surprise[columns][:, WIDTHS - 1]
        return (surprise - fit) / 2

    def _lengths(self, beads: Beads) -> tuple[Floats, float]:
        one = self.source.spans[beads.rows, HEIGHTS[beads.shapes] - 1]
        other = self.target.spans[beads.columns, WIDTHS[beads.shapes] - 1]
        side, count = self.source.side, len(self.ratios)
        documents = np.append(side.document, count)[beads.rows.clip(max=side.size)]
        ones, others = (
            np.bincount(documents, beads.chances * lengths, count + 1) for lengths in (one, other)
        )
        overall = (others.sum() + 100 * self.ratios.mean()) / (ones.sum() + 100)
        ratios = (others + 1000 * overall) / (ones + 1000)
        root = np.sqrt(ratios[documents])
        errors = np.abs(one * root - other / root) / np.sqrt((one * root + other / root) / 2)
        spread = ((errors.clip(max=5) * beads.chances).sum() / 0.95 + _PRIOR * _SPREAD) / (
            beads.chances.sum() + _PRIOR
        )
        return ratios[:-1], float(spread)

    def _endings(self, beads: Beads) -> Floats:
        """Pointwise mutual information of how the two sides of a group end."""
        counts = np.zeros((_ENDINGS, _ENDINGS))
        one = self.source.endings[beads.rows + HEIGHTS[beads.shapes] - 1]
        other = self.target.endings[beads.columns + WIDTHS[beads.shapes] - 1]
        np.add.at(counts, (one, other), beads.chances)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        return np.log((counts + 2) / (expected + 2))


def likely_ratios(bitext: Bitext) -> list[float]:
    """Length ratios to try: that of whole texts fails with an omission, that of sentences with merging."""
    source, target = bitext.source, bitext.target
    both = (source.ends > source.starts) & (target.ends > target.starts)
    one, other = (
        side.totals(side.lengths)[both].sum() + side.lengths[side.examples].sum() + 100
        for side in (source, target)
    )
    ones, others = (side.totals(side.real)[both].sum() + len(side.examples) + 1 for side in (source, target))
    ratios: list[float] = []
    for ratio in np.clip([other / one, other / others / (one / ones), 1], 0.5, 2).tolist():
        if all(abs(np.log(ratio / tried)) > 0.15 for tried in ratios):
            ratios.append(ratio)
    return ratios
