"""Learning, by expectation maximisation, how each annotator finds and bounds mentions."""

import numpy as np

from annotator.weighing.arrays import Array, logit, rates, regress, sigmoid, sums
from annotator.weighing.lexicon import CLUES, RECOUNTS, ROUNDS, Concordance
from annotator.weighing.places import MOODS, Places
from annotator.weighing.spans import (
    Belief,
    Clues,
    Odds,
    SpanModel,
    chance_seen,
    clues_of_words,
    odds_of_votes,
)
from annotator.weighing.words import KEYS

_USUAL_NOTICE, _USUAL_LURE, _USUAL_SLIP = 0.8, 0.1, 0.03
_USUAL_CLASSES = np.array([0.6, 0.1, 0.3])
# How many observations a prior is worth.
_STRENGTH, _MOOD_STRENGTH, _LONE_STRENGTH = 10, 20, 30
_TYPICAL_SHARE = 0.7


def learn_spans(places: Places, words: Concordance) -> SpanModel:
    """Starts from the guess that a span is a little likelier than its share of the votes."""
    sheet = places.sheet
    share = np.minimum(0.3 + sheet.per_span(places.touched) / sheet.voters, 0.99)
    belief = Odds(logit(share), sheet.votes, sheet.votes).belief(places)
    model = SpanModel(
        notice=np.full((sheet.people, MOODS), _USUAL_NOTICE),
        lure=np.full((sheet.people, MOODS), _USUAL_LURE),
        slips=np.full((sheet.people, 2), _USUAL_SLIP),
        credit=np.zeros(sheet.people),
        base=_USUAL_CLASSES,
        place_slopes=np.zeros(CLUES + 1),
        bound_slopes=np.zeros(CLUES),
        nesting=places.nesting,
        lexicon=words.lexicon(belief.classes()),
    )
    plausible = _plausible(places, words, model, belief.best)
    for number in range(ROUNDS if sheet.size else 0):
        model = _with_habits(places, model, belief)
        model = model._replace(credit=_credit(places, model, belief, plausible))
        odds = odds_of_votes(places, model)
        if number in RECOUNTS:
            by_votes = odds.belief(places)
            model = model._replace(lexicon=words.lexicon(by_votes.classes()))
            clues = clues_of_words(words, by_votes, model)
        model = _with_slopes(places, model, belief, clues)
        belief = odds.informed(clues, model).belief(places)
    return model


def _with_habits(places: Places, model: SpanModel, belief: Belief) -> SpanModel:
    sheet, right = places.sheet, belief.real * belief.best
    notice = _chances(places, right, model.notice, _USUAL_NOTICE)
    lure = _chances(places, belief.best - right, model.lure, _USUAL_LURE)
    slips = sheet.per_person(places.slipped * right[sheet.span, None])
    found = sheet.per_person(places.touched * right[sheet.span])
    return model._replace(
        notice=notice,
        # Nobody's mark counts against a span.
        lure=np.minimum(lure, 0.9 * notice),
        slips=rates(slips, found[:, None], _USUAL_SLIP, _STRENGTH),
        base=(belief.classes().sum(axis=0) + _STRENGTH * _USUAL_CLASSES) / (sheet.size + _STRENGTH),
    )


def _chances(places: Places, weight: Array, before: Array, usual: float) -> Array:
    """How often each annotator marks places of one kind, counting those that all of them passed over."""
    span = places.sheet.span
    cells = weight[span] * places.touched, (weight / chance_seen(places, before))[span]
    events, trials = (sums(places.habit, column, before.size).reshape(before.shape) for column in cells)
    overall = rates(events.sum(axis=1), trials.sum(axis=1), usual, _STRENGTH)
    by_mood = (events.sum(axis=0) + _STRENGTH * overall[-1]) / (trials.sum(axis=0) + _STRENGTH)
    expected = sigmoid(logit(overall)[:, None] + logit(by_mood) - logit(overall[-1]))
    return np.clip((events + _MOOD_STRENGTH * expected) / (trials + _MOOD_STRENGTH), 1e-3, 1 - 1e-3)


def _with_slopes(places: Places, model: SpanModel, belief: Belief, clues: Clues) -> SpanModel:
    """The targets are the model's own beliefs, so the ridge grows with the data and never fades."""
    right, one, other = belief.real * belief.best, places.one, places.other
    targets = np.stack([right, belief.best - right], axis=1)
    duels = np.stack([right[one], right[other]], axis=1) * places.share[:, None] / 2
    contrasts, prior = clues.bounds[one] - clues.bounds[other], -logit(model.base[2])
    return model._replace(
        place_slopes=regress(clues.place, targets, model.place_slopes, 20 + 0.03 * targets.sum(), prior),
        bound_slopes=regress(contrasts, duels, model.bound_slopes, 20 + 0.02 * duels.sum()),
    )


def _plausible(places: Places, words: Concordance, model: SpanModel, best: Array) -> Array:
    """The share of each annotator's lone marks that read like mentions.

    Votes can hardly tell a spurious mark from a mention that only one person saw. But if the most name-like
    words hold some part of the shared marks and half that part of the lone ones, half of these are mentions.
    """
    lone = places.lone
    if lone.all() or not lone.any():
        return np.full(places.sheet.people, 0.5)
    guess = Belief(np.where(lone, 0.01, 0.99), best)
    model = model._replace(lexicon=words.lexicon(guess.classes()), base=guess.classes().mean(axis=0) + 1e-3)
    clues, slopes = clues_of_words(words, guess, model).place, np.zeros(CLUES + 1)
    for _ in range(5):
        slopes = regress(clues, np.stack([~lone, lone], axis=1) * best[:, None], slopes, 20)
    # Clues from the same text only say that the same person was alone again.
    likeness = clues[:, : len(KEYS)] @ slopes[: len(KEYS)]
    typical = likeness >= np.quantile(likeness[~lone], 1 - _TYPICAL_SHARE)
    return _of_lone(places, typical / typical[~lone].mean())


def _credit(places: Places, model: SpanModel, belief: Belief, plausible: Array) -> Array:
    """Draws the belief in each annotator's lone marks towards the share of them that is plausible."""
    # Between two people the votes decide nothing, and a miss is commoner than an invention.
    in_pairs = _of_lone(places, places.sheet.voters == 2)
    believed, wanted = np.clip([_of_lone(places, belief.real), plausible * (1 + 0.6 * in_pairs)], 0.02, 0.98)
    gap = (logit(wanted) - logit(believed)) * places.lone.sum() / (places.lone.sum() + _LONE_STRENGTH)
    # Where words tell nothing, everything is plausible. So a high share may not overrule the votes.
    raised = np.minimum(gap, 1) * np.maximum(in_pairs, 1 - 1.5 * plausible)
    return (model.credit + np.where(gap > 0, raised, gap)) / 2


def _of_lone(places: Places, values: Array) -> Array:
    """The mean over each annotator's lone marks."""
    sheet = places.sheet
    cells = places.lone[sheet.span] & sheet.marked
    total, count = sheet.per_person(cells * values[sheet.span]), sheet.per_person(cells)
    return rates(total, count, values.mean(), _LONE_STRENGTH)
