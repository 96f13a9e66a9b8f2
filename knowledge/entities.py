"""Entities as plain values, and the interface of a place to find them."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

import msgspec

from knowledge.identifiers import Link


class Entity(msgspec.Struct, omit_defaults=True):
    """`same_as` has its ids in other knowledge bases. A disambiguation page is never a link's target."""

    kb: str
    id: str
    label: str
    description: str = ""
    type: str | None = None
    same_as: dict[str, str] = {}
    disambiguation: bool = False


class EntityRecord(msgspec.Struct, omit_defaults=True):
    """A line of a knowledge base as JSONL. `names` counts how often each surface form means the entity."""

    id: str
    label: str = ""
    description: str = ""
    type: str | None = None
    names: dict[str, int] = {}
    outlinks: list[str] = []
    inlinks: int | None = None
    popularity: float | None = None
    same_as: dict[str, str] = {}


class Spot(NamedTuple):
    """A name in a text, in code points, and the entity that it most often means."""

    start: int
    end: int
    entity: Entity


class Unavailable(Exception):
    """A source cannot answer now. The message says why, for an annotator to read."""


class Source(Protocol):
    """A local index or a live service. `language` is the reader's, for labels and descriptions."""

    name: str

    def search(self, query: str, *, language: str, limit: int) -> list[Entity]:
        """The best first. A disambiguation page is replaced by its entries."""

    def lookup(self, links: Collection[Link], *, language: str) -> dict[Link, Entity]:
        """The entity behind each link that is known, after redirects. It may be a disambiguation page.

        A link into another knowledge base is found through `same_as`, where the source can do that.
        """

    def entries(self, page: Entity, *, language: str, limit: int) -> list[Entity]:
        """What a disambiguation page lists."""
