"""What the editor offers as a mention's link."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from annotator.used_names import used_names_find
from corpora.models import Layer
from corpora.records import Links
from knowledge.identifiers import entity_key, kb_label, page_url, parse_link, parse_reference
from parallink.accounts.models import User

MAX_USED = 6


class Candidate(msgspec.Struct):
    """`pasted` is an address or Q-id, `used` the asker's earlier choice, `typed` an unchecked title."""

    source: Literal["pasted", "used", "typed"]
    label: str
    description: str
    links: Links
    url: str | None
    type: str | None = None


def candidates_find(*, layer: Layer, user: User, query: str) -> list[Candidate]:
    unique: dict[frozenset[tuple[str, str | None]], Candidate] = {}
    for candidate in _candidates(layer, user, query.strip()):
        links = candidate.links.items()
        unique.setdefault(frozenset((kb, name and entity_key(kb, name)) for kb, name in links), candidate)
    return list(unique.values())


def _candidates(layer: Layer, user: User, query: str) -> Iterator[Candidate]:
    if reference := parse_reference(query):
        yield _candidate("pasted", {reference.kb: reference.id})
        query = reference.id
    for use in used_names_find(layer=layer, user=user, query=query)[:MAX_USED]:
        yield _candidate("used", use.links, use.type if use.type in layer.corpus.types else None)
    for kb in () if reference else layer.corpus.knowledge_bases(layer.text.language):
        if link := parse_link(query, kb):
            yield _candidate("typed", {link.kb: link.id})


def _candidate(
    source: Literal["pasted", "used", "typed"], links: Links, kind: str | None = None
) -> Candidate:
    kb, identifier = next((kb, identifier) for kb, identifier in links.items() if identifier)
    where = ", ".join(kb_label(name) for name, given in links.items() if given)
    return Candidate(source, identifier, where, links, page_url(kb, identifier), kind)
