"""Chance-corrected agreement on nominal labels, from pooled counts. Undefined is None."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _beyond_chance(observed: float, chance: float) -> float | None:
    return ratio(observed - chance, 1 - chance)


@dataclass(slots=True)
class TwoRaters:
    items: int = 0
    agreed: int = 0
    first: Counter[Hashable] = field(default_factory=Counter)
    second: Counter[Hashable] = field(default_factory=Counter)

    def add(self, first: Hashable, second: Hashable, items: int = 1) -> None:
        self.items += items
        self.agreed += items * (first == second)
        self.first[first] += items
        self.second[second] += items

    def cohen(self) -> float | None:
        """Cohen (1960): chance comes from each rater's own use of the labels."""
        if not self.items:
            return None
        chance = sum(count * self.second[label] for label, count in self.first.items()) / self.items**2
        return _beyond_chance(self.agreed / self.items, chance)


@dataclass(slots=True)
class ManyRaters:
    items: int = 0
    labels: Counter[Hashable] = field(default_factory=Counter)
    # Pairs of ratings that differ, by the number of raters of their item.
    differing: Counter[int] = field(default_factory=Counter)

    def add(self, *, raters: int, items: int, differing_pairs: int, labels: Mapping[Hashable, int]) -> None:
        """Add items that each have `raters` ratings, two or more."""
        self.items += items
        self.differing[raters] += differing_pairs
        for label, count in labels.items():
            self.labels[label] += count

    def add_item(self, ratings: list[Hashable]) -> None:
        raters = len(ratings)
        labels = {label: ratings.count(label) for label in ratings}
        differing = (raters**2 - sum(count**2 for count in labels.values())) // 2
        self.add(raters=raters, items=1, differing_pairs=differing, labels=labels)

    def observed(self) -> float | None:
        """The mean, over items, of the share of pairs of raters who agree."""
        lost = sum(pairs / (raters * (raters - 1) / 2) for raters, pairs in self.differing.items())
        return ratio(self.items - lost, self.items)

    def fleiss(self) -> float | None:
        """Fleiss (1971): chance comes from all ratings together. Items may have differing raters."""
        if (observed := self.observed()) is None:
            return None
        return _beyond_chance(observed, self._same_label_pairs() / self.labels.total() ** 2)

    def alpha(self) -> float | None:
        """Krippendorff's alpha for nominal data: 1 - Do/De."""
        ratings = self.labels.total()
        observed = sum(2 * pairs / (raters - 1) for raters, pairs in self.differing.items())
        share = ratio(observed * (ratings - 1), ratings**2 - self._same_label_pairs())
        return None if share is None else 1 - share

    def _same_label_pairs(self) -> int:
        return sum(count**2 for count in self.labels.values())
