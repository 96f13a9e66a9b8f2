"""The entities that an annotator has linked to in one document, and how well a name fits each."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q

from corpora.mentions import mentions_by_layer
from corpora.models import Layer
from corpora.records import Links
from knowledge.identifiers import Link, links_in
from knowledge.names import fold, without_qualifier
from parallink.accounts.models import User

MAX_NAME = 200
_HAN = re.compile("[\u3400-\u9fff]{2,}")


@dataclass(slots=True)
class OwnEntity:
    links: Links
    type: str | None
    names: set[str]
    """Folded."""

    def closeness(self, name: str, offered: Collection[Link]) -> int:
        """How surely a folded name means this entity. `offered` are the name's other candidates."""
        if name in self.names:
            return 3
        if name and any(_shortens(name, longer) for longer in self.names):
            return 2
        return any(link in offered for link in links_in(self.links))


def _shortens(name: str, longer: str) -> bool:
    """A part of the name, its initials, or for Chinese some of its characters in order."""
    if name[0] not in longer:
        return False
    if _HAN.fullmatch(name):
        rest = iter(longer)
        return all(character in rest for character in name)
    if name in longer:
        return not name.isascii() or re.search(rf"(?<![a-z]){re.escape(name)}", longer) is not None
    return len(name) > 1 and name == "".join(word[0] for word in longer.split())


def entities_in_document(layer: Layer, user: User) -> list[OwnEntity]:
    """From the layer being edited, then from the user's own work in other languages. The latest first."""
    own = Layer.objects.filter(Q(user=user) | Q(pk=layer.pk), text__document=layer.text.document_id)
    contents = dict(own.values_list("pk", "text__revision__content"))
    entities: dict[tuple[str, str], OwnEntity] = {}
    for pk, mentions in sorted(mentions_by_layer(contents).items(), key=lambda item: item[0] != layer.pk):
        for mention in reversed(mentions):
            if key := next(((kb, link) for kb, link in mention.links.items() if link), None):
                if key not in entities:
                    entities[key] = OwnEntity(mention.links, mention.type, {fold(without_qualifier(key[1]))})
                entities[key].names.add(fold(contents[pk][mention.start : mention.end][:MAX_NAME]))
    return list(entities.values())
