"""The knowledge bases that a corpus's texts are linked to."""

from collections.abc import Callable
from functools import cache

from corpora.models import Corpus
from knowledge.catalogue import Catalogue
from knowledge.identifiers import Reconcile
from knowledge.identity import reconciler


def catalogue_for(corpus: Corpus, language: str) -> Catalogue:
    """The one place where a corpus's permission to send names out is applied."""
    return Catalogue(
        corpus.knowledge_bases(language), language, corpus.contact if corpus.live_lookups else None
    )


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
