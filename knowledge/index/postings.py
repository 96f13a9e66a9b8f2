"""Grouping more pairs of numbers than fit in memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

_KEYS_IN_A_FILE = 1 << 16
_BUFFERED_PAIRS = 1 << 20


class Postings:
    """Takes pairs of 32-bit numbers in any order, and gives each key's distinct values in order."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._waiting: list[np.ndarray] = []
        self._count = 0

    def add(self, keys: ArrayLike, values: ArrayLike) -> None:
        pairs = np.asarray(keys, np.uint64) << np.uint64(32) | np.asarray(values, np.uint64)
        self._waiting.append(pairs)
        self._count += len(pairs)
        if self._count >= _BUFFERED_PAIRS:
            self._spill()

    def rows(self) -> Iterator[tuple[int, bytes]]:
        self._spill()
        for path in sorted(self._folder.iterdir()):
            pairs = np.fromfile(path, np.uint64)
            path.unlink()
            pairs.sort()
            pairs = pairs[run_starts(pairs)]
            keys, values = pairs >> np.uint64(32), pairs.astype("<u4").tobytes()
            starts = run_starts(keys)
            bounds = [*(starts * 4).tolist(), len(values)]
            for key, start, end in zip(keys[starts].tolist(), bounds, bounds[1:], strict=False):
                yield key, values[start:end]

    def _spill(self) -> None:
        if self._count:
            pairs = np.sort(np.concatenate(self._waiting))
            files = (pairs >> np.uint64(32)) // np.uint64(_KEYS_IN_A_FILE)
            starts = run_starts(files)
            for number, part in zip(files[starts].tolist(), np.split(pairs, starts[1:]), strict=True):
                with (self._folder / f"{number:08}").open("ab") as file:
                    file.write(part.tobytes())
        self._waiting, self._count = [], 0


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    fresh = np.ones(len(ordered), bool)
    fresh[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(fresh)
