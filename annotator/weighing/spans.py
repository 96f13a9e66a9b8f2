"""Which spans are mentions: is there one at that place, and if so, whose boundaries are right?"""

from typing import NamedTuple

import numpy as np

from annotator.weighing.arrays import CAUTION, Array, logit, sigmoid, sums
from annotator.weighing.lexicon import Concordance, Lexicon
from annotator.weighing.places import Places

# A hard mention is hard for everybody. Log odds of being marked vary by place, with this deviation.
_SPREAD = 1.3
_LEVELS, _LEVEL_SHARES = _SPREAD * np.sqrt(2) * np.array([-1, 0, 1]), np.array([0.25, 0.5, 0.25])
# People go wrong in few ways, and together: on a boundary, many votes are worth little more than two.
_WRONG_BOUNDS, _BOUNDS_CORRELATION = 2, 0.5
_CLUE_SMOOTHING = 3


class SpanModel(NamedTuple):
    notice: Array
    """By annotator and mood, the chance of marking something where there is a mention."""
    lure: Array
    """The same where there is none, but something that looks like one."""
    slips: Array
    """By annotator, the chances of marking too little and too much of a mention."""
    credit: Array
    """By annotator, log odds for how much their lone marks read like mentions."""
    base: Array
    """The shares of right, wrongly bounded and spurious spans."""
    place_slopes: Array
    bound_slopes: Array
    nesting: Array
    lexicon: Lexicon


class Belief(NamedTuple):
    real: Array
    """The chance that there is a mention at the span or at a rival."""
    best: Array
    """If so, the chance that the span has its boundaries."""

    def classes(self) -> Array:
        return np.stack([self.real * self.best, self.real * (1 - self.best), 1 - self.real], axis=1)


class Odds(NamedTuple):
    """Log odds of a mention at each place, and each span's strength as the shorter and the longer rival."""

    real: Array
    short: Array
    long: Array

    def belief(self, places: Places, caution: float = 1) -> Belief:
        one, other, short, long = places.one, places.other, self.short, self.long
        behind = caution * np.where(places.longer, long[other] - short[one], short[other] - long[one])
        rivals = sums(one, places.share * np.exp(np.clip(behind, -30, 30)), places.sheet.size)
        # Agreement is hard evidence for a mention, but silence is soft evidence against one.
        return Belief(sigmoid(np.maximum(self.real, caution * self.real)), 1 / (1 + rivals))

    def informed(self, clues: "Clues", model: SpanModel) -> "Odds":
        look = clues.bounds @ model.bound_slopes
        return Odds(self.real + clues.place @ model.place_slopes, self.short + look, self.long + look)


class Clues(NamedTuple):
    """By span and clue, the log odds that its words give. `place` ends with a constant."""

    place: Array
    bounds: Array


def judge_spans(places: Places, words: Concordance, model: SpanModel) -> Belief:
    odds = odds_of_votes(places, model)
    clues = clues_of_words(words, odds.belief(places), model)
    return odds.informed(clues, model).belief(places, CAUTION)


def odds_of_votes(places: Places, model: SpanModel) -> Odds:
    sheet = places.sheet
    real = _likelihood(places, model.notice) - _likelihood(places, model.lure) - logit(model.base[2])
    credit = sheet.per_span(model.credit[sheet.who] * sheet.marked) / sheet.votes
    # That somebody is often wrong when alone says nothing against a mark that others share.
    real += np.where(places.lone, credit, np.maximum(credit, 0))
    exact = np.maximum(1 - model.slips.sum(axis=1, keepdims=True), 0.05)
    trust = np.maximum(np.log(exact * _WRONG_BOUNDS / model.slips), 0.1)
    worth = 1 / (1 + _BOUNDS_CORRELATION * (sheet.per_span(places.touched) - 1))
    return Odds(real, *(worth * sheet.per_span(column[sheet.who] * sheet.marked) for column in trust.T))


def clues_of_words(words: Concordance, belief: Belief, model: SpanModel) -> Clues:
    counts = words.counts(belief.classes(), model.lexicon)
    right, wrong, spurious = np.moveaxis(counts / model.base + _CLUE_SMOOTHING, 2, 0)
    real = (counts[..., 0] + counts[..., 1]) / (1 - model.base[2]) + _CLUE_SMOOTHING
    return Clues(np.column_stack([np.log(real / spurious), np.ones(len(real))]), np.log(right / wrong))


def chance_seen(places: Places, chances: Array) -> Array:
    """That anybody marks each place, if these are everybody's chances of marking it."""
    silent = [places.sheet.per_span(np.log1p(-level)[places.habit]) for level in _levels(chances)]
    return 1 - _LEVEL_SHARES @ np.exp(silent)


def _levels(chances: Array) -> Array:
    """The chances for hard, middling and plain places, whose mean is about the chance given."""
    return sigmoid(logit(chances).ravel() * np.sqrt(1 + 0.35 * _SPREAD**2) + _LEVELS[:, None])


def _likelihood(places: Places, chances: Array) -> Array:
    """The log chance of who marked each place, given that somebody did."""
    said = places.habit + chances.size * places.touched
    levels = [places.sheet.per_span(np.log(np.append(1 - level, level))[said]) for level in _levels(chances)]
    top = np.max(levels, axis=0)
    return top + np.log(_LEVEL_SHARES @ np.exp(levels - top) / chance_seen(places, chances))
