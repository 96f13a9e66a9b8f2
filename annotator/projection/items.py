"""Projected mentions, kept beside their source as it was, so that a later change to it shows."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from corpora.records import Mention
from knowledge.identifiers import Links, links_in
from knowledge.text import Span

State = Literal["open", "unplaced", "done", "outdated"]


class Item(msgspec.Struct, omit_defaults=True):
    """`span` and `links` are the target's, once found. `change` is what has happened to the source since."""

    source: Mention
    words: str
    span: Span | None = None
    links: Links | None = None
    change: Literal["added", "changed", "removed"] | None = None

    def mention(self, span: Span) -> Mention:
        source = self.source
        links = source.links if self.links is None else self.links
        # The name makes a NIL one entity in all languages.
        name = (source.nil_name or self.words) if links and not any(links.values()) else None
        return Mention(
            *span, source.type, links, source.variants, source.alternatives, source.tags, nil_name=name
        )


def items_read(stored: object) -> list[Item]:
    return msgspec.convert(stored, list[Item])


def _labels(mention: Mention) -> Mention:
    return replace(mention.for_gold(), confidence=None, flag=None)


def same_entity(one: Mention, other: Mention) -> bool:
    """Two NILs are taken for one entity, and so are two unlinked mentions of one type."""
    ours, theirs = set(links_in(one.links)), set(links_in(other.links))
    if ours or theirs:
        return not ours.isdisjoint(theirs)
    return bool(one.links) == bool(other.links) and (bool(one.links) or one.type == other.type)


def current(items: Sequence[Item], gold: Sequence[Mention], content: str) -> list[Item]:
    """An item for each mention that the source has now, and for each placed one that it has lost."""
    by_span = {item.source.span: item for item in items}
    gold = [mention for mention in gold if not mention.unreviewed]
    spans = {mention.span for mention in gold}
    lost = [item for span, item in by_span.items() if span not in spans]
    now = []
    for mention in map(_labels, gold):
        words = content[mention.start : mention.end]
        item = by_span.get(mention.span) or _moved(mention, lost)
        if item is None:
            now.append(Item(mention, words, change="added"))
        elif (item.source, item.words) == (mention, words):
            now.append(replace(item, change=None) if item.change == "removed" else item)
        else:
            links = item.links if item.source.links == mention.links else None
            now.append(Item(mention, words, item.span, links, "changed"))
    now += [replace(item, change="removed") for item in lost if item.span]
    return sorted(now, key=lambda item: item.source.span)


def _moved(mention: Mention, lost: list[Item]) -> Item | None:
    for place, item in enumerate(lost):
        if (
            item.source.start < mention.end
            and mention.start < item.source.end
            and same_entity(item.source, mention)
        ):
            return lost.pop(place)
    return None


def looked_at(items: Sequence[Item], chosen: Callable[[Item], bool] = lambda item: True) -> list[Item]:
    kept = [item for item in items if item.change != "removed" or not chosen(item)]
    return [replace(item, change=None) if chosen(item) else item for item in kept]


def states(
    items: Sequence[tuple[Item, int]], mentions: Sequence[tuple[Mention, int]], turned_down: Collection[Span]
) -> list[State]:
    """What is left to do about each item in a layer. Items and mentions come with their aligned group."""
    free: dict[int, dict[Span, Mention]] = {group: {} for _, group in (*items, *mentions)}
    for mention, group in mentions:
        free[group][mention.span] = mention
    unusable = {mention.span for mention, _ in mentions}.union(turned_down)
    live = [(place, item, group) for place, (item, group) in enumerate(items) if item.change != "removed"]
    answers: dict[int, Mention] = {}
    for in_place, alike in ((True, True), (False, True), (True, False)):
        for place, item, group in live:
            model = item.mention((0, 0))
            for span, mention in free[group].items() if place not in answers else ():
                if (span == item.span or not in_place) and (not alike or same_entity(model, mention)):
                    answers[place] = free[group].pop(span)
                    break
    return [
        _state(item, answers.get(place), free[group], unusable) for place, (item, group) in enumerate(items)
    ]


def _state(item: Item, answer: Mention | None, spare: Collection[Span], unusable: set[Span]) -> State:
    if item.change == "removed":
        return "outdated" if item.span in spare else "done"
    if answer is None:
        return "open" if item.span and item.span not in unusable else "unplaced"
    follows = answer.type == item.source.type and same_entity(item.mention(answer.span), answer)
    return "outdated" if item.change == "changed" and not follows else "done"
