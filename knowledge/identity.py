"""Whether links that differ in more than spelling name one entity. Votes, agreement and parity ask here.

It works from local knowledge bases and remembered answers, never from the network.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from knowledge.catalogue import Catalogue
from knowledge.identifiers import WIKIDATA, Link, Links, Reconcile, links_in

Identify = Callable[[Sequence[Links]], list[Link | None]]
"""Takes the links of a document's mentions, in any languages, and gives equal links for one entity."""
_WIDEST = {WIKIDATA: 0, "enwiki": 1}


def _equivalents(catalogue: Catalogue) -> Callable[[Link], dict[str, str]]:
    @lru_cache(maxsize=100_000)
    def same_as(link: Link) -> dict[str, str]:
        entity = catalogue.lookup([link]).get(link)
        return entity.same_as | {entity.kb: entity.id} if entity else {}

    return same_as


def reconciler(catalogue: Catalogue) -> Reconcile:
    same_as = _equivalents(catalogue)

    def reconcile(answers: Sequence[Links]) -> Sequence[Links]:
        if all(links == answers[0] for links in answers):
            return answers
        kbs = dict.fromkeys(kb for links in answers for kb in links)
        reconciled = [dict(links) for links in answers]
        for links in reconciled:
            for link in links_in(links):
                known = same_as(link)
                links |= {kb: known[kb] for kb in kbs if kb in known and (kb == link.kb or kb not in links)}
        return reconciled

    return reconcile


def _rank(link: Link) -> tuple[int, str]:
    return _WIDEST.get(link.kb, len(_WIDEST)), link.kb


def identifier(catalogue: Catalogue) -> Identify:
    """A mention that has two links says that they name one entity, but never overrules another's own."""
    same_as = _equivalents(catalogue)

    @lru_cache(maxsize=100_000)
    def ranked(given: tuple[tuple[str, str | None], ...]) -> list[Link]:
        links = dict(given)
        for link in links_in(links):
            links |= {kb: id for kb, id in same_as(link).items() if kb == link.kb or not links.get(kb)}
        return sorted(links_in(links), key=_rank)

    def identify(mentions: Sequence[Links]) -> list[Link | None]:
        known = [ranked(tuple(links.items())) for links in mentions]
        wider: dict[Link, Link] = {}

        def widest(links: list[Link]) -> Link:
            return min((wider.get(link, link) for link in links), key=_rank)

        for links in sorted(filter(None, known), key=lambda links: _rank(links[0])):
            best = widest(links)
            for link in links:
                wider.setdefault(link, best)
        return [widest(links) if links else None for links in known]

    return identify
