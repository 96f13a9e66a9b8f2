"""Helpers that tests of every kind use."""

import io
import json
from contextlib import ExitStack
from pathlib import Path

import pytest
import rdflib

from corpora import formats
from corpora.formats.base import Reading, Writing
from corpora.formats.sources import Source, sources_expand

ROOT = Path(__file__).resolve().parent.parent
NIF = rdflib.Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITSRDF = rdflib.Namespace("http://www.w3.org/2005/11/its/rdf#")
ENTITIES = [
    {
        "id": "Paris",
        "description": "capital of France",
        "type": "LOC",
        "names": {"Paris": 900},
        "same_as": {"wikidata": "Q90"},
    },
    {"id": "Paris (mythology)", "type": "PER", "names": {"Paris": 20}},
    {
        "id": "Marie Curie",
        "type": "PER",
        "names": {"Marie Curie": 80, "Curie": 9, "居里夫人": 1},
        "same_as": {"wikidata": "Q7186"},
    },
    {"id": "Curie (unit)", "names": {"Curie": 10}},
]


def public_data(name):
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip("the public corpora are not beside this checkout")
    return path


def mention(start, end, kind=None, **links):
    return (
        {"start": start, "end": end} | ({"type": kind} if kind else {}) | ({"links": links} if links else {})
    )


def document(key, text, language="en", **fields):
    return {"id": key, "texts": [{"language": language, "text": text, **fields}]}


def jsonl(*documents):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in documents)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def sources(files):
    contents = {name: as_bytes(content) for name, content in files.items()}
    return [Source(name, len(data), lambda data=data: io.BytesIO(data)) for name, data in contents.items()]


def read(files, **options):
    """The valid documents in some files, and the reading with its problems and notes."""
    reading = Reading(**options)
    with ExitStack() as archives:
        found = list(formats.read(sources_expand(sources(files), archives), reading))
    return [item.document for item in found], reading


def write(name, documents, kbs=("enwiki",), kb=None):
    writing = Writing("c", lambda language: kbs, kb)
    return {
        file: b"".join(pieces) for file, pieces in formats.WRITERS[name].write(documents, writing)
    }, writing


def nif_phrases(turtle):
    """Each phrase as (text, start, end, link, type), by an independent parser. Anchors must fit."""
    graph = rdflib.Graph().parse(data=turtle, format="turtle")
    phrases = []
    for node, context in graph.subject_objects(NIF.referenceContext):
        text = str(graph.value(context, NIF.isString))
        start, end = int(graph.value(node, NIF.beginIndex)), int(graph.value(node, NIF.endIndex))
        assert text[start:end] == str(graph.value(node, NIF.anchorOf))
        labels = [graph.value(node, term, any=False) for term in (ITSRDF.taIdentRef, ITSRDF.taClassRef)]
        phrases.append((text, start, end, *(label and str(label) for label in labels)))
    return sorted(phrases, key=lambda phrase: phrase[:3])
