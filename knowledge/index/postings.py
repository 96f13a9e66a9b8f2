"""Grouping more pairs of numbers than fit in memory."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

_SPLIT = 16


class Postings:
    """Takes pairs of 32-bit numbers in any order, and gives each key's distinct values in order."""

    def __init__(self, folder: Path, *, in_memory: int = 1 << 20, keys_in_a_file: int = _SPLIT**4) -> None:
        folder.mkdir()
        self._in_memory = in_memory
        self._keys_in_a_file = keys_in_a_file
        self._folder = folder
        self._waiting: list[np.ndarray] = []
        self._count = 0

    def add(self, keys: ArrayLike, values: ArrayLike) -> None:
        self._add(np.asarray(keys, np.uint64) << np.uint64(32) | np.asarray(values, np.uint64))

    def _add(self, pairs: np.ndarray) -> None:
        self._waiting.append(pairs)
        self._count += len(pairs)
        if self._count >= self._in_memory:
            self._spill()

    def rows(self) -> Iterator[tuple[int, bytes]]:
        self._spill()
        for path in sorted(self._folder.iterdir()):
            if path.stat().st_size > 8 * self._in_memory and self._keys_in_a_file > 1:
                yield from self._split(path).rows()
            else:
                yield from _grouped(np.fromfile(path, np.uint64))
            path.unlink()

    def _split(self, path: Path) -> "Postings":
        """A few keys can have most of the values, as a wiki's oldest pages have most of its links."""
        keys = self._keys_in_a_file // _SPLIT
        finer = Postings(path.with_suffix(".split"), in_memory=self._in_memory, keys_in_a_file=keys)
        with path.open("rb") as file:
            while block := file.read(8 * self._in_memory):
                finer._add(np.frombuffer(block, np.uint64))
        return finer

    def _spill(self) -> None:
        if self._count:
            pairs = np.sort(np.concatenate(self._waiting))
            files = (pairs >> np.uint64(32)) // np.uint64(self._keys_in_a_file)
            starts = run_starts(files)
            for number, part in zip(files[starts].tolist(), np.split(pairs, starts[1:]), strict=True):
                with (self._folder / f"{number:08}").open("ab") as file:
                    file.write(part.tobytes())
        self._waiting, self._count = [], 0


def _grouped(pairs: np.ndarray) -> Iterator[tuple[int, bytes]]:
    pairs.sort()
    pairs = pairs[run_starts(pairs)]
    keys, values = pairs >> np.uint64(32), pairs.astype("<u4").tobytes()
    starts = run_starts(keys)
    bounds = [*(starts * 4).tolist(), len(values)]
    return zip(keys[starts].tolist(), [values[start:end] for start, end in pairwise(bounds)], strict=True)


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    fresh = np.ones(len(ordered), bool)
    fresh[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(fresh)
