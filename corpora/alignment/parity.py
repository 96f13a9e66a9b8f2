"""VoxEL's check: an aligned group has the same entities, the same number of times, in every language."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpora.records import Mention
from knowledge.identifiers import Link


class Occurrence(NamedTuple):
    """A mention with its entity, which is None unless it is linked."""

    mention: Mention
    words: str
    entity: Link | None


class Gap(NamedTuple):
    """`name` is what the entity is called in a language that has the most of it.

    `label` is its link or type, given where the languages may have one mention but label it differently.
    """

    name: str
    label: str
    counts: dict[str, int]

    @property
    def odd(self) -> list[str]:
        """The languages that differ from most. In a tie, those with fewer mentions."""
        tally = Counter(self.counts.values())
        usual = max(tally, key=lambda count: (tally[count], count))
        return [language for language, count in self.counts.items() if count != usual]


def gaps(group: Mapping[str, Sequence[Occurrence]]) -> list[Gap]:
    """NILs are told apart only if all have a name, and unlinked mentions only by their type."""
    everything = [occurrence for occurrences in group.values() for occurrence in occurrences]
    named = all(item.mention.nil_name for item in everything if item.mention.links and not item.entity)
    found: dict[object, dict[str, list[str]]] = {}
    labels: dict[object, str] = {}
    for language, occurrences in group.items():
        for mention, words, entity in occurrences:
            key = entity or ((None, named and mention.nil_name) if mention.links else mention.type)
            if key not in found:
                found[key] = {language: [] for language in group}
                labels[key] = next(
                    filter(None, mention.links.values()), "NIL" if mention.links else "unlinked"
                )
            found[key][language].append(words)
    unequal = {key: names for key, names in found.items() if len(set(map(len, names.values()))) > 1}
    relabelled = len(set(map(len, group.values()))) == 1
    return [
        Gap(
            ", ".join(dict.fromkeys(sorted(names.values(), key=len, reverse=True)[0])),
            (key if isinstance(key, str) else labels[key]) if relabelled else "",
            {language: len(names[language]) for language in names},
        )
        for key, names in unequal.items()
    ]
