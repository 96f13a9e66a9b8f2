"""NIF that GERBIL, pynif and INCEpTION can read: a context per text, and a phrase per mention.

The Turtle is written from templates. A JSON string is also a Turtle string, so literals use that escaping.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from json.encoder import encode_basestring as literal
from urllib.parse import quote

import msgspec

from corpora.formats import nif_terms as terms
from corpora.formats.anchors import to_utf16
from corpora.formats.base import Files, Writer, Writing
from corpora.records import Document, Mention, Text, Variant
from corpora.variants import VARIANTS
from knowledge.identifiers import WIKIDATA, Links, entity_iri, web_iri
from knowledge.languages import UNKNOWN, iso_639_3

PREFIXES = (
    f"@prefix nif: <{terms.NIF}> .\n@prefix itsrdf: <{terms.ITSRDF}> .\n"
    f"@prefix xsd: <{terms.XSD}> .\n@prefix parallink: <{terms.OWN_TERMS}> .\n"
).encode()
PHRASE = "nif:Phrase"
_NO_EXTRAS = terms.Extras()
_KNOWN_TO_GERBIL = ("enwiki", WIKIDATA)
_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|%]|^\.')


def write(documents: Iterable[Document], writing: Writing) -> Files:
    blocks = (_turtle(document, text, writing, int) for document, text in _texts(documents, writing))
    yield f"{writing.corpus}.ttl", chain([PREFIXES], blocks)


def write_for_inception(documents: Iterable[Document], writing: Writing) -> Files:
    for document, text in _texts(documents, writing):
        name = _NOT_IN_FILE_NAMES.sub(lambda match: f"%{ord(match[0]):02X}", document.id)
        yield f"{name}.{text.language}.ttl", [PREFIXES, _turtle(document, text, writing, to_utf16(text.text))]


def _texts(documents: Iterable[Document], writing: Writing) -> Iterator[tuple[Document, Text]]:
    for document in documents:
        writing.losses["documents' alignments"] += bool(document.alignment)
        writing.losses["documents' metadata"] += bool(document.metadata)
        for text in document.texts:
            writing.losses["annotators' layers"] += len(text.annotations)
            yield document, text


def _turtle(document: Document, text: Text, writing: Writing, index: Callable[[int], int]) -> bytes:
    base, content, length = text_iri(document, text, writing), text.text, index(len(text.text))
    context = f"<{base}#char=0,{length}>"
    parts = [context_block(context, content, 0, length, details(document, text, writing.variant))]
    order = writing.knowledge_bases(text.language)
    for mention in text.mentions or ():
        words = content[mention.start : mention.end]
        about = _one_link(mention, words, order, writing)
        parts.append(phrase_block(base, context, words, index(mention.start), index(mention.end), about))
    return "".join(parts).encode()


def text_iri(document: Document, text: Text, writing: Writing) -> str:
    return f"{terms.OWN_TEXTS}{quote(writing.corpus, safe='')}:{quote(document.id, safe='')}:{text.language}"


def context_block(name: str, content: str, start: int, end: int, about: str) -> str:
    return (
        f"\n{name} a nif:Context, nif:String, nif:RFC5147String ;\n"
        f"  nif:isString {literal(content)} ;\n"
        f'  nif:beginIndex "{start}"^^xsd:nonNegativeInteger ;\n'
        f'  nif:endIndex "{end}"^^xsd:nonNegativeInteger{about} .\n'
    )


def phrase_block(
    base: str, context: str, words: str, start: int, end: int, about: str, kind: str = PHRASE
) -> str:
    name = f"<{base}#char={start},{end}>"
    if name == context:  # a mention of the whole text
        name = f"{name[:-1]};mention>"
    return (
        f"\n{name} a {kind}, nif:String, nif:RFC5147String ;\n"
        f"  nif:referenceContext {context} ;\n"
        f"  nif:anchorOf {literal(words)} ;\n"
        f'  nif:beginIndex "{start}"^^xsd:nonNegativeInteger ;\n'
        f'  nif:endIndex "{end}"^^xsd:nonNegativeInteger{about} .\n'
    )


def own_statement(term: str, value: object) -> str:
    return f" ;\n  parallink:{term} {literal(msgspec.json.encode(value).decode())}"


def details(document: Document, text: Text, variant: Variant | None) -> str:
    return "".join(_details(document, text)) + (f' ;\n  parallink:variant "{variant}"' if variant else "")


def _details(document: Document, text: Text) -> Iterator[str]:
    if text.language != UNKNOWN:
        yield f" ;\n  nif:predLang <{terms.LEXVO}{iso_639_3(text.language)}>"
    if source := web_iri(document.source):
        yield f" ;\n  nif:sourceUrl <{source}>"
    elif document.source:
        yield f" ;\n  parallink:source {literal(document.source)}"
    if document.domain:
        yield f" ;\n  parallink:domain {literal(document.domain)}"
    if document.licence:
        yield f" ;\n  parallink:licence {literal(document.licence)}"
    yield f" ;\n  parallink:hasGold {'false' if text.mentions is None else 'true'}"


def _one_link(mention: Mention, words: str, order: Sequence[str], writing: Writing) -> str:
    if writing.kb:
        kb = writing.kb if writing.kb in mention.links else None
    else:
        kb = chosen_kb(mention.links, order)
    if len(mention.links) > bool(kb):
        writing.losses["links beyond one a mention"] += len(mention.links) - bool(kb)
    if mention.confidence is not None and not kb:
        writing.losses["confidences of unlinked mentions"] += 1
    if mention.alternatives or mention.tags:
        writing.losses["mentions' alternatives or tags"] += 1
    entity = link_iri(mention, kb, words) if kb else None
    if mention.variants is None:
        return labels(mention, entity, None)
    return labels(mention, entity, terms.Extras(variants=unusual_variants(mention, writing.variant)))


def unusual_variants(mention: Mention, variant: Variant | None) -> list[Variant] | None:
    """A mention's override, unless its being in a strict file says as much."""
    return None if variant == "strict" and mention.variants == list(VARIANTS) else mention.variants


def labels(mention: Mention, entity: str | None, extras: terms.Extras | None) -> str:
    about = f" ;\n  itsrdf:taClassRef <{_type_iri(mention.type)}>" if mention.type else ""
    if entity:
        about += f" ;\n  itsrdf:taIdentRef <{entity}>"
        if mention.confidence is not None:  # GERBIL rejects a whole file over a confidence without a link
            about += f' ;\n  itsrdf:taConfidence "{mention.confidence!r}"^^xsd:double'
    if mention.unreviewed:
        about += " ;\n  parallink:unreviewed true"
    return about if extras is None or extras == _NO_EXTRAS else about + own_statement("extras", extras)


def link_iri(mention: Mention, kb: str, words: str) -> str:
    identifier = mention.links[kb]
    return _nil_iri(mention.nil_name or words) if identifier is None else entity_iri(kb, identifier)


def chosen_kb(links: Links, order: Sequence[str]) -> str | None:
    """The primary knowledge base decides on NIL; an entity gets an IRI that GERBIL knows, if it has one."""
    primary = order[0]
    if primary in links and (links[primary] is None or primary in _KNOWN_TO_GERBIL or len(links) == 1):
        return primary
    candidates = (*_KNOWN_TO_GERBIL, *order, *links)
    return next((kb for kb in candidates if links.get(kb)), None) or next(iter(links), None)


@lru_cache(maxsize=4096)
def _nil_iri(name: str) -> str:
    return terms.NOT_IN_WIKI + quote(name.replace(" ", "_"), safe="")


@lru_cache(maxsize=4096)
def _type_iri(name: str) -> str:
    return terms.TYPE_IRIS.get(name) or terms.OWN_TYPES + quote(name, safe="")


WRITER = Writer("nif", "NIF", "One Turtle file for GERBIL and pynif, with one link a mention.", ".ttl", write)
INCEPTION_WRITER = Writer(
    "nif-inception",
    "NIF for INCEpTION",
    "A zip with a Turtle file for each text, and offsets in UTF-16 units.",
    ".zip",
    write_for_inception,
)
