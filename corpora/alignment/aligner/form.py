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
    over_spans,
    ranges,
    running,
    summed,
)
from corpora.alignment.aligner.lattice import omitted

_ENDING = regex.compile(
    r"(?r)(?:([.。।۔])|([?？؟])|([!！])|([:：])|([;；,，]))[\s\p{Quotation_Mark}\p{Pe}<>]*$"
)
_ENDINGS = 6
_WORD = regex.compile(r"\p{L}{3}|\p{Lo}")
_SHORT, _USUAL = 25, 90
_WINDOW = 40
# Beliefs before any text is seen, and how many groups they weigh.
_SHAPES = 0.1 ** (HEIGHTS + WIDTHS - 2.0) * 2.5 ** (np.maximum(HEIGHTS, WIDTHS) - 2).clip(0)
_SHAPES[(HEIGHTS > 1) & (WIDTHS > 1)] *= 2
_OMISSIONS = np.array([0.02, 0.04, 0.3])
_SPREAD = 1.4
_FIRST_SLACK, _SLACK = 0.12, 0.05
_APART = 0.2
_PRIOR = 20
# Student's distribution: its degrees of freedom, and its density at 0.
_FREEDOM, _PEAK = 5, 0.3796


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
        self.spans = side.spans
        # As if there were some more sentences, so that a few tell nothing about the style of a language.
        self.mean = (side.totals(side.lengths).sum() + 5 * _USUAL) / (side.real.sum() + 5)
        self.surprise = self._surprise()

    def _surprise(self) -> Floats:
        """How unlikely each span's length is by chance, with sentence lengths from a gamma distribution."""
        lengths = self.side.lengths[: self.side.size][self.side.real]
        mean = self.mean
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
        return np.pad(over_spans(odds[self.breaks])[:, :-1], ((0, 0), (1, 0)))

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
    """Target length for a unit of source length, around each source sentence."""
    spread: float
    slack: float
    """How far off the ratios may be."""
    shapes: Floats
    endings: Floats
    joins: tuple[Floats, Floats]
    omissions: tuple[Floats, Floats]

    @classmethod
    def assumed(cls, source: Outline, target: Outline, ratios: Floats) -> "Form":
        return cls(
            source,
            target,
            ratios[source.side.document],
            _SPREAD,
            _FIRST_SLACK,
            np.log(_shapes_for(ratios[source.side.document].mean() * source.mean / target.mean)),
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
            _SLACK,
            np.log(shapes / shapes.sum()),
            self._endings(bitext.with_examples(beads)),
            (
                self.source.joins(beads.rows, heights, beads.chances),
                self.target.joins(beads.columns, widths, beads.chances),
            ),
            (self.source.omissions(missing[0]), self.target.omissions(missing[1])),
        )

    def priors(self, rows: Ints, columns: Ints) -> Floats:
        """For each cell and shape, the log probability of the shape, given the punctuation.

        Endings count half, as question and exclamation marks are among the words too.
        """
        joins = self.joins[0][rows][:, HEIGHTS - 1] + self.joins[1][columns][:, WIDTHS - 1]
        ends = (
            self.source.endings[rows[:, None] + HEIGHTS - 1],
            self.target.endings[columns[:, None] + WIDTHS - 1],
        )
        return self.shapes + joins + self.endings[ends] / 2

    def lengths(self, rows: Ints, columns: Ints) -> Floats:
        """The log likelihood ratio of the lengths: Gale and Church's model, with Student's tails."""
        root = np.sqrt(self.ratios[rows, None], dtype=np.float32)
        one, other = (
            self.source.spans[rows][:, HEIGHTS - 1] * root,
            self.target.spans[columns][:, WIDTHS - 1] / root,
        )
        mean = (one + other) / 2
        variance = mean * (self.spread**2 + mean * self.slack**2)
        fit = np.log1p((one - other) ** 2 / (variance * _FREEDOM)) * (_FREEDOM + 1) + np.log(
            variance / _PEAK**2
        )
        surprise = self.source.surprise[rows][:, HEIGHTS - 1] + self.target.surprise[columns][:, WIDTHS - 1]
        return (surprise - fit) / 2

    def _lengths(self, beads: Beads) -> tuple[Floats, float]:
        one = self.source.spans[beads.rows, HEIGHTS[beads.shapes] - 1]
        other = self.target.spans[beads.columns, WIDTHS[beads.shapes] - 1]
        side, rows = self.source.side, beads.rows.clip(max=self.source.side.size)
        ones, others = (running(summed(rows, beads.chances * size, side.size + 1)) for size in (one, other))
        overall = (others[-1] + 100 * self.ratios.mean()) / (ones[-1] + 100)
        first = np.maximum(np.arange(side.size) - _WINDOW, side.starts[side.document])
        last = np.minimum(np.arange(side.size) + _WINDOW, side.ends[side.document])
        ratios = (others[last] - others[first] + 1000 * overall) / (ones[last] - ones[first] + 1000)
        root = np.sqrt(np.append(ratios, overall)[rows])
        errors = np.abs(one * root - other / root) / np.sqrt((one * root + other / root) / 2)
        spread = ((errors.clip(max=5) * beads.chances).sum() / 0.95 + _PRIOR * _SPREAD) / (
            beads.chances.sum() + _PRIOR
        )
        return ratios, float(spread)

    def _endings(self, beads: Beads) -> Floats:
        """Pointwise mutual information of how the two sides of a group end."""
        counts = np.zeros((_ENDINGS, _ENDINGS))
        one = self.source.endings[beads.rows + HEIGHTS[beads.shapes] - 1]
        other = self.target.endings[beads.columns + WIDTHS[beads.shapes] - 1]
        np.add.at(counts, (one, other), beads.chances)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        return np.log((counts + 2) / (expected + 2))


def _shapes_for(ratio: float) -> Floats:
    """The usual shapes, tilted so that they give `ratio` target sentences for a source sentence."""
    tilted = _SHAPES * np.exp(np.linspace(-1.5, 1.5, 61)[:, None] * (WIDTHS - HEIGHTS).clip(-2, 2))
    best = tilted[np.abs(np.log(tilted @ WIDTHS / (tilted @ HEIGHTS) / ratio)).argmin()]
    return best / best.sum()


def likely_ratios(source: Outline, target: Outline, *, desperate: bool) -> list[Floats]:
    """Length ratios to try for each document. That of its whole texts is wrong if a passage is omitted."""
    one, other = (outline.side.totals(outline.side.lengths) for outline in (source, target))
    both = (one > 0) & (other > 0)
    ones, others = (
        totals[both].sum() + side.lengths[side.examples].sum() + 200
        for totals, side in ((one, source.side), (other, target.side))
    )
    own = (other + 300 * others / ones) / (one + 300)
    guesses = [own, np.full_like(own, others / ones), np.ones_like(own)]
    ratios: list[Floats] = []
    for guess in np.clip([*guesses, own * 1.4, own / 1.4] if desperate else guesses, 0.5, 2):
        if all(np.abs(np.log(guess / tried)).max() > _APART for tried in ratios):
            ratios.append(guess)
    return ratios
