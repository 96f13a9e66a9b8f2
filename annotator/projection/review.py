"""What a reviewer or curator is shown of a projection."""

from typing import Literal

import msgspec
from django.db import transaction

from annotator.candidates import Candidate, own_candidate
from annotator.history import spans_turned_down
from annotator.models import Projection
from annotator.projection.items import State, looked_at
from annotator.projection.labels import Labels
from annotator.projection.reading import Carried, projections_of
from corpora.alignment.documents import parallel_read
from corpora.mentions import mentions_by_layer
from corpora.models import Layer, Text
from corpora.reading import golds_of
from corpora.records import Mention
from knowledge.identifiers import links_in


class Projected(msgspec.Struct):
    """A source mention in this layer. To accept it, save `mention` with `suggested` set.

    It is `open` until then; `unplaced` if you must select its span; `outdated` if its source has had a
    `change` that your mention does not follow. An unplaced `mention` has the source's span.
    """

    state: State
    group: int
    words: str
    source: tuple[int, int]
    mention: Mention
    candidate: Candidate
    change: Literal["added", "changed", "removed"] | None


class ProjectionState(msgspec.Struct):
    """`source` is a language, or null if nothing has been projected into this layer.

    `layout` changes when any of the document's texts or aligned groups does.
    """

    layout: str | None
    source: str | None
    results: list[Projected]


def projection_of(text: Text) -> Carried | None:
    documents = parallel_read([text.document_id])
    golds = golds_of([side.id for side in documents[0].sides.values()])
    return projections_of(documents, golds).get(text.pk)


def projection_state(layer: Layer) -> ProjectionState:
    """Work from scratch gets none, since it must not see any gold."""
    projection = projection_of(layer.text) if layer.is_review or layer.is_gold else None
    if projection is None:
        return ProjectionState(None, None, [])
    labels = Labels(layer.corpus, layer.text.language)
    labels.look_up(item.source for item, _ in projection.items)
    for item, _ in projection.items:
        item.links = labels.links(item.source) if item.links is None else item.links
    links = {link for item, _ in projection.items for link in links_in(item.links or {})}
    known, results = labels.catalogue.lookup(links), []
    states = projection.states(mentions_by_layer([layer.pk])[layer.pk], spans_turned_down(layer))
    for (item, group), state in zip(projection.items, states, strict=True):
        mention = item.mention(item.span or item.source.span)
        mention.type = mention.type if mention.type in layer.corpus.types else None
        candidate = own_candidate("projected", mention.links, mention.type, known)
        candidate.label = candidate.label if links_in(mention.links) else item.words
        results.append(Projected(state, group, item.words, item.source.span, mention, candidate, item.change))
    return ProjectionState(projection.document.layout, projection.source, results)


@transaction.atomic
def projection_look(*, text: Text, group: int | None = None) -> None:
    """Take the marks for another look off one aligned group, or off the whole text."""
    row = Projection.objects.select_for_update(no_key=True).filter(pk=text.pk)
    if list(row.values("pk")) and (projection := projection_of(text)):
        chosen = {item.source.span for item, place in projection.items if group in (None, place)}
        items = [item for item, _ in projection.items]
        row.update(items=looked_at(items, lambda item: item.source.span in chosen))
