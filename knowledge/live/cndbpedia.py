"""CN-DBpedia. Its ids are names, with any qualifier in full-width brackets, and are kept exactly."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings

from knowledge.entities import Entity, Unavailable
from knowledge.live.base import LiveSource
from knowledge.live.client import Operator
from knowledge.text import without_stray_marks


class CNDBpedia(LiveSource):
    # It publishes no limit.
    operator = Operator("cndbpedia", per_minute=60, burst=20)

    def fetch_search(self, query: str, language: str, limit: int) -> list[Entity]:
        return [self._entity(name) for name in self._call("ment2ent", without_stray_marks(query))[:limit]]

    def fetch_entities(self, ids: Sequence[str], language: str) -> dict[str, Entity]:
        return {name: self._entity(name) for name in ids if self._call("avpair", name)}

    def _entity(self, name: str) -> Entity:
        label, _, qualifier = name.partition("（")
        return Entity(self.name, name, label or name, qualifier.removesuffix("）"))

    def _call(self, method: str, query: str) -> list[Any]:
        key = {"apikey": settings.CNDBPEDIA_KEY} if settings.CNDBPEDIA_KEY else {}
        answer = self.ask(f"{settings.CNDBPEDIA_API}/{method}", q=query, **key)
        if answer.get("status") != "ok" or not isinstance(answer["ret"], list):
            raise Unavailable("CN-DBpedia declined to answer. It may need an API key.")
        return answer["ret"]
