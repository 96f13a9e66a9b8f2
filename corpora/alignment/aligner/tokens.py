"""Sentences as sets of word stems, spelt so that names, numbers and cognates agree across languages."""

import unicodedata
from enum import IntEnum

import regex

from knowledge.names import fold

_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(
    rf"[[\p{{L}}\p{{M}}]--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{_UNSPACED}]]+"
    r"|\d{1,3}(?:[,.'\u00a0\u202f]\d{3})+(?!\d)|\d+|[\p{Katakana}ー]+|\p{Hiragana}+"
    rf"|[^\s.,。，、'’\-{_UNSPACED}]",
    regex.V1,
)
_TRIGRAM = regex.compile(rf"[{_UNSPACED}]{{3}}")
_HAN = regex.compile(r"\p{Han}+")
_SYLLABLES = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]+")
_QUOTE = regex.compile(r"[\p{Quotation_Mark}<>《》]")
_DOUBLED = regex.compile(r"(.)\1+")
_STEM = 5

# Not a transliteration for readers: it only has to bring likely cognates to one spelling.
_SPELLING = str.maketrans(
    dict(zip("абвгдеєжзиіклмнопрстуфцчшщыэјљњћђџ", "abvgdeessiiclmnoprstufcsssieilncdd", strict=True))
    | dict(zip("αβγδεζηθικλμνξοπρσςτυφχω", "abgdeseticlmnxoprsstifco", strict=True))
    | {"ю": "iu", "я": "ia", "ψ": "ps", "х": "", "ь": "", "ъ": "", "h": ""}
    | {"k": "c", "q": "c", "z": "s", "y": "i", "j": "i", "w": "v"}
)


class Kind(IntEnum):
    NUMBER = 0
    WORD = 1
    SHORT_WORD = 2
    MARK = 3


def tokens(sentence: str) -> list[str]:
    found: list[str] = _TOKEN.findall(sentence)
    return found if sentence.isascii() else found + _TRIGRAM.findall(sentence, overlapped=True)


def stem(token: str) -> tuple[str, Kind]:
    if token[0].isdecimal():
        digits = "".join(str(unicodedata.decimal(digit)) for digit in token if digit.isdecimal())
        return digits.lstrip("0") or "0", Kind.NUMBER
    folded = fold(token)
    if not token[0].isalpha():
        return '"' if _QUOTE.match(token) else folded.replace("؟", "?"), Kind.MARK
    if len(token) < 4 and not (len(token) > 1 and token.isupper()):
        return folded, Kind.SHORT_WORD
    return _DOUBLED.sub(r"\1", folded.replace("ph", "f").translate(_SPELLING))[:_STEM], Kind.WORD


def length(sentence: str) -> float:
    """Roughly in Latin letters. It is a first guess: the ratio between two languages is learnt."""
    size = len(sentence) - sentence.count(" ") + 1.0
    if sentence.isascii():
        return size
    return size + 2 * sum(map(len, _HAN.findall(sentence))) + sum(map(len, _SYLLABLES.findall(sentence))) / 2
