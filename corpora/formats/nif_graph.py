"""Collects the triples of a Turtle file into NIF nodes."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import chain
from sys import intern
from typing import TypeVar

import msgspec
import pyoxigraph

from corpora.formats.nif_terms import ITSRDF, NIF, OWN_TERMS, XSD
from corpora.validation import invalid

T = TypeVar("T")

BASE = "file:///"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_FIELDS = {
    NIF + "isString": "string",
    NIF + "anchorOf": "anchor",
    NIF + "beginIndex": "begin",
    NIF + "endIndex": "end",
    NIF + "referenceContext": "context",
    NIF + "broaderContext": "broader",
    NIF + "predLang": "language",
    NIF + "sourceUrl": "source",
    ITSRDF + "taConfidence": "confidence",
    OWN_TERMS + "source": "source",
    OWN_TERMS + "domain": "domain",
    OWN_TERMS + "licence": "licence",
    OWN_TERMS + "hasGold": "has_gold",
    OWN_TERMS + "metadata": "metadata",
    OWN_TERMS + "variant": "variant",
    OWN_TERMS + "sentences": "bounds",
    OWN_TERMS + "alignment": "ties",
    OWN_TERMS + "unreviewed": "unreviewed",
    OWN_TERMS + "extras": "extras",
}
_LISTS = {
    ITSRDF + "taIdentRef": "entities",
    ITSRDF + "taClassRef": "classes",
    NIF + "taMsClassRef": "classes",
    NIF + "annotationUnit": "units",
    OWN_TERMS + "link": "links",
}
# NIFify declares only some of its prefixes, or none. A file's own declarations come later, and win.
_USUAL = {
    "nif": NIF,
    "itsrdf": ITSRDF,
    "xsd": XSD,
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "dbo": "http://dbpedia.org/ontology/",
    "el": "el:",
    "mnt": "mnt:",
}
_PRELUDE = "".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in _USUAL.items()).encode()
_MENTION_TYPES = {NIF + "Phrase", NIF + "EntityOccurrence"}
_STRUCTURE_TYPES = {NIF + name for name in ("Sentence", "Word", "Paragraph", "Title")}
_FIRST_SUBJECT = re.compile(rb"<([^>\n]*)>")
_SUBJECT = re.compile(rb"\n[ \t]*<([^>\n]*)>(?!\s*[;,.])")


class Node:
    """What a file says about one string. Unset attributes fall back to the class's."""

    string = anchor = begin = end = context = broader = None  # type: str | None
    language = source = confidence = domain = licence = has_gold = None  # type: str | None
    metadata = variant = bounds = ties = unreviewed = extras = entity_type = None  # type: str | None
    entities = classes = units = links = blanks = ()  # type: tuple[str, ...]
    is_phrase = is_structure = contradictory = False

    def __init__(self, iri: str) -> None:
        self.iri = iri

    def add(self, field: str, value: object) -> None:
        known = getattr(self, field)
        if isinstance(value, tuple):
            setattr(self, field, known + tuple(item for item in value if item not in known))
        elif not known:
            setattr(self, field, value)
        elif known != value and field in ("string", "begin", "end", "context"):
            self.contradictory = True


def nodes_of(turtle: bytes) -> list[Node]:
    """Raises SyntaxError. Two blocks that give one IRI different offsets or contexts stay two nodes."""
    latest: dict[str, Node] = {}
    nodes = []
    for block in _blocks(turtle):
        known = latest.get(block.iri)
        if known is None or (known.begin and block.begin):
            latest[block.iri] = block
            nodes.append(block)
        else:
            for field, value in vars(block).items():
                known.add(field, value)
    return nodes


def _blocks(turtle: bytes) -> Iterator[Node]:
    node, subject, in_types = None, None, False
    for quad in pyoxigraph.parse(_PRELUDE + turtle, pyoxigraph.RdfFormat.TURTLE, base_iri=BASE, lenient=True):
        predicate, term = quad.predicate.value, quad.object
        if node is None or quad.subject != subject or (predicate == _TYPE and not in_types):
            if node:
                yield node
            subject = quad.subject
            node = Node(getattr(subject, "value", ""))
        in_types = predicate == _TYPE
        value = getattr(term, "value", "")
        if in_types:
            if value in _MENTION_TYPES:
                node.is_phrase = True
            elif value in _STRUCTURE_TYPES:
                node.is_structure = True
        elif field := _FIELDS.get(predicate):
            if getattr(node, field) is None:
                setattr(node, field, value if field == "string" else intern(value))
            else:
                node.add(field, value)
            if field == "string" and (tag := getattr(term, "language", None)):
                node.add("language", tag)
        else:
            _add_rarer(node, predicate, value, type(term) is pyoxigraph.BlankNode)
    if node:
        yield node


def _add_rarer(node: Node, predicate: str, value: str, is_blank: bool) -> None:
    field = _LISTS.get(predicate)
    if field and (field == "units" or not is_blank):
        node.add(field, (intern(value),))
    elif field == "entities":
        node.add("blanks", (value,))
    elif predicate.endswith("entityType"):
        node.add("entity_type", value)


def index_of(value: str | None) -> int:
    if value is None or not value.strip().isdecimal() or len(value) > 12:
        raise invalid("It needs whole numbers as nif:beginIndex and nif:endIndex.")
    return int(value)


def own_value(value: str, kind: type[T]) -> T:
    """One of Parallink's own terms whose value is JSON."""
    try:
        return msgspec.json.decode(value, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise invalid(f"The value {value[:40]!r} is not as Parallink wrote it: {error}.") from None


def subject_lines(turtle: bytes, wanted: Container[str]) -> dict[str, list[int]]:
    """The lines on which each wanted IRI is described. The parser keeps no positions."""
    lines = defaultdict(list)
    line, position = 1, 0
    for match in chain(filter(None, [_FIRST_SUBJECT.match(turtle)]), _SUBJECT.finditer(turtle)):
        iri = (match[1] if b":" in match[1] else BASE.encode() + match[1]).decode()
        if iri in wanted:
            line += turtle.count(b"\n", position, match.end())
            position = match.end()
            lines[iri].append(line)
    return lines
