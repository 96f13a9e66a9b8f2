"""Whether two links name one entity, for voting and agreement alike."""

from functools import cache, lru_cache

from knowledge.identifiers import Keys, entity_key
from knowledge.shelf import index_find


def entity_keys() -> Keys:
    """`entity_key` that also follows the redirects of the local knowledge bases, as they are now."""
    index_of = cache(index_find)

    @lru_cache(maxsize=200_000)
    def key(kb: str, identifier: str) -> str:
        index, spelt = index_of(kb), entity_key(kb, identifier)
        return index.canonical(spelt) if index else spelt

    return key
