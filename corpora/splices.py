"""Edits to a text, and where its spans and sentences are afterwards."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from knowledge.text import Span, trim
from knowledge.words import name_spans, word_bounds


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


class Splicing:
    """An edit with the text before and after it."""

    def __init__(self, before: str, splices: Sequence[Splice]) -> None:
        self.before, self.splices, self.after = before, splices, spliced(before, splices)
        self._new = [(start, end) for start, end, _ in inverted(before, splices) if start < end]

    def moved(self, span: Span) -> Moved:
        """A span that is cut follows its words, if the edit has put them in one other place."""
        now, cut = span_moved(span, self.splices)
        if not cut:
            return Moved(now, False)
        if len(found := self._written(self.before[span[0] : span[1]])) == 1:
            return Moved(found[0], True)
        start, end = trim(self.after, *now) if now else (0, 0)
        return Moved((start, end) if start < end else None, True)

    def _written(self, words: str) -> list[Span]:
        if not self._new:
            return []
        first = max(0, self._new[0][0] - len(words) - 1)
        near = name_spans(self.after[first : self._new[-1][1] + len(words) + 1], "", words)
        return [
            (first + a, first + b)
            for a, b in near
            if any(first + a < d and c < first + b for c, d in self._new)
        ]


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
    return [overlapping(new, span_moved(sentence, splices).span or (0, 0)) for sentence in old]


def overlapping(sentences: Sequence[Span], span: Span) -> list[int]:
    first = bisect_right(sentences, span[0], key=itemgetter(1))
    return list(range(first, bisect_left(sentences, span[1], key=itemgetter(0))))
