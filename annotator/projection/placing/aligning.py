"""Soft word alignment within one passage."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotator.projection.placing.lexicon import Odds
from annotator.projection.placing.spelling import Floats

_UNALIGNED = 0.1
_FAR = 0.2
_DECAY = 0.8


class Alignment(NamedTuple):
    """Source by target tokens: where each source token goes, and where each target token comes from."""

    goes: Floats
    comes: Floats


def align(odds: Odds) -> Alignment:
    """By a hidden Markov model over jumps (Vogel et al. 1996), in each direction."""
    return Alignment(_posterior(odds.of_source), _posterior(odds.of_target.T).T)


@lru_cache(maxsize=128)
def _jumps(states: int) -> Floats:
    places = np.arange(states)
    near = np.exp(-_DECAY * np.abs(places - places[:, None] - 1))
    return (1 - _FAR) * near / near.sum(axis=1, keepdims=True) + _FAR / states


def _posterior(odds: Floats) -> Floats:
    """For each row's token, the chance of each column. An unaligned token leaves the position as it is."""
    steps, states = odds.shape
    jumps = _jumps(states)
    linked, reached = np.empty((steps, states)), np.empty((steps, states))
    here = jumps[0]
    for step in range(steps):
        arrived = (here @ jumps if step else here) * odds[step]
        here = arrived + _UNALIGNED * here
        total = here.sum()
        linked[step] = arrived / total
        here = reached[step] = here / total
    ahead, rest = np.empty((steps, states)), np.ones(states)
    for step in reversed(range(steps)):
        ahead[step] = rest
        rest = jumps @ (rest * odds[step]) + _UNALIGNED * rest
        rest /= rest.sum()
    return linked * ahead / (reached * ahead).sum(axis=1, keepdims=True)
