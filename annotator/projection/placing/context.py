"""Evidence from beyond one mention: how its name is put elsewhere, and what its neighbours claim."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from operator import itemgetter

import numpy as np

from annotator.projection.placing.scoring import Shortlist
from annotator.projection.placing.spelling import Floats, similarity
from knowledge.text import Span

_RENDERINGS = 12


class Habits:
    """How each source spelling and each entity is translated, with spans weighted by their chance."""

    def __init__(self, shortlists: Iterable[Shortlist]) -> None:
        self._mentions: Counter[tuple[str, str]] = Counter()
        tallies: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for one in shortlists:
            for key in ("spelling", one.spelling), ("entity", one.mention.entity):
                self._mentions[key] += 1
                for spelling, chance in zip(one.spellings, one.chances, strict=True):
                    tallies[key][spelling] += chance
        self._usual = {
            key: nlargest(_RENDERINGS, tally.items(), itemgetter(1)) for key, tally in tallies.items()
        }

    def features(self, one: Shortlist) -> Iterator[tuple[str, Floats]]:
        for key in ("spelling", one.spelling), ("entity", one.mention.entity):
            others = dict(self._usual[key])
            for spelling, chance in zip(one.spellings, one.chances, strict=True):
                others[spelling] = max(0.0, others.get(spelling, 0.0) - chance)
            shares = np.array(list(others.values())) / self._mentions[key] * bool(key[1])
            near = similarity(one.spellings, list(others))
            yield f"as its {key[0]} elsewhere", np.sqrt((near == 1) @ shares)
            yield f"like its {key[0]} elsewhere", np.sqrt(np.maximum(near - 0.6, 0) / 0.4 @ shares)


def compatible(one: Span, other: Span, placed: Span, other_placed: Span) -> bool:
    """Whether two spans of the translation relate as their mentions do: apart, or one inside the other."""
    if placed == other_placed:
        return False
    if not overlap(one, other):
        return not overlap(placed, other_placed)
    if _inside(one, other):
        return _inside(placed, other_placed)
    return not _inside(other, one) or _inside(other_placed, placed)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _inside(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def neighbours(shortlists: Sequence[Shortlist]) -> list[list[int]]:
    """For each mention of one text, those whose spans could get in the way of its own."""
    reach = [(min(a for a, _ in one.spans), max(b for _, b in one.spans)) for one in shortlists]
    found: list[list[int]] = [[] for _ in shortlists]
    active: list[int] = []
    for at in sorted(range(len(reach)), key=reach.__getitem__):
        active = [other for other in active if reach[other][1] > reach[at][0]]
        for other in active:
            found[at].append(other)
            found[other].append(at)
        active.append(at)
    return found


def fits(one: Shortlist, other: Shortlist) -> Floats:
    """1 where a span of the one is compatible with a span of the other."""
    these, those = (one.mention.start, one.mention.end), (other.mention.start, other.mention.end)
    return np.array([[compatible(these, those, a, b) for b in other.spans] for a in one.spans], dtype=float)


def second_look(shortlists: Sequence[Shortlist], habits: Habits) -> Iterator[dict[str, Floats]]:
    """The features for ranking again the shortlists of one text."""
    for one, near in zip(shortlists, neighbours(shortlists), strict=True):
        claimed = np.zeros(len(one.spans))
        for other in map(shortlists.__getitem__, near):
            claimed += np.log(1 - 0.95 * (1 - fits(one, other)) @ other.chances)
        yield {
            "a span": np.ones(len(one.spans)),
            "first chance": np.log(one.chances + 1e-9),
            "first chance of any": np.full(len(one.spans), -np.log(1.001 - one.chances.sum())),
            "unclaimed": claimed,
            **dict(habits.features(one)),
        }
