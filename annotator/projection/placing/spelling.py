"""How alike two words are written, or sound if their scripts differ."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.fuzz import partial_ratio
from rapidfuzz.process import cdist

from annotator.projection.placing.tokens import Kind, Token

Floats = NDArray[np.floating]

_LETTER_NAME = re.compile(r"(\w+) .*?(?:LETTER|SYLLABLE|VOWEL SIGN) (?:\w+ )*?(\w+)(?: WITH .*)?")
_VOWEL_NAMES = re.compile("AL[EP]|EPS|ETA|IOT|OM|UPS|AY?IN|Y|SIGN|HAMZA")
_ONSET = re.compile("[^aeiou]+")
_SPELLINGS = [
    (re.compile(written), sound)
    for written, sound in [("ph", "f"), ("c(?=[eiyh])", "s"), ("x", "ks"), ("t(?=s)", ""), ("ng", "n")]
]
# Consonants that transcription confuses share a letter; vowels are too unsteady to compare one by one.
_SOUNDS = str.maketrans("lvcqzjeiouyw", "rbkksgaaaaaa", "h")
_REPEATS = re.compile(r"(.)\1+")


@cache
def _latin(character: str) -> str:
    """A rough reading, from the Unicode name: `CYRILLIC SMALL LETTER DE` is d, `KATAKANA LETTER BO` bo."""
    if character.isascii():
        return character if character.isalnum() else ""
    named = _LETTER_NAME.fullmatch(unicodedata.name(character, ""))
    if not named:
        return character if unicodedata.category(character) in ("Lo", "Nd") else ""
    script, name = named.groups()
    if script in ("KATAKANA", "HIRAGANA", "HANGUL", "ETHIOPIC"):
        return name.lower()
    onset = _ONSET.search(name.lower())
    return onset[0] if onset and not _VOWEL_NAMES.match(name) else "a"


@lru_cache(maxsize=1 << 16)
def _sound(folded: str) -> str:
    """The consonants of a word, after an `a` if it starts with a vowel."""
    reading = "".join(map(_latin, folded))
    for written, said in _SPELLINGS:
        reading = written.sub(said, reading)
    reading = _REPEATS.sub(r"\1", reading.translate(_SOUNDS))
    return reading[:1] + reading[1:].replace("a", "")


@lru_cache(maxsize=1 << 16)
def _script(folded: str) -> str:
    return unicodedata.name(folded[0], "").partition(" ")[0]


def similarity(these: Sequence[str], those: Sequence[str]) -> Floats:
    return cdist(these, those, scorer=Indel.normalized_similarity, dtype=np.float32)


def likeness(sources: Sequence[Token], targets: Sequence[Token]) -> Floats:
    """For each two tokens, from 0 for what chance would give to 1 for the same word."""
    these, those = [token.folded for token in sources], [token.folded for token in targets]
    alike = _beyond_chance(these, those, sure_from=5)
    for row, column in _contained(these, those):
        alike[row, column] = max(alike[row, column], 0.6)
    foreign = (_scripts(sources)[:, None] != _scripts(targets)) & _spelt(sources)[:, None] & _spelt(targets)
    if foreign.any():
        heard = _beyond_chance(list(map(_sound, these)), list(map(_sound, those)), sure_from=3)
        alike = np.where(foreign, 0.8 * heard, alike)
    sure = [0.5 if _slight(token) else 1.0 for token in targets]
    return np.where(similarity(these, those) == 1, sure, alike).astype(np.float32)


def _beyond_chance(these: list[str], those: list[str], sure_from: int) -> Floats:
    shorter = np.minimum.outer([len(word) for word in these], [len(word) for word in those])
    telling = np.clip((shorter - 1) / (sure_from - 1), 0, 1)
    return np.clip((similarity(these, those) - 0.45) / 0.5, 0, 1) * telling


def _contained(these: list[str], those: list[str]) -> list[tuple[int, int]]:
    """The pairs in which one word is, but for a letter or so, a part of the other: compounds."""
    shorter = np.minimum.outer([len(word) for word in these], [len(word) for word in those])
    likely = (shorter >= 5) & (cdist(these, those, scorer=LCSseq.similarity) >= 0.85 * shorter)
    return [(a, b) for a, b in np.argwhere(likely).tolist() if partial_ratio(these[a], those[b]) >= 85]


def _scripts(tokens: Sequence[Token]) -> NDArray[np.str_]:
    return np.array([_script(token.folded) for token in tokens])


def _spelt(tokens: Sequence[Token]) -> NDArray[np.bool_]:
    return np.array([Kind.LOWER <= token.kind <= Kind.KATAKANA for token in tokens])


def _slight(token: Token) -> bool:
    return token.kind == Kind.MARK or (token.kind == Kind.LOWER and len(token.folded) < 4)
