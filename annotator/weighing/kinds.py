"""Which type a mention has: a confusion matrix for each annotator (Dawid and Skene), and the words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotator.weighing.arrays import CAUTION, Array, softmax, sums
from annotator.weighing.lexicon import CLUES, RECOUNTS, ROUNDS, Concordance, Lexicon, commonest
from annotator.weighing.places import Places

# People make the same mistakes, so each further vote says less.
_CORRELATION = 0.15
_RIVALS_WEIGHT = 0.5
_STRENGTH, _CLUE_SMOOTHING = 5, 2


class TypeModel(NamedTuple):
    confusion: Array
    """By annotator, type given and true type, the chance of giving it."""
    base: Array
    slopes: Array
    lexicon: Lexicon


class Typing(NamedTuple):
    """By span: the best type, its chance, and whether a curator should look at it."""

    names: list[str | None]
    chance: Array
    open: Array


class TypeVotes:
    """The types given to each span, and to its rivals. Types outside `types` share the last number."""

    def __init__(self, places: Places, types: Sequence[str]) -> None:
        sheet = self.sheet = places.sheet
        numbers, rare = {name: number for number, name in enumerate(types)}, len(types)
        self.classes = len(types) + 1
        given = np.full(len(sheet.span), -1)
        given[sheet.marked] = [numbers.get(m.type, rare) if m.type else -1 for m in sheet.marks]
        self.types = types
        proposals = (sheet.span * self.classes + given)[given >= 0]
        self.proposed = np.bincount(proposals, minlength=sheet.size * self.classes).reshape(-1, self.classes)
        self.typed = np.flatnonzero(self.proposed.any(axis=1))
        _, here, there = sheet.facing(places.one, places.other)
        lent = given[there] >= 0
        weight = np.where(given >= 0, 1, _RIVALS_WEIGHT)
        given[here[lent]] = given[there[lent]]
        cast = given >= 0
        self.span, self.who, self.given = sheet.span[cast], sheet.who[cast], given[cast]
        self.weight = weight[cast]


def choose_types(votes: TypeVotes, words: Concordance, model: TypeModel, real: Array, clear: float) -> Typing:
    """`real` is the chance that each span is a mention at all."""
    sheet, rows = votes.sheet, votes.typed
    typing = Typing([None] * sheet.size, np.ones(sheet.size), np.zeros(sheet.size, bool))
    if not len(rows):
        return typing
    scores = _scores(votes, model)
    clues = _clues(votes, words, model, _plain(votes, scores, real))
    chances = softmax(scores[rows] + CAUTION * model.slopes @ clues)
    proposed = votes.proposed[rows]
    agreed = proposed == sheet.voters[rows, None]
    merit = chances + 3 * agreed
    merit[:, -1] *= proposed[:, -1] > 0
    # Weights that know nothing of a type cannot hold it against those who gave it.
    merit[:, -1] += 2 * proposed[:, -1] > proposed.sum(axis=1)
    best = np.arange(len(rows)), merit.argmax(axis=1)
    typing.chance[rows] = chances[best]
    typing.open[rows] = ~agreed[best] & ((chances[best] < clear) | (proposed[best] == 0))
    for span, number in zip(rows.tolist(), best[1].tolist(), strict=True):
        typing.names[span] = votes.types[number] if number < len(votes.types) else _rare(votes, span, typing)
    return typing


def _rare(votes: TypeVotes, span: int, typing: Typing) -> str:
    """Among types too rare to be learnt, the majority decides."""
    marks = votes.sheet.marks[slice(*votes.sheet.first_mark[span : span + 2])]
    given = [mark.type for mark in marks if mark.type and mark.type not in votes.types]
    best = max(given, key=given.count)
    typing.chance[span] *= given.count(best) / len(given)
    typing.open[span] |= given.count(best) < len(given)
    return best


def learn_types(votes: TypeVotes, words: Concordance, real: Array) -> tuple[TypeModel, Array]:
    """Also each annotator's wrong types, and how many could be compared with another's."""
    sheet, rows = votes.sheet, votes.typed
    counts = votes.proposed + 1e-3
    belief, slopes = counts / counts.sum(axis=1, keepdims=True), np.zeros(CLUES)
    lexicon = commonest(np.zeros(0, np.uint64), np.zeros((0, votes.classes)), np.zeros(0, int))
    for number in range(ROUNDS):
        base = real[rows] @ belief[rows] + 1
        model = TypeModel(_confusion(votes, belief * real[:, None]), base / base.sum(), slopes, lexicon)
        if not len(rows):
            break
        scores = _scores(votes, model)
        if number in RECOUNTS:
            plain = _plain(votes, scores, real)
            model = model._replace(lexicon=(lexicon := words.lexicon(plain)))
            clues = _clues(votes, words, model, plain)
        slopes = _step(clues, belief[rows], real[rows], model)
        scores[rows] += slopes @ clues
        belief = softmax(scores)
    checked = (real * (np.bincount(votes.span, minlength=sheet.size) > 1))[votes.span] * (votes.weight == 1)
    errors = np.stack([checked * (1 - belief[votes.span, votes.given]), checked], axis=1)
    return model._replace(slopes=slopes), sums(votes.who, errors, sheet.people)


def _confusion(votes: TypeVotes, belief: Array) -> Array:
    people, classes = votes.sheet.people, votes.classes
    counts = sums(
        votes.who * classes + votes.given, belief[votes.span] * votes.weight[:, None], people * classes
    )
    counts = counts.reshape(people, classes, classes)
    pooled = counts.sum(axis=0) + 8 * np.eye(classes) + 2 / classes
    counts += _STRENGTH * pooled / pooled.sum(axis=0)
    return counts / counts.sum(axis=1, keepdims=True)


def _scores(votes: TypeVotes, model: TypeModel) -> Array:
    said = np.log(model.confusion)[votes.who, votes.given] * votes.weight[:, None]
    others = np.maximum(sums(votes.span, votes.weight, votes.sheet.size) - 1, 0)
    return sums(votes.span, said, votes.sheet.size) / (1 + _CORRELATION * others[:, None]) + np.log(
        model.base
    )


def _plain(votes: TypeVotes, scores: Array, real: Array) -> Array:
    return softmax(scores) * (real * votes.proposed.any(axis=1))[:, None]


def _clues(votes: TypeVotes, words: Concordance, model: TypeModel, plain: Array) -> Array:
    return np.log(words.counts(plain, model.lexicon, votes.typed) / model.base + _CLUE_SMOOTHING)


def _step(clues: Array, belief: Array, weight: Array, model: TypeModel) -> Array:
    """One Newton step of multinomial regression, with one slope for each clue."""
    ridge = 20 + 0.02 * weight.sum()
    chance = softmax(model.slopes @ clues + np.log(model.base))
    centred = clues - clues @ chance[:, :, None]
    gradient = weight @ (centred @ belief[:, :, None])[..., 0] - ridge * model.slopes
    spread = centred * np.sqrt(weight[:, None] * chance)[:, None]
    curvature = np.tensordot(spread, spread, axes=([0, 2], [0, 2]))
    return model.slopes + np.linalg.solve(curvature + ridge * np.eye(CLUES), gradient)
