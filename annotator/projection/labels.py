"""What a source mention's entity is linked to, and called, in the target language."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from corpora.knowledge import catalogue_for
from corpora.models import Corpus
from corpora.records import Mention
from knowledge.entities import Entity
from knowledge.identifiers import WIKIDATA, Link, Links, is_wikimedia, links_in
from knowledge.languages import wikipedia_of

MOST_NAMES = 12


class Labels:
    """From the target's knowledge bases, and from the gold that it is shown in that language."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        self.catalogue = catalogue_for(corpus, language)
        self.own = [*self.catalogue.kbs, wikipedia_of(language)]
        self.entities: dict[Link, list[Entity]] = {}
        self._names: dict[Link, Counter[str]] = defaultdict(Counter)
        self._links: dict[Link, Links] = {}

    def look_up(self, mentions: Iterable[Mention]) -> None:
        links = {link for mention in mentions for link in links_in(mention.links)} - self.entities.keys()
        self.entities |= {link: [] for link in links} | self.catalogue.counterparts(links)

    def learn(self, content: str, gold: Sequence[Mention]) -> None:
        for mention in gold:
            for link in links_in(mention.links) if not mention.unreviewed else ():
                self._names[link][content[mention.start : mention.end]] += 1
                self._links.setdefault(link, mention.links)

    def spotted(self, content: str) -> dict[Link, list[str]]:
        """The names in a target text that its knowledge bases know, by their usual entity."""
        found: dict[Link, list[str]] = defaultdict(list)
        for index in filter(None, map(self.catalogue.indexes.get, self.catalogue.kbs)):
            for start, end, entity in index.spot(content, language=self.catalogue.language):
                found[Link(entity.kb, entity.id)].append(content[start:end])
        return found

    def links(self, mention: Mention) -> Links:
        """The source's own links stay, and the target's primary knowledge base comes first."""
        primary, given = self.catalogue.kbs[0], links_in(mention.links)
        found: Links = {}
        for link in given:
            for entity in self.entities.get(link, ()):
                found = {**self.catalogue.links_of(entity), **found}
        for link in given:
            found = {kb: id for kb, id in self._links.get(link, {}).items() if id and kb in self.own} | found
        if not given and is_wikimedia(primary) and any(map(is_wikimedia, mention.links)):
            found[primary] = None
        links = mention.links | {kb: id for kb, id in found.items() if kb not in mention.links}
        return {kb: links[kb] for kb in sorted(links, key=lambda kb: kb != primary)}

    def names(self, links: Links, spotted: dict[Link, list[str]]) -> list[str]:
        names: list[str] = []
        for link in links_in(links):
            if link.kb == wikipedia_of(self.catalogue.language):
                names.insert(0, link.id)
            names += [
                entity.label for entity in self.entities.get(link, ()) if entity.kb in (*self.own, WIKIDATA)
            ]
            names += spotted.get(link, ())
            names += [name for name, _ in self._names.get(link, Counter()).most_common(MOST_NAMES)]
        return list(dict.fromkeys(names))[:MOST_NAMES]
