"""Adds a file's aligned groups to a document that already has texts, and perhaps groups."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from corpora.alignment.groups import members, renumbered
from corpora.records import Alignment, Document, Group, Text
from knowledge.text import Span


def differ_only_in_spaces(one: str, other: str) -> bool:
    return "".join(one.split()) == "".join(other.split())


def on_stored_sentences(document: Document, stored: Mapping[str, Text]) -> Alignment:
    """A file's groups with the numbers of the stored sentences that cover the same characters."""
    numbers = {
        text.language: _covering(_without_spaces(text), _without_spaces(stored[text.language]))
        for text in document.texts
        if text.language in stored and _without_spaces(text) != _without_spaces(stored[text.language])
    }
    groups = document.alignment or []
    return _joined(groups, numbers) if numbers else groups


def _without_spaces(text: Text) -> list[Span]:
    """The sentences' bounds, counting only what is not a space."""
    offsets, position, count = [], 0, 0
    for bound in (bound for span in text.sentences or () for bound in span):
        count += sum(map(len, text.text[position:bound].split()))
        offsets.append(count)
        position = bound
    return list(zip(offsets[::2], offsets[1::2], strict=True))


def _covering(spans: list[Span], others: list[Span]) -> list[range]:
    starts, ends = [start for start, _ in others], [end for _, end in others]
    return [range(bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]


def _joined(groups: Alignment, numbers: Mapping[str, list[range]]) -> Alignment:
    return renumbered(groups, [1.0] * len(groups), numbers)[0]


def extended(stored: Alignment, given: Alignment) -> Alignment:
    """What the stored groups say stays. They gain the languages, and the sentences, that they lack."""
    if not stored:
        return given
    holders = {member: group for group in stored for member in members(group)}
    additions = [addition for group in given if (addition := _addition(group, holders))]
    return _in_order(_joined(stored + additions, {})) if additions else stored


def _addition(group: Group, holders: Mapping[tuple[str, int], Group]) -> Group | None:
    """A group hangs on by one language, so a file that disagrees with a correction cannot undo it."""
    placed = [
        language for language in group if any((language, number) in holders for number in group[language])
    ]
    if not placed:
        return group if any(group.values()) else None
    anchor = placed[0]
    settled = {language for number in group[anchor] for language in holders.get((anchor, number), ())}
    new = {language: numbers for language, numbers in group.items() if language not in (*settled, *placed)}
    return {anchor: group[anchor], **new} if new else None


def _in_order(groups: Alignment) -> Alignment:
    """In the order of every text, unless groups cross."""
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(groups)), ()))
    places = sorted((*member, place) for place, group in enumerate(groups) for member in members(group))
    for (language, _, earlier), (same, _, later) in pairwise(places):
        if language == same and earlier != later:
            sorter.add(later, earlier)
    try:
        return [groups[place] for place in sorter.static_order()]
    except CycleError:
        return groups
