"""The vocabulary that NIF's reader and writer share."""

from typing import Literal

import msgspec

from corpora.records import Variant
from knowledge.identifiers import Links

NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
ITSRDF = "http://www.w3.org/2005/11/its/rdf#"
XSD = "http://www.w3.org/2001/XMLSchema#"
LEXVO = "http://lexvo.org/id/iso639-3/"
NOT_IN_WIKI = "http://aksw.org/notInWiki/"
NOT_IN_LEXICON = "https://en.wikipedia.org/wiki/NotInLexico"

# Parallink's own names are URNs, so that a file does not depend on the server that wrote it.
OWN_TERMS = "urn:parallink:term:"
OWN_TEXTS = "urn:parallink:text:"
OWN_TYPES = "urn:parallink:type:"

TYPE_IRIS = {
    "PER": "http://dbpedia.org/ontology/Person",
    "ORG": "http://dbpedia.org/ontology/Organisation",
    "LOC": "http://dbpedia.org/ontology/Place",
}


class Extras(msgspec.Struct, omit_defaults=True):
    """A mention's fields that NIF has no term for. `links` has those that no IRI gives back, such as NIL."""

    links: Links = {}
    variants: list[Variant] | None = None
    alternatives: list[Links] | None = None
    tags: list[str] | None = None
    confidence: float | None = None
    nil_name: str | None = None
    flag: Literal["cut"] | None = None
