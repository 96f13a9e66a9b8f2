"""A SKOS or RDFS vocabulary. Whatever has a label is an entity, and its IRI is its id."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyoxigraph
from pyoxigraph import RdfFormat

from knowledge.entities import EntityRecord
from knowledge.identifiers import ANY_IRI, parse_reference, type_of_class
from knowledge.lists.files import ListFile
from knowledge.wikidata import in_language

FORMATS = {
    **dict.fromkeys((".ttl", ".nt", ".n3"), RdfFormat.TURTLE),
    **dict.fromkeys((".rdf", ".rdfs", ".owl", ".xml"), RdfFormat.RDF_XML),
    ".jsonld": RdfFormat.JSON_LD,
}
_SKOS, _RDFS = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2000/01/rdf-schema#"
_ROLES = {
    _SKOS + "prefLabel": "preferred",
    _RDFS + "label": "labels",
    **dict.fromkeys((_SKOS + "altLabel", _SKOS + "hiddenLabel"), "aliases"),
    **dict.fromkeys((_SKOS + "definition", _SKOS + "scopeNote", _RDFS + "comment"), "descriptions"),
    **dict.fromkeys((_SKOS + "exactMatch", "http://www.w3.org/2002/07/owl#sameAs"), "same"),
    **dict.fromkeys(
        (_SKOS + "broader", _SKOS + "narrower", _SKOS + "related", _RDFS + "subClassOf"), "related"
    ),
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": "classes",
}
_ABOUT_THE_VOCABULARY = ("#ConceptScheme", "#Ontology", "Property")
# Short entities for namespaces are usual. Long or nested ones can expand without bound.
_EXPANDING_ENTITY = re.compile(r"""<!ENTITY\s[^>"']*["'](?:[^>]*&|[^>]{300})""")


@dataclass(slots=True)
class _Subject:
    terms: dict[str, list[tuple[str, str]]] = field(default_factory=lambda: defaultdict(list))

    def values(self, role: str) -> list[str]:
        return [value for _, value in self.terms.get(role, ())]

    def best(self, role: str, language: str) -> str:
        return in_language(dict(reversed(self.terms.get(role, []))), language)


def read(file: ListFile) -> Iterator[EntityRecord]:
    language = file.language or "en"
    for iri, subject in _subjects(file).items():
        label = subject.best("preferred", language) or subject.best("labels", language)
        if label and not any(name.endswith(_ABOUT_THE_VOCABULARY) for name in subject.values("classes")):
            links = filter(None, map(parse_reference, [*subject.values("same"), iri]))
            yield EntityRecord(
                id=iri,
                label=label,
                description=subject.best("descriptions", language),
                type=next(filter(None, map(type_of_class, subject.values("classes"))), None),
                names={
                    name: 1 for role in ("preferred", "labels", "aliases") for name in subject.values(role)
                },
                outlinks=subject.values("related"),
                same_as={link.kb: link.id for link in links if link.kb not in (ANY_IRI, file.kb)},
            )


def _subjects(file: ListFile) -> dict[str, _Subject]:
    """Triples come in any order, so the labels of the whole file are held in memory."""
    text = file.text().read().removeprefix("\ufeff")
    if FORMATS[file.suffix] == RdfFormat.RDF_XML:
        if _EXPANDING_ENTITY.search(text):
            raise file.refusal("Its XML entities are too long, or refer to one another.")
        text = re.sub(r"\A\s*<\?xml[^>]*>", "", text)  # it names an encoding, and this is text by now
    subjects: dict[str, _Subject] = defaultdict(_Subject)
    try:
        for quad in pyoxigraph.parse(text, FORMATS[file.suffix], base_iri=f"urn:parallink:kb:{file.kb}:/"):
            if (role := _ROLES.get(quad.predicate.value)) and isinstance(quad.subject, pyoxigraph.NamedNode):
                term = quad.object
                if isinstance(term, pyoxigraph.NamedNode | pyoxigraph.Literal):
                    tag = getattr(term, "language", None) or "mul"
                    subjects[quad.subject.value].terms[role].append((tag, term.value))
    except SyntaxError as error:
        file.line = error.lineno
        raise file.refusal(f"This is not valid RDF: {error.msg[:200]}") from None
    return subjects
