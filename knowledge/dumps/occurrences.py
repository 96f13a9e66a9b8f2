"""Counting how often each of millions of names occurs in prose, without holding the names in memory.

A text is cut into tokens: words, single marks, and single characters of scripts without spaces. Any run of
tokens has a 64-bit polynomial hash that two running sums give. A sorted file holds the hash of every name
and of its first tokens, so all runs in a text can grow together until none is the start of a name.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knowledge.index.postings import run_starts
from knowledge.names import UNSPACED, fold_character

_UNSEEN, _DROPPED, _SPACE, _LETTER, _ALONE, _SEVERAL = range(6)
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)
_LINE_BREAK = ord("\n")
_UNSPACED = re.compile(f"[{UNSPACED}]")

_classes = np.zeros(0x110000, np.uint8)
_folded = np.zeros(0x110000, np.uint32)


class Tally(NamedTuple):
    """Distinct places in the table of hashes, and a count for each."""

    slots: np.ndarray
    counts: np.ndarray


def _learn(code: int) -> None:
    folded = "\n" if code == _LINE_BREAK else fold_character(chr(code))
    if len(folded) != 1:
        _classes[code] = _SEVERAL if folded else _DROPPED
        return
    is_letter = unicodedata.category(folded)[0] in "LMN" and not _UNSPACED.match(folded)
    _folded[code] = ord(folded)
    _classes[code] = _SPACE if folded == " " else _LETTER if is_letter else _ALONE


def _classified(text: str) -> tuple[np.ndarray, np.ndarray]:
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.intp)
    classes = _classes.take(codes)
    if classes.all():
        return codes, classes
    for code in set(codes[classes == _UNSEEN].tolist()):
        _learn(code)
    return codes, _classes.take(codes)


def _characters(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The folded code points of a text, and their classes."""
    codes, classes = _classified(text)
    if several := np.flatnonzero(classes == _SEVERAL).tolist():
        pieces = (text[after + 1 : at] + fold_character(text[at]) for after, at in pairwise([-1, *several]))
        codes, classes = _classified("".join(pieces) + text[several[-1] + 1 :])
    if not (kept := classes != _DROPPED).all():
        codes, classes = codes[kept], classes[kept]
    return _folded.take(codes), classes


def _powers(base: int, count: int) -> np.ndarray:
    return np.cumprod(np.broadcast_to(np.uint64(base), count))


class _Tokens:
    """The tokens of some lines. A line break is a token that no name holds, and one ends the text."""

    def __init__(self, lines: Iterable[str]) -> None:
        codes, classes = _characters("\n".join(lines) + "\n")
        begins = np.ones(len(codes), bool)
        begins[1:] = (classes[1:] != _LETTER) | (classes[:-1] != _LETTER)
        visible = np.flatnonzero(classes != _SPACE)
        codes, begins = codes.take(visible), begins.take(visible)
        starts = np.flatnonzero(begins)
        self.breaks = np.flatnonzero(codes[starts] == _LINE_BREAK)
        # Marking first letters keeps `a b` apart from `ab`.
        codes[starts] += 1 << 21
        sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(_powers(_BASE, len(codes)) * codes, out=sums[1:])
        self._sums = sums[np.append(starts, len(codes))]
        self._scales = _powers(_INVERSE, len(codes))[starts]
        self.count = len(starts)

    def hashes(self, first: np.ndarray, after: np.ndarray) -> np.ndarray:
        return (self._sums[after] - self._sums[first]) * self._scales[first]

    def line_starts(self) -> np.ndarray:
        return np.append(0, self.breaks[:-1] + 1)

    def of_lines(self) -> np.ndarray:
        return self.hashes(self.line_starts(), self.breaks)

    def of_line_beginnings(self) -> np.ndarray:
        """A hash for each token but the breaks: that of its line as far as it."""
        first = np.repeat(self.line_starts(), np.diff(self.breaks, prepend=-1))
        return np.delete(self.hashes(first, np.arange(1, self.count + 1)), self.breaks)


def table_write(path: Path, names: Iterable[list[str]]) -> None:
    with path.open("wb") as file:
        # The largest hash ends the table, so that every search lands inside it.
        file.write(b"\xff" * 8)
        for batch in names:
            hashes = np.sort(_Tokens(batch).of_line_beginnings())
            file.write(hashes[run_starts(hashes)].tobytes())
    np.memmap(path, np.uint64, "r+").sort()


class NameTable:
    """The file is mapped, so all workers share one copy, which the system may drop at any time."""

    def __init__(self, path: Path) -> None:
        self._hashes = np.asarray(np.memmap(path, np.uint64, "r"))

    def __len__(self) -> int:
        return len(self._hashes)

    def _find(self, hashes: np.ndarray) -> np.ndarray:
        """The slot of each hash, or -1. Searching in order is several times faster than at random."""
        order = np.argsort(hashes)
        ordered = hashes[order]
        starts = run_starts(ordered)
        distinct = ordered[starts]
        found = np.searchsorted(self._hashes, distinct)
        found[self._hashes[found] != distinct] = -1
        slots = np.empty(len(hashes), np.int64)
        slots[order] = np.repeat(found, np.diff(starts, append=len(hashes)))
        return slots

    def slots(self, names: list[str]) -> np.ndarray:
        return self._find(_Tokens(name.replace("\n", " ") for name in names).of_lines())

    def tally_names(self, names: list[str]) -> Tally:
        return _tally([self.slots(names)])

    def tally_text(self, texts: list[str]) -> Tally:
        """Every occurrence on token bounds, also inside a longer name."""
        return _tally(list(self._occurrences(_Tokens(texts))))

    def _occurrences(self, tokens: _Tokens) -> Iterator[np.ndarray]:
        first, length = np.arange(tokens.count), 1
        while len(first):
            slots = self._find(tokens.hashes(first, first + length))
            yield slots
            first = first[(slots >= 0) & (first + length < tokens.count)]
            length += 1


def _tally(found: list[np.ndarray]) -> Tally:
    slots = np.concatenate(found)
    distinct, counts = np.unique(slots[slots >= 0], return_counts=True)
    return Tally(distinct, counts.astype(np.uint32))
