"""The knowledge bases that a corpus's texts are linked to."""

from collections.abc import Callable
from functools import cache

from corpora.models import Corpus
from knowledge.catalogue import Catalogue
from knowledge.identifiers import Reconcile
from knowledge.identity import Identify, identifier, reconciler


def catalogue_for(corpus: Corpus, language: str, kbs: list[str] | None = None) -> Catalogue:
    """The one place where a corpus's permission to send names out is applied."""
    contact = corpus.contact if corpus.live_lookups else None
    return Catalogue(kbs or corpus.knowledge_bases(language), language, contact)


def languages_without_search(corpus: Corpus) -> list[str]:
    catalogues = {language: catalogue_for(corpus, language) for language in corpus.languages}
    return [
        language
        for language, catalogue in catalogues.items()
        if not any(map(catalogue.covers, catalogue.kbs))
    ]


def reconcilers_for(corpus: Corpus) -> Callable[[str], Reconcile]:
    """Each language's, made when it is first needed."""
    return cache(lambda language: reconciler(catalogue_for(corpus, language)))


def identifier_for(corpus: Corpus) -> Identify:
    return identifier(catalogue_for(corpus, corpus.pivot_language, corpus.all_knowledge_bases))
