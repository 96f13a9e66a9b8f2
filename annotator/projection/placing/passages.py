"""Aligned texts as passages: the short stretches within which words are aligned."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

from annotator.projection.placing.records import Pair, Wanted
from annotator.projection.placing.spelling import Floats, likeness
from annotator.projection.placing.tokens import Kind, Token, cut, tokenize
from knowledge.names import without_qualifier
from knowledge.text import Span

# Aligning words is quadratic, so a group that is longer than this on either side is taken in windows.
_MOST_TOKENS = 240
_MARGIN = 80


@dataclass(frozen=True, eq=False)
class Side:
    text: str
    tokens: list[Token]

    def words(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[last].end]


class Sought(NamedTuple):
    """A mention, with its place in its pair's list and its first and last token in the passage."""

    number: int
    first: int
    last: int
    mention: Wanted


@dataclass(frozen=True, eq=False)
class Passage:
    source: Side
    target: Side
    sought: list[Sought]

    @cached_property
    def alike(self) -> Floats:
        return likeness(self.source.tokens, self.target.tokens)

    @property
    def cells(self) -> int:
        return len(self.source.tokens) * len(self.target.tokens)


class _Tokens:
    def __init__(self, text: str, sentences: Iterable[Span]) -> None:
        edges = {edge for span in sentences for edge in span}
        self._tokens = [part for token in tokenize(text) for part in cut(text, token, edges)]
        self._starts = [token.start for token in self._tokens]

    def within(self, spans: Iterable[Span]) -> list[Token]:
        ranges = (self._tokens[bisect_left(self._starts, a) : bisect_left(self._starts, b)] for a, b in spans)
        return sorted({token for tokens in ranges for token in tokens})


def passages(pair: Pair) -> Iterator[Passage]:
    """Every group that has both sides. Groups that share a mention also make a passage together."""
    source = _Tokens(pair.source, (span for spans, _ in pair.groups for span in spans))
    target = _Tokens(pair.target, (span for _, spans in pair.groups for span in spans))
    for groups, numbers in _mentions_by_groups(pair).items():
        sources = source.within([span for group in groups for span in pair.groups[group][0]])
        targets = target.within([span for group in groups for span in pair.groups[group][1]])
        if sources and targets:
            for window in _windows(pair, sources, targets, numbers):
                yield _passage(pair, *window)


def _mentions_by_groups(pair: Pair) -> dict[tuple[int, ...], list[int]]:
    sentences = sorted((*span, group) for group, (spans, _) in enumerate(pair.groups) for span in spans)
    starts, ends = [start for start, _, _ in sentences], [end for _, end, _ in sentences]
    found: dict[tuple[int, ...], list[int]] = {(group,): [] for group in range(len(pair.groups))}
    for number, mention in enumerate(pair.mentions):
        touched = sentences[bisect_right(ends, mention.start) : bisect_left(starts, mention.end)]
        found.setdefault(tuple(sorted({group for _, _, group in touched})), []).append(number)
    return found


def _windows(
    pair: Pair, sources: list[Token], targets: list[Token], numbers: list[int]
) -> Iterator[tuple[list[Token], list[Token], list[int]]]:
    count = ceil(max(len(sources), len(targets)) / _MOST_TOKENS)
    ends = [token.end for token in sources]
    shares = defaultdict(list)
    for number in numbers:
        shares[bisect_right(ends, pair.mentions[number].start) * count // len(sources)].append(number)

    def part(tokens: list[Token], window: int) -> list[Token]:
        start, end = len(tokens) * window // count, len(tokens) * (window + 1) // count
        return tokens[max(0, start - _MARGIN) : end + _MARGIN]

    for window in range(count):
        yield part(sources, window), part(targets, window), shares[window]


def _passage(pair: Pair, sources: list[Token], targets: list[Token], numbers: list[int]) -> Passage:
    mentions = [pair.mentions[number] for number in numbers]
    if mentions:
        edges = {edge for mention in mentions for edge in (mention.start, mention.end)}
        sources = [part for token in sources for part in cut(pair.source, token, edges)]
        names = {without_qualifier(name) for mention in mentions for name in mention.names}
        targets = [part for token in targets for part in _without_names(pair.target, token, names)]
    starts, ends = [token.start for token in sources], [token.end for token in sources]
    sought = [
        Sought(number, bisect_right(ends, mention.start), bisect_left(starts, mention.end) - 1, mention)
        for number, mention in zip(numbers, mentions, strict=True)
    ]
    return Passage(
        Side(pair.source, sources),
        Side(pair.target, targets),
        [one for one in sought if one.first <= one.last],
    )


def _without_names(text: str, token: Token, names: set[str]) -> list[Token]:
    """A run of katakana can be several words, which only a known name tells apart."""
    if token.kind != Kind.KATAKANA:
        return [token]
    starts = {name: text.find(name, token.start, token.end) for name in names}
    return cut(text, token, {edge for name, at in starts.items() if at >= 0 for edge in (at, at + len(name))})
