"""Wikidata, through the Wikibase API."""

import re
from collections.abc import Sequence

from django.conf import settings

from knowledge.entities import Entity
from knowledge.identifiers import Link
from knowledge.languages import UNKNOWN, base_language
from knowledge.live.base import LiveSource
from knowledge.live.client import WIKIMEDIA
from knowledge.text import without_stray_marks
from knowledge.wikidata import item_entity

_ITEM = re.compile("Q[1-9][0-9]{0,9}")


class Wikidata(LiveSource):
    operator = WIKIMEDIA

    def fetch_search(self, query: str, language: str, limit: int) -> list[Entity]:
        code = "en" if language == UNKNOWN else base_language(language)
        search = {"search": without_stray_marks(query), "language": code, "type": "item", "limit": limit}
        answer = self.ask(settings.WIKIDATA_API, action="wbsearchentities", format="json", **search)
        links = [Link(self.name, result["id"]) for result in answer["search"]]
        return list(self.lookup(links, language=language).values())

    def fetch_entities(self, ids: Sequence[str], language: str) -> dict[str, Entity]:
        # One malformed id would fail the whole request.
        if not (wanted := "|".join(filter(_ITEM.fullmatch, ids))):
            return {}
        parts = "info|labels|descriptions|sitelinks|claims"
        answer = self.ask(
            settings.WIKIDATA_API, action="wbgetentities", format="json", ids=wanted, props=parts
        )
        found: dict[str, Entity] = {}
        for key, item in answer["entities"].items():
            if "missing" not in item:
                entity = item_entity(item, language)
                found |= dict.fromkeys([key, entity.id, item.get("redirects", {}).get("from", key)], entity)
        return found
