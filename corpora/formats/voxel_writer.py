"""VoxEL's shape: a NIF file for each language and variant, linked to English and own-language Wikipedia.

What NIF has no place for is written in Parallink's own terms, which other readers pass over.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import lru_cache, partial
from tempfile import SpooledTemporaryFile
from typing import IO

from corpora.formats import nif_terms as terms
from corpora.formats import nif_writer as nif
from corpora.formats.base import Files, Writer, Writing
from corpora.formats.language_files import ties_of
from corpora.formats.nif_labels import link_of
from corpora.formats.variant_files import mentions_of
from corpora.records import Document, Mention, Text, Variant
from corpora.variants import VARIANTS
from knowledge.identifiers import entity_iri, page_url, wikipedia_language
from knowledge.languages import wikipedia_of

_PIECE = 1024**2
# NIFify finds mentions by both classes.
_KIND = "nif:Context, nif:Phrase"

Labelled = list[tuple[Mention, str]]
"""Mentions, each with the statements about its entity."""


def _write(documents: Iterable[Document], writing: Writing, *, by_sentence: bool) -> Files:
    """The corpus is read once, so the files grow side by side on disk until the last document."""
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {}
        for document in documents:
            shared = _shared(document)
            for text in document.texts:
                _gaps_count(text, writing)
                for variant in [writing.variant] if writing.variant else VARIANTS:
                    name = f"{writing.corpus}.{variant}.{text.language}.ttl"
                    if name not in files:
                        files[name] = stack.enter_context(SpooledTemporaryFile(_PIECE))
                        files[name].write(nif.PREFIXES)
                    blocks = _blocks(document, text, variant, shared, writing, by_sentence)
                    files[name].write("".join(blocks).encode())
        for name, file in sorted(files.items()):
            file.seek(0)
            yield name, iter(partial(file.read, _PIECE), b"")


def _shared(document: Document) -> str:
    ties = nif.own_statement("alignment", ties_of(document)) if document.alignment else ""
    return ties + (nif.own_statement("metadata", document.metadata) if document.metadata else "")


def _gaps_count(text: Text, writing: Writing) -> None:
    mentions = text.mentions or []
    writing.losses["annotators' layers"] += len(text.annotations)
    writing.losses["mentions that are in neither variant"] += sum(
        mention.variants == [] for mention in mentions
    )
    for kb in () if writing.kb else wikipedias(text.language):
        lacking = sum(kb not in mention.links and any(mention.links.values()) for mention in mentions)
        writing.remarks[f"Linked {text.language} mentions whose {kb} article is not known"] += lacking


def wikipedias(language: str) -> list[str]:
    return list(dict.fromkeys(["enwiki", wikipedia_of(language)]))


def _blocks(
    document: Document, text: Text, variant: Variant, shared: str, writing: Writing, by_sentence: bool
) -> Iterator[str]:
    base, content = nif.text_iri(document, text, writing), text.text
    about = nif.details(document, text, variant) + nif.own_statement("sentences", text.sentences or [])
    context = f"<{base}#char=0,{len(content)}>"
    yield nif.context_block(context, content, 0, len(content), about + shared)
    order = [*wikipedias(text.language), *writing.knowledge_bases(text.language)]
    labelled = [
        (mention, _labels(mention, content[mention.start : mention.end], order, variant, by_sentence))
        for mention in mentions_of(text.mentions or [], variant, writing)
    ]
    if by_sentence:
        yield from _sentence_blocks(base, context, text, labelled)
    else:
        yield from (
            _phrase(base, context, text, mention, labels, 0, nif.PHRASE) for mention, labels in labelled
        )


def _sentence_blocks(base: str, context: str, text: Text, labelled: Labelled) -> Iterator[str]:
    """A mention counts from its sentence's start. One that no sentence holds counts from the document's."""
    sentences = text.sentences or []
    starts = [start for start, _ in sentences]
    held: dict[int, Labelled] = defaultdict(list)
    for mention, labels in labelled:
        number = bisect_right(starts, mention.start) - 1
        inside = number >= 0 and mention.end <= sentences[number][1]
        held[number if inside else -1].append((mention, f" ;\n  nif:context {context}{labels}"))
    for number, (start, end) in enumerate(sentences):
        own = f"{base}_sentence{number}"
        sentence = f"<{own}#char={start},{end}>"
        yield nif.context_block(
            sentence, text.text[start:end], start, end, f" ;\n  nif:broaderContext {context}"
        )
        yield from (
            _phrase(own, sentence, text, mention, labels, start, _KIND) for mention, labels in held[number]
        )
    yield from (_phrase(base, context, text, mention, labels, 0, _KIND) for mention, labels in held[-1])


def _phrase(
    base: str, context: str, text: Text, mention: Mention, labels: str, origin: int, kind: str
) -> str:
    words = text.text[mention.start : mention.end]
    return nif.phrase_block(base, context, words, mention.start - origin, mention.end - origin, labels, kind)


def _labels(mention: Mention, words: str, order: list[str], variant: Variant, by_sentence: bool) -> str:
    links, main = mention.links, nif.chosen_kb(mention.links, order)
    if main is None:
        entity = None
    elif not by_sentence:
        entity = nif.link_iri(mention, main, words)
    else:
        entity = _page(main, identifier) if (identifier := links[main]) else terms.NOT_IN_LEXICON
    pages = {kb: _page(kb, identifier) for kb, identifier in links.items() if identifier}
    extras = terms.Extras(
        links={kb: links[kb] for kb in links if kb not in pages or link_of(pages[kb]) != (kb, links[kb])},
        variants=nif.unusual_variants(mention, variant),
        alternatives=mention.alternatives,
        tags=mention.tags,
        confidence=None if entity else mention.confidence,
        nil_name=mention.nil_name,
        flag=mention.flag,
    )
    others = "".join(f" ;\n  parallink:link <{page}>" for kb, page in pages.items() if kb != main)
    return nif.labels(mention, entity, extras) + others


@lru_cache(maxsize=65536)
def _page(kb: str, identifier: str) -> str:
    return (wikipedia_language(kb) and page_url(kb, identifier)) or entity_iri(kb, identifier)


WRITER = Writer(
    "voxel",
    "VoxEL",
    "A zip with a NIF file for each language and variant, for GERBIL and pynif. It keeps the alignment.",
    ".zip",
    partial(_write, by_sentence=False),
    has_both_variants=True,
    links_to=wikipedias,
)
SENTENCE_WRITER = Writer(
    "voxel-sentences",
    "VoxEL by sentence",
    "The same with a context for each sentence, as in VoxEL’s own files and NIFify.",
    ".zip",
    partial(_write, by_sentence=True),
    has_both_variants=True,
    links_to=wikipedias,
)
