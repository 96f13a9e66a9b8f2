"""From pairwise results and the groups that people made, to groups over all of a document's languages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from corpora.records import Group

Sentence = tuple[str, int]


class Match(NamedTuple):
    """Sentences of the pivot and of another language that translate each other. A side may be empty."""

    source: list[int]
    target: list[int]
    confidence: float


@dataclass(eq=False)
class _Cluster:
    members: Group
    # Languages whose sentences in this group were decided by people.
    closed: set[str] = field(default_factory=set)
    confidence: float | None = None

    def admits(self, other: "_Cluster") -> bool:
        return not any(other.members.get(language) for language in self.closed)

    def doubt(self, confidence: float) -> None:
        self.confidence = confidence if self.confidence is None else min(self.confidence, confidence)


class Joiner:
    """Starts with the kept groups, overlapping ones joined, and every other sentence alone."""

    def __init__(self, sentences: dict[str, list[str]], pivot: str, kept: Iterable[Group]) -> None:
        self._sentences = sentences
        self._pivot = pivot
        self._clusters = {
            (language, number): _Cluster({language: [number]})
            for language, text in sentences.items()
            for number in range(len(text))
        }
        for group in kept:
            members = [member for member in _listed(group) if member in self._clusters]
            for member in members:
                self._merge(self._clusters[members[0]], self._clusters[member])
            if members:
                self._clusters[members[0]].closed.update(group)
        self.kept: list[Group] = [
            {language: sorted(cluster.members.get(language, [])) for language in sorted(cluster.closed)}
            for cluster in dict.fromkeys(self._clusters.values())
            if cluster.closed
        ]

    def add(self, matches: dict[str, list[Match]]) -> None:
        """Join what each language's matches pair with the pivot, as far as the kept groups allow."""
        every = [(language, match) for language, found in matches.items() for match in found]
        for language, match in sorted(every, key=lambda entry: -entry[1].confidence):
            whole = True
            for source, target in self._links(language, match):
                one, other = self._clusters[self._pivot, source], self._clusters[language, target]
                if one is other or (one.admits(other) and other.admits(one)):
                    self._merge(one, other)
                else:
                    whole = False
            for member in _listed({self._pivot: match.source, language: match.target}):
                self._clusters[member].doubt(match.confidence if whole else match.confidence / 2)

    def groups(self, unjudged: float) -> tuple[list[Group], list[float]]:
        """Groups in reading order, and their confidences: `unjudged` where nothing was matched or kept."""
        groups, confidences = [], []
        for cluster in self._in_order():
            groups.append(
                {language: sorted(cluster.members.get(language, [])) for language in self._sentences}
            )
            if cluster.confidence is None:
                confidences.append(1.0 if cluster.closed else unjudged)
            else:
                confidences.append(cluster.confidence)
        return groups, confidences

    def _merge(self, one: _Cluster, other: _Cluster) -> None:
        if one is other:
            return
        for language, number in _listed(other.members):
            one.members.setdefault(language, []).append(number)
            self._clusters[language, number] = one
        one.closed |= other.closed
        if other.confidence is not None:
            one.doubt(other.confidence)

    def _links(self, language: str, match: Match) -> list[tuple[int, int]]:
        """A match's sentence pairs, those that overlap most first, in case a kept group divides it."""
        if len(match.source) == len(match.target) == 1:
            return [(match.source[0], match.target[0])]
        overlaps = [
            (max(start, other_start) - min(end, other_end), source, target)
            for source, start, end in self._shares(self._pivot, match.source)
            for target, other_start, other_end in self._shares(language, match.target)
        ]
        return [(source, target) for _, source, target in sorted(overlaps)]

    def _shares(self, language: str, numbers: list[int]) -> list[tuple[int, float, float]]:
        ends = [0, *accumulate(len(self._sentences[language][number]) + 1 for number in numbers)]
        return [(number, ends[at] / ends[-1], ends[at + 1] / ends[-1]) for at, number in enumerate(numbers)]

    def _in_order(self) -> Iterator[_Cluster]:
        """The pivot's order, with each group that lacks it just before the sentence that follows it."""
        seen: set[_Cluster] = set()
        for sentence in sorted(self._clusters, key=lambda sentence: sentence[0] != self._pivot):
            waiting = [] if self._clusters[sentence] in seen else [self._clusters[sentence]]
            while waiting:
                seen.add(waiting[-1])
                earlier = next((found for found in self._before(waiting[-1]) if found not in seen), None)
                if earlier is None:
                    yield waiting.pop()
                else:
                    waiting.append(earlier)

    def _before(self, cluster: _Cluster) -> Iterator[_Cluster]:
        for language, numbers in cluster.members.items():
            earlier = self._clusters.get((language, min(numbers) - 1))
            if earlier and self._pivot not in earlier.members:
                yield earlier


def _listed(group: Group) -> list[Sentence]:
    return [(language, number) for language, numbers in group.items() for number in numbers]
