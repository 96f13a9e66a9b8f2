"""The sample corpus: model-written texts, and annotators simulated by spoiling their labels at random."""

import io
import random
import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import msgspec
from django.db import transaction

from annotator.gold import corpus_vote
from corpora.formats.sources import Source
from corpora.importing.report import ImportOptions
from corpora.importing.services import import_run
from corpora.models import Corpus
from corpora.records import Document, Mention, Text
from corpora.services import corpus_create
from knowledge.identifiers import Links
from knowledge.languages import wikipedia_of
from parallink.accounts.models import User

ANNOTATORS = ("simulated-1", "simulated-2", "simulated-3")
DESCRIPTION = (
    "Made-up news in six languages, to try Parallink on. The texts are model-written and model-labelled, "
    "and the three annotators are simulated, so do not use it as a benchmark. "
    "The last story waits for you as its third annotator."
)
GUIDELINES = """\
Mark every **name** of a person (PER), organisation (ORG), place (LOC) or work (MISC).

- Link what is meant, not what is written: *Madrid* that scores a goal is the club.
- Also mark a name inside a longer one, such as *Italy* in *Bank of Italy*.
- Choose NIL if the entity has no page.
"""
_MARKUP = re.compile(r"(\[)|\|(\w+)\]|([^\[|]+)")
Table = dict[str, Any]


@transaction.atomic
def sample_load(*, owner: User) -> Corpus:
    corpus = corpus_create(name="Sample news", owner=owner, description=DESCRIPTION, guidelines=GUIDELINES)
    data = msgspec.json.Encoder().encode_lines(sample_documents())
    source = Source("sample.jsonl", len(data), lambda: io.BytesIO(data))
    import_run(corpus=corpus, sources=[source], options=ImportOptions())
    corpus_vote(corpus=corpus, complete_only=True)
    return corpus


def sample_documents() -> Iterator[Document]:
    sample = tomllib.loads(files(__package__).joinpath("news.toml").read_text("utf-8"))
    for key, story in sample["stories"].items():
        annotators = ANNOTATORS[: story.get("annotators")]
        texts = [
            _text(key, tag, markup, annotators, sample["entities"]) for tag, markup in story["texts"].items()
        ]
        metadata = {"origin": "model-written and model-labelled; the annotators are simulated"}
        yield Document(id=key, domain=story["domain"], licence="CC0-1.0", metadata=metadata, texts=texts)


def _text(key: str, language: str, markup: str, annotators: tuple[str, ...], entities: Table) -> Text:
    content, opened, marks = "", [], []
    for opens, entity, plain in _MARKUP.findall(markup):
        content += plain
        if opens:
            opened.append(len(content))
        elif entity:
            marks.append((opened.pop(), len(content), entities[entity], bool(opened)))
    text = Text(language, content)
    for name in annotators:
        chance = random.Random(f"{key} {language} {name}").random
        text.annotations[name] = [
            Mention(
                start,
                end,
                entity["type"] if chance() > 0.3 else entity.get("or_type", entity["type"]),
                _links(entities[entity["or"]] if "or" in entity and chance() < 0.4 else entity, language),
            )
            for start, end, entity, nested in marks
            if chance() > (0.55 if nested else 0.2)
        ]
    return text


def _links(entity: Table, language: str) -> Links:
    return {wikipedia_of(language): entity.get(language), "wikidata": entity.get("wikidata")}
