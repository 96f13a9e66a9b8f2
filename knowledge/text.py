"""Sentences and graphemes."""

import regex
import sentencex

from knowledge.languages import base_language

Span = tuple[int, int]

# sentencex slows down on very long input, so it gets a long text in windows.
_WINDOW = 100_000
_GRAPHEME = regex.compile(r"\X")
_LONGEST_GRAPHEME = 64
_STRAY = regex.compile(r"^[\s\p{Quotation_Mark}\p{Po}《〈]+|[\s\p{Quotation_Mark}\p{Po}》〉]+$")


def split_sentences(text: str, language: str) -> list[Span]:
    """Sentence bounds by the rules of the language, without the spaces between sentences."""
    spans: list[Span] = []
    offset = 0
    while offset < len(text):
        found = sentencex.get_sentence_boundaries(base_language(language), text[offset : offset + _WINDOW])
        resume = offset + _WINDOW
        if resume < len(text) and len(found) > 1:
            resume = offset + found.pop()["start_index"]
        for sentence in found:
            start, end = trim(text, offset + sentence["start_index"], offset + sentence["end_index"])
            if start < end:
                spans.append((start, end))
        offset = resume
    return spans


def trim(text: str, start: int, end: int) -> Span:
    covered = text[start:end]
    start += len(covered) - len(covered.lstrip())
    return start, start + len(covered.strip())


def splits_grapheme(text: str, offset: int) -> bool:
    """Whether the offset lies inside what a reader sees as one character."""
    if offset <= 0 or offset >= len(text):
        return False
    for grapheme in _GRAPHEME.finditer(text, max(0, offset - _LONGEST_GRAPHEME)):
        if grapheme.end() >= offset:
            return grapheme.end() > offset
    return False


def without_stray_marks(name: str) -> str:
    """A name without the quotes and punctuation that a selection picks up. Its own brackets stay."""
    return _STRAY.sub("", name) or name
