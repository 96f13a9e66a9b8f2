"""Finds entities across the knowledge bases of one text, local and live."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, zip_longest
from typing import TypeVar

import msgspec
from django.conf import settings

from knowledge.entities import Entity, Source, Unavailable
from knowledge.identifiers import WIKIDATA, Link, is_wikimedia, links_in
from knowledge.languages import wikipedia_of
from knowledge.live import live_source
from knowledge.live.base import LiveSource
from knowledge.shelf import index_find

T = TypeVar("T")
FEW = 3
COMPLETED = 5
# Fewer than a web process has threads, so that slow services can never hold up saving.
_waiting_on_services = threading.BoundedSemaphore(4)


class Catalogue:
    """Works from local indexes and remembered answers, and inside `online()` from live services too.

    `contact` is None where names may not leave the server. A failure is added to `problems`, not raised.
    """

    def __init__(self, kbs: Sequence[str], language: str, contact: str | None) -> None:
        self.kbs, self.language = list(kbs), language
        self.contact = None if settings.OFFLINE else contact
        self.problems: list[str] = []
        # The knowledge bases that have answered a search live, and so in full.
        self.answered: set[str] = set()
        self._online = False
        wikimedia = [wikipedia_of(language), "enwiki", WIKIDATA]
        self.linked = list(dict.fromkeys([*kbs, *wikimedia]))
        self.indexes = {kb: index for kb in self.linked if (index := index_find(kb))}

    @property
    def has_live(self) -> bool:
        return any(map(self._live, self.kbs))

    def covers(self, kb: str) -> bool:
        return kb in self.indexes or bool(self._live(kb))

    @contextmanager
    def online(self) -> Iterator[None]:
        self._online = _waiting_on_services.acquire(blocking=False)
        if not self._online:
            self.problems.append("Many searches are waiting for an answer. Try again in a moment.")
        try:
            yield
        finally:
            if self._online:
                _waiting_on_services.release()
            self._online = False

    def search(self, query: str, kbs: Sequence[str], limit: int) -> list[Entity]:
        """The knowledge bases take turns, so that each one's best is near the top."""

        def ask(source: Source | None) -> list[Entity]:
            found = source and self._try(lambda: source.search(query, language=self.language, limit=limit))
            if found is not None and isinstance(source, LiveSource):
                self.answered.add(source.name)
            return found or []

        found = _in_turns([ask(self.indexes.get(kb)) for kb in kbs])
        if self._online:
            found += _in_turns([ask(self._live(kb)) for kb in kbs])
        # What has no article in this language may still have an item.
        if WIKIDATA not in kbs and any(map(is_wikimedia, kbs)) and len(found) < FEW:
            found += ask(self.indexes.get(WIKIDATA)) + ask(self._live(WIKIDATA) if self._online else None)
        return found

    def lookup(self, links: Collection[Link], *, ask: bool = True) -> dict[Link, Entity]:
        found: dict[Link, Entity] = {}
        for index in self.indexes.values():
            for link, entity in index.lookup(links, language=self.language).items():
                if link not in found or link.kb == index.name:
                    found[link] = entity
        return found | self._look_live([link for link in links if link not in found], ask=ask)

    def entries(self, page: Entity, limit: int) -> list[Entity]:
        source = self.indexes.get(page.kb) or (self._live(page.kb) if self._online else None)
        return (source and self._try(lambda: source.entries(page, language=self.language, limit=limit))) or []

    def completed(self, entities: Sequence[Entity]) -> list[Entity]:
        """Add the type and the other links that the entity's Wikidata item, or another index, knows."""
        bridges = [_bridge(entity) for entity in entities]
        lacking = [
            bridge
            for bridge, entity in zip(bridges, entities, strict=True)
            if not entity.type or len(self.links_of(entity)) < len(self.linked)
        ]
        # Items are large, so a live service is asked only about the first few.
        items = self._items(lacking[:COMPLETED], ask=True) | self._items(lacking[COMPLETED:], ask=False)
        return [_joined(entity, items.get(bridge)) for bridge, entity in zip(bridges, entities, strict=True)]

    def counterparts(self, links: Collection[Link]) -> dict[Link, list[Entity]]:
        """Each link's entity, and then the same in every other knowledge base that it leads to."""
        found = self.lookup(links)
        leads = {link: links_in(self.links_of(entity)) for link, entity in found.items()}
        more = self.lookup({lead for each in leads.values() for lead in each})
        return {link: [found[link], *(more[lead] for lead in leads[link] if lead in more)] for link in found}

    def links_of(self, entity: Entity) -> dict[str, str]:
        """What choosing the entity fills in."""
        known = entity.same_as | {entity.kb: entity.id}
        return {kb: known[kb] for kb in dict.fromkeys([*self.linked, entity.kb]) if kb in known}

    def _items(self, links: list[Link], *, ask: bool) -> dict[Link, Entity]:
        index = self.indexes.get(WIKIDATA)
        found = index.lookup(links, language=self.language) if index else {}
        return found | self._look_live(
            [link for link in links if link not in found and link.kb == WIKIDATA], ask=ask
        )

    def _look_live(self, links: list[Link], *, ask: bool) -> dict[Link, Entity]:
        found: dict[Link, Entity] = {}
        for source in filter(None, map(self._live, {link.kb for link in links})):
            fetch = partial(source.lookup, links, language=self.language)
            fetched = self._try(fetch) if self._online and ask else None
            found |= source.remembered(links, language=self.language) if fetched is None else fetched
        return found

    def _live(self, kb: str) -> LiveSource | None:
        return live_source(kb, self.contact) if self.contact else None

    def _try(self, ask: Callable[[], T]) -> T | None:
        try:
            return ask()
        except Unavailable as error:
            if not self.problems:
                self.problems.append(str(error))
            return None


def _in_turns(lists: list[list[Entity]]) -> list[Entity]:
    return [entity for entity in chain.from_iterable(zip_longest(*lists)) if entity]


def _bridge(entity: Entity) -> Link:
    return (
        Link(WIKIDATA, entity.same_as[WIKIDATA]) if WIKIDATA in entity.same_as else Link(entity.kb, entity.id)
    )


def _joined(entity: Entity, item: Entity | None) -> Entity:
    if item is None:
        return entity
    return msgspec.structs.replace(
        entity,
        type=entity.type or item.type,
        description=entity.description or item.description,
        same_as=item.same_as | entity.same_as | {item.kb: item.id},
    )
