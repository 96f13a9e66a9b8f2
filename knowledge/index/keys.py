"""What the writer files a name under, and so what a search has to ask for."""

import re
from zlib import crc32

from knowledge.names import UNSPACED

SHORTEST_TYPO = 3
_ASCII_WORD = re.compile(r"[a-z0-9]+")
# Python's \w leaves out the vowel signs of Indic scripts.
_WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")


def words(key: str) -> list[str]:
    """A folded name's words. In scripts without spaces, each pair of neighbouring characters is one."""
    if key.isascii():
        return _ASCII_WORD.findall(key)
    found = []
    for run, word in _WORD.findall(key):
        found += [word] if word else [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return found


def signatures(key: str, length: int) -> tuple[int, int, int]:
    """Hashes of a name of `length` characters, each without one third of it. One typo spoils only two.

    The thirds are measured from both ends, so `key` may be a misspelling of another length.
    """
    third = length // 3
    return (
        crc32(key[third - length :].encode(), length),
        crc32((key[:third] + key[-third:]).encode(), length + 1000),
        crc32(key[: length - third].encode(), length + 2000),
    )


def typo_signatures(key: str) -> set[int]:
    """Signatures that between them find every name one insertion, deletion, change or swap away."""
    size = len(key)
    found = {s for n in (size - 1, size, size + 1) if n >= SHORTEST_TYPO for s in signatures(key, n)}
    if size >= SHORTEST_TYPO:
        # A swap across the border of two thirds spoils all three signatures, so it is undone here.
        for at in (size // 3, size - size // 3):
            found.update(signatures(key[: at - 1] + key[at] + key[at - 1] + key[at + 1 :], size))
    return found
