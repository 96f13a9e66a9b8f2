"""What a span's words are like, as hashes that are equal where the words are."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import regex

from annotator.weighing.arrays import Array

KEYS = ("name", "first word", "last word", "word before", "word after", "shape", "opening", "closing")
NAME, FIRST_WORD, LAST_WORD = range(3)

_SPACE, _MARK, _SIGN, _DIGIT, _UPPER, _LOWER = range(6)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_BASE = 0x9E3779B97F4A7C15
_CHARACTERS_AT_ONCE = 200_000


def word_keys(contents: Sequence[str], text: Array, start: Array, end: Array) -> Array:
    """A row for each span, in the order of the texts, and a column for each of `KEYS`."""
    keys = np.zeros((len(text), len(KEYS)), np.uint64)
    offsets = np.cumsum([0, *(len(content) + 4 for content in contents)])
    cuts = np.unique(offsets[:-1] // _CHARACTERS_AT_ONCE, return_index=True)[1].tolist()
    for low, high in zip(cuts, [*cuts[1:], len(contents)], strict=False):
        rows = slice(*np.searchsorted(text, [low, high]))
        shift = offsets[text[rows]] - offsets[low] + 2
        # The padding gives every span a word on either side that is not another text's.
        joined = "".join(f"\0\0{content}\0\0" for content in contents[low:high])
        keys[rows] = _keys(joined, start[rows] + shift, end[rows] + shift)
    return keys


def mixed(*parts: Array | int) -> Array:
    """One hash of several."""
    key = np.zeros(1, np.uint64)
    for part in parts:
        key = (key + np.asarray(part).astype(np.uint64) + np.uint64(1)) * np.uint64(_BASE)
        key ^= key >> np.uint64(29)
    return key


def _keys(content: str, start: Array, end: Array) -> Array:
    kind, folded = _characters(content)
    in_word = kind >= _DIGIT
    joined = np.append(False, in_word[1:] & in_word[:-1])
    opens = np.flatnonzero((kind != _SPACE) & ~joined)
    closes = np.flatnonzero((kind != _SPACE) & ~np.append(joined[1:], False)) + 1
    first = np.searchsorted(closes, start, side="right")
    last = np.maximum(np.searchsorted(opens, end) - 1, first)
    around = np.stack([first, last, first - 1, last + 1])
    begin, finish = opens[around], closes[around]
    name, *words = _hashes(folded, np.vstack([start, begin]), np.vstack([end, finish]))
    shape = np.where(kind[begin] == _MARK, folded[begin], kind[begin] * 8 + kind[finish - 1])
    whole = (begin[0] == start) & (finish[1] == end)
    columns = [
        *(mixed(salt, key) for salt, key in zip((0, 1, 1, 2, 3), [name, *words], strict=True)),
        mixed(4, shape[0], shape[1], np.minimum(last - first, 3), whole),
        mixed(5, shape[2], shape[0]),
        mixed(6, shape[1], shape[3]),
    ]
    return np.stack(columns, axis=1)


def _characters(content: str) -> tuple[Array, Array]:
    """The kind of each character, and its lower case."""
    codes = np.frombuffer(content.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.intp)
    present = np.flatnonzero(np.bincount(codes))
    table = np.zeros(present[-1] + 1, int)
    table[present] = [_character(code) for code in present.tolist()]
    described = table[codes]
    return (described & 7).astype(np.uint8), described >> 3


@cache
def _character(code: int) -> int:
    character = chr(code)
    category = unicodedata.category(character)
    if character.isspace():
        kind = _SPACE
    elif category[0] not in "LMN":
        kind = _MARK
    elif _UNSPACED.match(character):
        kind = _SIGN
    else:
        kind = _DIGIT if category[0] == "N" else _UPPER if character.isupper() else _LOWER
    return ord(character.lower()[0]) << 3 | kind


def _hashes(codes: Array, start: Array, end: Array) -> Array:
    """Polynomial hashes modulo 2**64 of any number of stretches, from one running sum."""
    powers = np.cumprod(np.full(len(codes), _BASE, np.uint64))
    inverses = np.cumprod(np.full(len(codes), pow(_BASE, -1, 2**64), np.uint64))
    running = np.append(np.uint64(0), np.cumsum(codes.astype(np.uint64) * powers))
    return (running[end] - running[start]) * inverses[start]
