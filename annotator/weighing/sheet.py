"""Ballots as arrays: a row for each span that somebody marked, and a cell for each annotator of its text."""

import operator
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annotator.weighing.arrays import Array, runs, sums
from annotator.weighing.words import word_keys
from corpora.records import Mention
from knowledge.identifiers import Reconcile


class Ballot(NamedTuple):
    content: str
    layers: dict[str, list[Mention]]
    reconcile: Reconcile = list


class Sheet:
    """Spans are in reading order, and the cells of a span in the order of the annotators' names."""

    def __init__(self, ballots: Sequence[Ballot], people: Mapping[str, int]) -> None:
        """Whoever is not among `people` gets the number after theirs."""
        self.ballots, self.people = ballots, len(people) + 1
        seats = [(name, ballot.layers[name]) for ballot in ballots for name in sorted(ballot.layers)]
        marks = [mark for _, layer in seats for mark in layer]
        panel = np.array([len(ballot.layers) for ballot in ballots], int)
        text_of_seat, place_of_seat = runs(panel)
        seat_of_mark = runs(np.array([len(layer) for _, layer in seats], int))[0]
        span_of_mark = self._find_spans(marks, text_of_seat[seat_of_mark])
        self.size, self.voters = len(self.text), panel[self.text]
        self.first_cell = np.cumsum(self.voters) - self.voters
        self.span, place = runs(self.voters)
        self.seat = (np.cumsum(panel) - panel)[self.text[self.span]] + place
        self.who = np.array([people.get(name, len(people)) for name, _ in seats], int)[self.seat]
        mark = np.full(len(self.span), -1)
        mark[self.first_cell[span_of_mark] + place_of_seat[seat_of_mark]] = np.arange(len(marks))
        self.marked = mark >= 0
        self.votes = self.per_span(self.marked).astype(int)
        self.marks = [marks[number] for number in mark[self.marked].tolist()]
        self.first_mark = np.append(0, np.cumsum(self.votes))
        self.alike = self._alike()
        contents = [ballot.content for ballot in ballots]
        self.keys = word_keys(contents, self.text, self.start, self.end)
        self.fingerprints = np.array([zlib.crc32(text.encode(errors="replace")) for text in contents], int)

    def _find_spans(self, marks: Sequence[Mention], text: Array) -> Array:
        start = np.array([mark.start for mark in marks], int)
        end = np.array([mark.end for mark in marks], int)
        room = end.max(initial=0) + 1
        _, first, span = np.unique((text * room + start) * room + end, return_index=True, return_inverse=True)
        self.text, self.start, self.end = text[first], start[first], end[first]
        return span

    def _alike(self) -> Array:
        """Whether all who marked a span said the very same."""
        differs = np.fromiter(map(operator.ne, self.marks[1:], self.marks), bool)
        span = self.span[self.marked]
        return sums(span[1:], differs & (span[1:] == span[:-1]), self.size) == 0

    def per_span(self, cells: Array) -> Array:
        return sums(self.span, cells, self.size)

    def per_person(self, cells: Array) -> Array:
        return sums(self.who, cells, self.people)

    def overlaps(self) -> tuple[Array, Array]:
        """Every pair of spans that share a character, the earlier one first."""
        shift = self.text * (self.end.max(initial=0) + 1)
        beyond = np.searchsorted(self.start + shift, self.end + shift)
        first, step = runs(np.maximum(beyond - np.arange(self.size) - 1, 0))
        return first, first + step + 1

    def facing(self, one: Array, other: Array) -> tuple[Array, Array, Array]:
        """For pairs of spans and each annotator of their text: the pair, and the cell in either span."""
        pair, place = runs(self.voters[one])
        return pair, self.first_cell[one][pair] + place, self.first_cell[other][pair] + place
