"""Working with aligned groups of sentences."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence

from corpora.records import Alignment, Group
from knowledge.text import Span

DOUBTFUL_BELOW = 0.7


def members(group: Group) -> set[tuple[str, int]]:
    return {(language, number) for language, numbers in group.items() for number in numbers}


def is_complete(groups: Alignment, counts: Mapping[str, int]) -> bool:
    """Whether each of a document's sentences is in exactly one group."""
    return all(
        sorted(number for group in groups for number in group.get(language, ())) == list(range(count))
        for language, count in counts.items()
    )


def is_one_to_one(group: Group, languages: Collection[str]) -> bool:
    return all(len(group.get(language, ())) == 1 for language in languages)


def narrowed(groups: Alignment, languages: Collection[str]) -> Alignment:
    kept = [{language: group[language] for language in group if language in languages} for group in groups]
    return [group for group in kept if any(group.values())]


def union(*groups: Group) -> Group:
    languages = dict.fromkeys(language for group in groups for language in group)
    return {
        language: sorted({number for group in groups for number in group.get(language, ())})
        for language in languages
    }


def without(group: Group, taken: Group) -> Group:
    return {
        language: [number for number in numbers if number not in taken.get(language, ())]
        for language, numbers in group.items()
    }


def renumbered(
    groups: Alignment, confidences: Sequence[float], numbers: Mapping[str, Sequence[Sequence[int]]]
) -> tuple[Alignment, list[float]]:
    """`numbers` says what each sentence has become. Groups that now share one are joined."""
    rows: dict[int, tuple[Group, float]] = {}
    holder: dict[tuple[str, int], int] = {}
    for place, (group, confidence) in enumerate(zip(groups, confidences, strict=True)):
        group = union(
            {
                language: [new for n in old for new in numbers[language][n]] if language in numbers else old
                for language, old in group.items()
            }
        )
        for other in sorted({holder[member] for member in members(group) if member in holder}, reverse=True):
            earlier, its_confidence = rows.pop(other)
            group, confidence, place = union(earlier, group), min(confidence, its_confidence), other
        rows[place] = group, confidence
        holder |= dict.fromkeys(members(group), place)
    kept = [rows[place] for place in sorted(rows) if any(rows[place][0].values())]
    return [group for group, _ in kept], [confidence for _, confidence in kept]


def group_finder(groups: Alignment, language: str, sentences: Sequence[Span]) -> Callable[[int], int]:
    """Gives the group of an offset. What lies between two sentences belongs to the first."""
    places = {number: place for place, group in enumerate(groups) for number in group.get(language, ())}
    starts = [start for start, _ in sentences]
    return lambda offset: places.get(max(0, bisect_right(starts, offset) - 1), 0)
