"""The pieces that a placed span is made of."""

from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from knowledge.names import fold


class Kind(IntEnum):
    MARK = 0
    NUMBER = 1
    LOWER = 2
    CAPITAL = 3
    CASELESS = 4
    KATAKANA = 5
    HIRAGANA = 6
    SIGN = 7
    """One character of a script in which spaces do not mark off a name."""


class Token(NamedTuple):
    start: int
    end: int
    folded: str
    kind: Kind


_SIGNS = r"\p{Han}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_KATAKANA = r"\p{Katakana}ーｰ"
_GRAPHEME = regex.compile(r"\X")
_TOKEN = regex.compile(
    rf"(?:(?=[{_KATAKANA}])\X)+|(?:(?=[\p{{L}}\p{{N}}])(?![{_SIGNS}{_KATAKANA}\p{{Hiragana}}])\X)+|\X"
)
_KINDS = {
    Kind.MARK: regex.compile(r"[^\p{L}\p{N}]"),
    Kind.KATAKANA: regex.compile(f"[{_KATAKANA}]"),
    Kind.HIRAGANA: regex.compile(r"\p{Hiragana}"),
    Kind.SIGN: regex.compile(f"[{_SIGNS}]"),
    Kind.NUMBER: regex.compile(r"\p{N}"),
    Kind.CAPITAL: regex.compile(r".*[\p{Lu}\p{Lt}]"),
    Kind.LOWER: regex.compile(r"\p{Ll}"),
}


def tokenize(text: str) -> list[Token]:
    """Words, runs of katakana, and single marks and signs. None holds a space or a part of a grapheme."""
    return [
        Token(found.start(), found.end(), *read)
        for found in _TOKEN.finditer(text)
        if (read := _read(found[0]))
    ]


def cut(text: str, token: Token, offsets: set[int]) -> list[Token]:
    """A token in parts, divided at those of the offsets that lie between its graphemes."""
    inner = offsets.intersection(range(token.start + 1, token.end))
    if not inner:
        return [token]
    inner &= {grapheme.end() for grapheme in _GRAPHEME.finditer(text, token.start, token.end)}
    spans = pairwise([token.start, *sorted(inner), token.end])
    return [Token(start, end, *read) for start, end in spans if (read := _read(text[start:end]))]


@lru_cache(maxsize=1 << 16)
def _read(word: str) -> tuple[str, Kind] | None:
    folded = fold(word)
    if not folded or word != word.strip():
        return None
    return folded, next((kind for kind, shape in _KINDS.items() if shape.match(word)), Kind.CASELESS)
