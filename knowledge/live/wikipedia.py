"""A Wikipedia, through the MediaWiki action API."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings

from knowledge.entities import Entity
from knowledge.identifiers import WIKIDATA, Link, normal_title, wikipedia_language
from knowledge.live.base import LiveSource
from knowledge.live.client import WIKIMEDIA
from knowledge.names import fold, without_qualifier
from knowledge.text import without_stray_marks

MOST_CONTINUATIONS = 3
FEW = 3
_DETAILS: dict[str, Any] = {
    "prop": "pageprops|pageterms|langlinks",
    "ppprop": "wikibase_item|disambiguation",
    "wbptterms": "description",
    "lllang": "en",
    "lllimit": "max",
}
Page = dict[str, Any]


class Wikipedia(LiveSource):
    operator = WIKIMEDIA

    def fetch_search(self, query: str, language: str, limit: int) -> list[Entity]:
        name = without_stray_marks(query)
        found = self._generated(generator="prefixsearch", gpssearch=name, gpsnamespace=0, gpslimit=limit)
        exact = [entity for title, entity in found if fold(title) == fold(name)]
        if not exact:  # it may be a redirect, or written in the other Chinese script
            titles = {Link(self.name, title) for title in map(normal_title, (query, name)) if title}
            exact = list(self.lookup(sorted(titles), language=language).values())
        entities = [*exact, *(entity for _, entity in found)]
        # The service ranks by popularity, while a disambiguation page's links come in alphabetical order.
        for page in [entity for entity in exact if entity.disambiguation][:1]:
            namesakes = [entity for entity in entities if fold(without_qualifier(entity.id)) == fold(name)]
            entities = [*exact, *namesakes, *self.entries(page, language=language, limit=limit), *entities]
        if len(entities) < FEW:
            found = self._generated(generator="search", gsrsearch=name, gsrnamespace=0, gsrlimit=limit)
            entities += [entity for _, entity in found]
        return list({entity.id: entity for entity in entities if not entity.disambiguation}.values())[:limit]

    def fetch_entities(self, ids: Sequence[str], language: str) -> dict[str, Entity]:
        titles = [title for title in ids if normal_title(title)]
        if not titles:
            return {}
        pages, moves = self._query(titles="|".join(titles), redirects=1, converttitles=1, **_DETAILS)
        entities = self._resolved(pages, moves)
        return {title: entity for title in titles if (entity := _follow(title, entities, moves))}

    def fetch_entries(self, page: Entity, language: str, limit: int) -> list[Entity]:
        pages, _ = self._query(titles=page.id, prop="links", plnamespace=0, pllimit="max")
        titles = [link["title"] for listing in pages.values() for link in listing.get("links", ())]
        name = fold(without_qualifier(page.id))
        titles.sort(key=lambda title: name not in fold(title))
        found = self.lookup([Link(self.name, title) for title in titles[: 2 * limit]], language=language)
        return list({entity.id: entity for entity in found.values() if not entity.disambiguation}.values())[
            :limit
        ]

    def _generated(self, **generator: Any) -> list[tuple[str, Entity]]:
        """Each title that the generator found, best first, with the entity that it leads to."""
        pages, moves = self._query(follow=False, redirects=1, **generator, **_DETAILS)
        entities = self._resolved(pages, moves)
        ranked = [(move.get("index", 0), title) for title, move in moves.items()]
        ranked += [(page["index"], title) for title, page in pages.items() if "index" in page]
        ranked.sort(key=lambda item: item[0])
        return [(title, entity) for _, title in ranked if (entity := _follow(title, entities, moves))]

    def _resolved(self, pages: dict[str, Page], moves: dict[str, Page]) -> dict[str, Entity]:
        """A redirect to a section may have a Wikidata item of its own, and is then an entity itself."""
        if sections := [title for title, move in moves.items() if move.get("tofragment")]:
            own, _ = self._query(titles="|".join(sections), **_DETAILS)
            pages = pages | {
                title: page for title, page in own.items() if "wikibase_item" in page.get("pageprops", ())
            }
        articles = {title: page for title, page in pages.items() if page.get("ns") == 0 and "pageid" in page}
        return {title: self._entity(page) for title, page in articles.items()}

    def _entity(self, page: Page) -> Entity:
        properties = page.get("pageprops", {})
        english = next((link["title"] for link in page.get("langlinks", ()) if link["lang"] == "en"), "")
        same_as = {"enwiki": english} if english and "#" not in english else {}
        if "wikibase_item" in properties:
            same_as[WIKIDATA] = properties["wikibase_item"]
        description = next(iter(page.get("terms", {}).get("description", ())), "")
        title = page["title"]
        return Entity(self.name, title, title, description, None, same_as, "disambiguation" in properties)

    def _query(self, *, follow: bool = True, **parameters: Any) -> tuple[dict[str, Page], dict[str, Page]]:
        """The pages by title, and by old title the steps that lead to them."""
        url = settings.WIKIPEDIA_API.replace("{language}", wikipedia_language(self.name) or "")
        pages: dict[str, Page] = {}
        moves: dict[str, Page] = {}
        further: dict[str, Any] = {}
        for _ in range(MOST_CONTINUATIONS):
            answer = self.ask(url, action="query", format="json", formatversion=2, **parameters, **further)
            result = answer.get("query", {})
            for kind in ("normalized", "converted", "redirects"):
                moves |= {move["from"]: move for move in result.get(kind, ())}
            for page in result.get("pages", ()):
                known = pages.setdefault(page["title"], {})
                known |= page | {
                    key: known[key] + page[key]
                    for key in ("links", "langlinks")
                    if key in known and key in page
                }
            further = answer.get("continue", {})
            if not further or (answer.get("batchcomplete") and not follow):
                break
        return pages, moves


def _follow(title: str, entities: dict[str, Entity], moves: dict[str, Page]) -> Entity | None:
    for _ in range(len(moves)):  # bounded, since redirects can loop
        if title in entities or title not in moves:
            break
        title = moves[title]["to"]
    return entities.get(title)
