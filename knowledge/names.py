"""The form in which names are compared."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
"""For a character class: the scripts that put no spaces between words."""

_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
# Only marks that writers leave out at will: those of Latin, Greek and Cyrillic, and the vowel points of
# Hebrew and Arabic. Dakuten and the vowel signs of Indic scripts make different words.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\ufe00-\ufe0f]")
_LOOKALIKES = str.maketrans("øłđħı‘’ʼ“”‐–—−•‧・", "oldhi'''\"\"----···")
_QUALIFIER = re.compile(r"(?<=\S)(?: \([^()]+\)| ?（[^（）]+）|(?<=[^\x00-\u2e7f])\([^()]+\))$")
_POSSESSIVE = re.compile(r"'s$")


class _Table(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = converted = self._convert(chr(code))
        return converted


@cache
def _to_simplified() -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC("t2s").convert


def _simplify(character: str) -> str:
    # One character at a time, so that a part of a name is converted as it is in the whole name.
    if not _HAN.match(character):
        return character
    convert = _to_simplified()
    return convert(convert(character))


def fold_character(character: str) -> str:
    """What a character becomes in `fold`: none, one or several."""
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return ""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    plain = _OPTIONAL_MARKS.sub("", plain).translate(_LOOKALIKES)
    return simplified(unicodedata.normalize("NFC", plain))


_SIMPLIFIED = _Table(_simplify)
_FOLDED = _Table(fold_character)


def simplified(name: str) -> str:
    """Traditional Chinese characters as simplified ones, and all else as it is."""
    return name if name.isascii() else name.translate(_SIMPLIFIED)


def fold(name: str) -> str:
    """A name without its case, accents, character width, Chinese script and extra spaces."""
    if name.isascii() and name.isprintable():
        return " ".join(name.lower().split())
    return " ".join(unicodedata.normalize("NFC", name.translate(_FOLDED)).split())


def without_qualifier(title: str) -> str:
    """`Paris` for `Paris (band)`, and `李婷` for `李婷（中国网球运动员）`."""
    return _QUALIFIER.sub("", title) if title.endswith((")", "）")) else title


def readings(mention: str) -> list[str]:
    """A mention folded as it is, and then with more and more of its stray punctuation gone."""
    exact = fold(mention)
    spaced = " ".join(exact.replace("_", " ").split())
    kept = [at for at, character in enumerate(spaced) if not _is_stray(character)]
    if not kept:
        return [exact] if exact else []
    start, end = kept[0], kept[-1] + 1
    bare = spaced[start:end]
    # One closing mark may be the name's own, as in `Apple Inc.` and `Paris (band)`.
    forms = [exact, spaced, spaced[start : end + 1].strip(), bare, _POSSESSIVE.sub("", bare)]
    forms.append(" ".join("".join(c for c in bare if c == " " or not _is_stray(c)).split()))
    return [form for form in dict.fromkeys(forms) if form]


def _is_stray(character: str) -> bool:
    return unicodedata.category(character)[0] in "PZ" or character in "<>|`^~"
