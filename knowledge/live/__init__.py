"""Knowledge bases that are asked over the internet."""

from knowledge.identifiers import WIKIDATA, wikipedia_language
from knowledge.live.base import LiveSource
from knowledge.live.cndbpedia import CNDBpedia
from knowledge.live.wikidata import Wikidata
from knowledge.live.wikipedia import Wikipedia


def live_source(kb: str, contact: str) -> LiveSource | None:
    kind = Wikipedia if wikipedia_language(kb) else {WIKIDATA: Wikidata, "cndbpedia": CNDBpedia}.get(kb)
    return kind(kb, contact) if kind else None
