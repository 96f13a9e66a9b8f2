"""Whether links that differ in more than spelling name one entity. Votes and agreement both ask here."""

from collections.abc import Sequence
from functools import lru_cache

from knowledge.catalogue import Catalogue
from knowledge.identifiers import Link, Links, Reconcile, links_in


def reconciler(catalogue: Catalogue) -> Reconcile:
    """Works from local knowledge bases and remembered answers, never from the network."""

    @lru_cache(maxsize=100_000)
    def same_as(link: Link) -> dict[str, str]:
        entity = catalogue.lookup([link]).get(link)
        return entity.same_as | {entity.kb: entity.id} if entity else {}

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
