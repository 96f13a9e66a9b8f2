"""Grouping and joining on arrays of integers, which keeps a million mentions out of Python loops."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def distinct(keys: Array) -> tuple[Array, Array]:
    """The different keys in order, and each key's place among them."""
    if len(keys) and keys.max() < 4 * len(keys):
        present = np.bincount(keys) > 0
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    return np.unique(keys, return_inverse=True)


def distinct_pairs(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """The different pairs in order, as two arrays, and each pair's place among them."""
    width = int(second.max(initial=0)) + 1
    keys, places = distinct(first.astype(np.int64) * width + second)
    return keys // width, keys % width, places


def sums(group: Array, values: Array | None, size: int) -> Array:
    """The total of each of `size` groups. Without values, its number of rows."""
    return np.bincount(group, values, size).astype(float, copy=False)


def divided(part: Array, whole: Array) -> Array:
    """With 0 where the whole is 0."""
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole != 0)


def ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """For every number in every range: which range it is in, and the number."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner]


def pairs_within(group: Array) -> tuple[Array, Array]:
    """Every two rows of one group, in order. `group` is sorted."""
    following = np.arange(1, len(group) + 1)
    return ranges(following, np.cumsum(np.bincount(group))[group] - following)
