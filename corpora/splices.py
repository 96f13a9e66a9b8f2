"""Edits to a text, and where its spans and sentences are afterwards."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from knowledge.text import Span
from knowledge.words import word_bounds


class Splice(NamedTuple):
    """Replaces a span. A list of them is in order, does not overlap, and counts in the text before any."""

    start: int
    end: int
    text: str


class Moved(NamedTuple):
    """`span` is None if nothing is left of it. `cut` says that its characters have changed."""

    span: Span | None
    cut: bool


def spliced(content: str, splices: Sequence[Splice]) -> str:
    for start, end, text in reversed(splices):
        content = content[:start] + text + content[end:]
    return content


def inverted(content: str, splices: Sequence[Splice]) -> list[Splice]:
    """What turns the result back into `content`."""
    inverse, shift = [], 0
    for start, end, text in splices:
        inverse.append(Splice(start + shift, start + shift + len(text), content[start:end]))
        shift += len(text) - (end - start)
    return inverse


def span_moved(span: Span, splices: Sequence[Splice]) -> Moved:
    """New words join a span if they replace only words of its own, or are put inside it."""
    (start, end), cut = span, False
    for first, last, text in reversed(splices):
        shift = len(text) - (last - first)
        if last <= start:
            start, end = start + shift, end + shift
        elif first < end:
            cut = True
            if start <= first and last <= end:
                end += shift
            elif first <= start and end <= last:
                start, end = first, first + len(text)
            else:
                start, end = (start, first) if start < first else (last + shift, end + shift)
            if start == end:
                return Moved(None, True)
    return Moved((start, end), cut)


def rewriting(old: str, new: str, language: str, offset: int) -> list[Splice]:
    """The fewest whole words that turn a sentence into its new wording. It starts at `offset`."""
    bounds = [word_bounds(sentence, language) for sentence in (old, new)]
    # A form sends every line end as CR LF, and that is no edit.
    words = [
        ["\n" if text[a:b] in ("\r", "\r\n") else text[a:b] for a, b in pairwise(ends)]
        for text, ends in zip((old, new), bounds, strict=True)
    ]
    # Spaces alone must not hold two rewritten passages together.
    matcher = SequenceMatcher(str.isspace, words[0], words[1], autojunk=False)
    return [
        Splice(offset + bounds[0][a], offset + bounds[0][b], "".join(words[1][c:d]))
        for kind, a, b, c, d in matcher.get_opcodes()
        if kind != "equal"
    ]


def leaving_out(content: str, sentences: Sequence[Span], numbers: Collection[int]) -> list[Splice]:
    """A run of sentences goes with the space after it, unless that breaks more than the one before."""
    splices = []
    for first in sorted(number for number in numbers if number - 1 not in numbers):
        last = first
        while last + 1 in numbers:
            last += 1
        start, end = sentences[first][0], sentences[last][1]
        before = content[sentences[first - 1][1] : start] if first else None
        after = content[end : sentences[last + 1][0]] if last + 1 < len(sentences) else None
        if after is not None and (before is None or after.count("\n") <= before.count("\n")):
            end += len(after) - len(after.lstrip())
        elif before is not None:
            start -= len(before) - len(before.rstrip())
        splices.append(Splice(start, end, ""))
    return splices


def successors(old: Sequence[Span], new: Sequence[Span], splices: Sequence[Splice]) -> list[list[int]]:
    """For each sentence, the numbers of the sentences that it has become."""
    if len(old) == len(new):
        return [[number] for number in range(len(old))]
    ends, found = [end for _, end in new], []
    for sentence in old:
        start, end = span_moved(sentence, splices).span or (0, 0)
        numbers, number = [], bisect_right(ends, start)
        while number < len(new) and new[number][0] < end:
            numbers.append(number)
            number += 1
        found.append(numbers)
    return found
