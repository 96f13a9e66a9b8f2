"""The arithmetic that the parts of the model share."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

CAUTION = 0.7
"""Scales the final log odds: a model that learnt from its own guesses is too sure of them."""


def sums(groups: Array, values: Array, size: int) -> Array:
    """The total of the values, or of the rows, in each group."""
    if values.ndim == 1:
        return np.bincount(groups, values, size).astype(float, copy=False)
    return np.stack([sums(groups, column, size) for column in values.T], axis=1)


def runs(lengths: Array) -> tuple[Array, Array]:
    """For runs laid end to end, each item's run and its place in it."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]


def sigmoid(odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(odds, -30, 30)))


def logit(chance: Array) -> Array:
    return np.log(chance / (1 - chance))


def softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def rates(events: Array, trials: Array, usual: Array | float, strength: float) -> Array:
    """Each annotator's rate, drawn towards the pooled one, which is drawn towards the usual one.

    The last row is for strangers, has no trials, and so gets the pooled rate.
    """
    pooled = (events.sum(axis=0) + strength * usual) / (trials.sum(axis=0) + strength)
    return (events + strength * pooled) / (trials + strength)


def regress(features: Array, targets: Array, slopes: Array, ridge: float, offset: Array | float = 0) -> Array:
    """One Newton step of logistic regression. The weight of a row is the sum of its two targets."""
    chance, weight = sigmoid(features @ slopes + offset), targets.sum(axis=1)
    gradient = features.T @ (targets[:, 0] - weight * chance) - ridge * slopes
    curvature = (features.T * (weight * np.maximum(chance * (1 - chance), 0.02))) @ features
    return slopes + np.linalg.solve(curvature + ridge * np.eye(len(slopes)), gradient)
