"""Which spans are rival boundaries of one mention, and what each annotator did at each place."""

import numpy as np

from annotator.weighing.arrays import Array, sums
from annotator.weighing.sheet import Sheet
from knowledge.identifiers import links_in

MOODS = 5
"""Four degrees of attention, and being inside another mention, where marks are missed more often."""
_INSIDE = MOODS - 1
_NEIGHBOURS = 3


class Places:
    """`one` and `other` list each pair of rivals both ways round.

    Spans are rivals if they overlap and nobody marked both, unless such mentions tend to nest in this corpus.
    A cell is `touched` if its annotator marked the span or a rival, and a span `lone` if only one did.
    """

    def __init__(self, sheet: Sheet, nesting: Array | None = None) -> None:
        """`nesting` says whether mentions with like, and with unlike, labels tend to nest."""
        self.sheet = sheet
        first, second = sheet.overlaps()
        pair, left, right = sheet.facing(first, second)
        together = sums(pair, sheet.marked[left] & sheet.marked[right], len(first)) > 0
        same_start = sheet.start[first] == sheet.start[second]
        contained = same_start | (sheet.end[second] <= sheet.end[first])
        unlike = _unlike(sheet, first, second)
        if nesting is None:
            nesting = sums(unlike, contained & together, 2) > sums(unlike, contained & ~together, 2)
        self.nesting = nesting
        rivals = ~together & ~(contained & nesting[unlike])
        self._face(np.append(first[rivals], second[rivals]), np.append(second[rivals], first[rivals]))
        mood = self._moods()
        inner = np.zeros(sheet.size, bool)
        inner[np.where(same_start, first, second)[contained & ~rivals]] = True
        mood[inner[sheet.span] & nesting.any()] = _INSIDE
        self.habit = sheet.who * MOODS + mood

    def _face(self, one: Array, other: Array) -> None:
        sheet, cells = self.sheet, len(self.sheet.span)
        self.one, self.other = one, other
        self.longer = (sheet.end - sheet.start)[other] > (sheet.end - sheet.start)[one]
        pair, here, there = sheet.facing(one, other)
        pair, here = pair[sheet.marked[there]], here[sheet.marked[there]]
        pieces = np.bincount(here, minlength=cells)
        # The pieces into which somebody cut a span are one rival between them.
        self.share = sums(pair, 1 / pieces[here], len(one)) / sheet.votes[other]
        self.touched = sheet.marked | (pieces > 0)
        self.lone = sheet.per_span(self.touched) == 1
        too_long = sums(here, self.longer[pair], cells) > 0
        self.slipped = np.stack([(pieces > 0) & ~too_long, too_long], axis=1)

    def _moods(self) -> Array:
        """How many of the places nearby the annotator marked: people tire, and skip whole passages."""
        sheet = self.sheet
        order = np.argsort(sheet.seat, kind="stable")
        seat, span = sheet.seat[order], sheet.span[order]
        # Only what somebody else marked tests an annotator.
        tested = (sheet.per_span(self.touched)[sheet.span] > self.touched)[order]
        ahead = np.zeros(sheet.size, int)
        behind = np.zeros(sheet.size, int)
        np.maximum.at(ahead, self.one, self.other - self.one)
        np.maximum.at(behind, self.one, self.one - self.other)
        here, sizes = np.arange(len(order)), np.bincount(seat)
        stop = np.cumsum(sizes)[seat]
        low, high = here - behind[span], here + ahead[span] + 1
        lowest, highest = (
            np.maximum(low - _NEIGHBOURS, stop - sizes[seat]),
            np.minimum(high + _NEIGHBOURS, stop),
        )
        marked, tests = (
            running[highest] - running[high] + running[low] - running[lowest]
            for running in (
                np.append(0, np.cumsum(cells)) for cells in (tested & self.touched[order], tested)
            )
        )
        mood = np.empty(len(order), int)
        mood[order] = _INSIDE * (marked + 0.5) // (tests + 1)
        return mood


def _unlike(sheet: Sheet, first: Array, second: Array) -> Array:
    """1 for two spans that name different entities or, if either is not linked, have different types."""
    entities, types = {}, {}
    for span in np.union1d(first, second).tolist():
        marks = sheet.marks[sheet.first_mark[span] : sheet.first_mark[span + 1]]
        entities[span] = {link for mark in marks if mark.links for link in links_in(mark.links)}
        types[span] = {mark.type for mark in marks}
    return np.array(
        [
            (labels := entities if entities[one] and entities[other] else types)[one].isdisjoint(
                labels[other]
            )
            for one, other in zip(first.tolist(), second.tolist(), strict=True)
        ],
        int,
    )
