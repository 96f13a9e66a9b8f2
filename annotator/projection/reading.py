"""A text's projection as it stands against its source's gold and the alignment."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotator.models import Projection
from annotator.projection.items import Item, State, current, items_read, states
from corpora.alignment.documents import ParallelDocument
from corpora.alignment.groups import group_finder
from corpora.records import Mention
from knowledge.text import Span

Golds = dict[int, list[Mention]]
"""By text."""


class Carried(NamedTuple):
    """Each item with its aligned group."""

    document: ParallelDocument
    source: str
    target: str
    items: list[tuple[Item, int]]

    def states(self, mentions: Sequence[Mention], turned_down: Collection[Span]) -> list[State]:
        find = group_finder(self.document.groups, self.target, self.document.sides[self.target].sentences)
        return states(self.items, [(mention, find(mention.start)) for mention in mentions], turned_down)


def projections_of(documents: Sequence[ParallelDocument], golds: Golds) -> dict[int, Carried]:
    """By target text. `golds` must have those of all the documents' texts."""
    texts = {side.id: (document, side) for document in documents for side in document.sides.values()}
    found = {}
    for text, source_id, stored in Projection.objects.filter(text__in=texts).values_list(
        "text", "source", "items"
    ):
        (document, target), source = texts[text], texts[source_id][1]
        items = current(items_read(stored), golds.get(source_id, []), source.content)
        found[text] = carried(document, source.language, target.language, items)
    return found


def carried(document: ParallelDocument, source: str, target: str, items: Sequence[Item]) -> Carried:
    """A span that a corrected alignment has left in another group is placed no longer."""
    source_group, target_group = (
        group_finder(document.groups, language, document.sides[language].sentences)
        for language in (source, target)
    )
    grouped = []
    for item in items:
        group = source_group(item.source.start)
        if item.span and item.change == "removed":
            group = target_group(item.span[0])
        elif item.span and target_group(item.span[0]) != group:
            item = replace(item, span=None)
        grouped.append((item, group))
    return Carried(document, source, target, grouped)
