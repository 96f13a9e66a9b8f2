"""NIF in Turtle or N-Triples. Every anchor is checked against the text."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from urllib.parse import unquote

from corpora.formats import nif_terms as terms
from corpora.formats.anchors import Counting, counting_of, mismatch
from corpora.formats.base import Found, Reader, Reading, by_suffix
from corpora.formats.nif_graph import BASE, Node, nodes_of, subject_lines
from corpora.formats.sources import Source, natural_key
from corpora.records import Document, Mention, Text
from corpora.validation import invalid, mentions_check
from knowledge.identifiers import ANY_IRI, Link, parse_reference, type_of_class
from knowledge.languages import language_tag, wikipedia_of
from parallink.errors import Refused

_NIL = re.compile(
    rf"(?:/notInWiki/|/unknown_entity/)(.*)|/wiki/NotInLexico|^(?:{BASE}|<)?(?:NIL|unk|UNK|unk_wid)>?$"
)
_OWN_TEXT = re.compile(rf"{terms.OWN_TEXTS}[^:]*:([^:]+):([^:#]+)#")
_MAX_CONTEXT_DEPTH = 8


def read(sources: Sequence[Source], reading: Reading) -> Iterator[Found]:
    for source in sources:
        if (turtle := reading.utf8(source)) is None:
            continue
        try:
            file = _File(source, turtle, reading)
        except SyntaxError as error:
            cause = re.sub("^Parser error .*?: ", "", error.msg)
            reading.problem(source, error.lineno, f"This is not valid Turtle: {cause[:200]}.")
        else:
            yield from file.documents()


class _File:
    def __init__(self, source: Source, turtle: bytes, reading: Reading) -> None:
        self.source, self.reading = source, reading
        self.nodes = nodes_of(turtle)
        self.turtle = turtle
        self.contexts = {node.iri: node for node in self.nodes if node.string is not None}
        self.phrases: dict[str, list[tuple[Node, int, int]]] = defaultdict(list)
        units = {node.iri: node for node in self.nodes if node.entities and not node.context}
        for node in self.nodes:
            for unit in filter(None, map(units.get, node.units)):
                node.add("entities", unit.entities)
            if _is_mention(node):
                try:
                    self._place(node)
                except Refused as refusal:
                    self._problem(node, refusal.message)
        self.kbs: dict[str, Counter[str]] = defaultdict(Counter)
        for iri, phrases in self.phrases.items():
            links = (_link(entity) for node, _, _ in phrases for entity in node.entities)
            self.kbs[self._language(self.contexts[iri])].update([link.kb for link in links if link])

    @cached_property
    def lines(self) -> dict[str, int]:
        return subject_lines(self.turtle, {node.iri for node in self.nodes})

    def _problem(self, node: Node, cause: str) -> None:
        line = self.lines.get(node.iri)
        self.reading.problem(self.source, line, cause if line else f"<{node.iri[:200]}>: {cause}")

    def _place(self, node: Node) -> None:
        """File a mention under its document, moving its offsets out of any sentence contexts."""
        if node.contradictory:
            raise invalid("The mention has more than one context, start or end.")
        start, end = _index(node.begin), _index(node.end)
        context = self.contexts.get(node.context or "")
        for _ in range(_MAX_CONTEXT_DEPTH):
            if context is None or context.broader not in self.contexts:
                break
            start, end = start + _index(context.begin), end + _index(context.begin)
            context = self.contexts[context.broader]
        if context is None or context.broader in self.contexts:
            raise invalid("The mention's nif:referenceContext is no text in this file.")
        self.phrases[context.iri].append((node, start, end))

    def _language(self, context: Node) -> str:
        if own := _OWN_TEXT.match(context.iri):
            return own[2]
        return language_tag((context.language or "").rpartition("/")[2]) or ""

    def documents(self) -> Iterator[Found]:
        contexts = [node for node in self.contexts.values() if node.broader not in self.contexts]
        if not contexts:
            self.reading.problem(self.source, 1, "The file has no text: nothing in it has a nif:isString.")
        pairs = list(zip(_ids(contexts), contexts, strict=True))
        if not all(_OWN_TEXT.match(context.iri) for context in contexts):
            pairs.sort(key=lambda pair: natural_key(pair[0]))
        lines = subject_lines(self.turtle, self.contexts)
        for key, context in pairs:
            if context.contradictory:
                self._problem(context, "The context has more than one text, start or end.")
                continue
            document = Document(id=key, texts=[self._text(context)], source=context.source or "")
            document.domain, document.licence = context.domain or "", context.licence or ""
            yield Found(document, self.source, lines.get(context.iri))

    def _text(self, context: Node) -> Text:
        phrases = self.phrases.get(context.iri, [])
        anchors = [(start, end, node.anchor) for node, start, end in phrases if node.anchor]
        length = int(context.end) if context.end and context.end.isdecimal() else None
        counting = counting_of(context.string or "", anchors, length)
        if counting.note:
            self.reading.note(counting.note)
        language = self._language(context)
        # NIF does not say which knowledge base lacks a NIL, so take the one that the file uses most.
        usual = [kb for kb, _ in self.kbs[language].most_common(1)]
        nil_kb = (
            usual[0] if usual else wikipedia_of(language or self.source.language or self.reading.language)
        )
        mentions: dict[tuple[int, int], Mention] = {}
        for node, start, end in phrases:
            try:
                _merge(node, start, end, counting, nil_kb, mentions)
            except Refused as refusal:
                self._problem(node, refusal.message)
        has_gold = context.has_gold == "true" if context.has_gold else bool(self.phrases)
        return Text(
            language, counting.text, mentions=list(mentions.values()) if has_gold or mentions else None
        )


def _is_mention(node: Node) -> bool:
    if node.entities or node.classes:
        return bool(node.context or node.begin)
    return bool(node.context) and node.string is None and (node.is_phrase or not node.is_structure)


def _index(value: str | None) -> int:
    if value is None or not value.strip().isdecimal() or len(value) > 12:
        raise invalid("The mention needs whole numbers as nif:beginIndex and nif:endIndex.")
    return int(value)


def _ids(contexts: list[Node]) -> list[str]:
    """The last part of each IRI, or as much more of it as tells the texts apart."""
    owns = [_OWN_TEXT.match(context.iri) for context in contexts]
    if all(owns):
        return [unquote(own[1]) for own in owns if own]
    bases = [context.iri.partition("#")[0].rstrip("/") for context in contexts]
    for ids in ([unquote(base.rpartition("/")[2]) for base in bases], bases):
        if len(set(ids)) == len(ids) and all(ids):
            return ids
    return [context.iri for context in contexts]


@lru_cache(maxsize=65536)
def _link(iri: str) -> Link | None:
    return None if _NIL.search(iri) else parse_reference(iri) or Link(ANY_IRI, iri)


def _merge(
    node: Node,
    start: int,
    end: int,
    counting: Counting,
    nil_kb: str,
    mentions: dict[tuple[int, int], Mention],
) -> None:
    if cause := mismatch(counting, start, end, node.anchor):
        raise invalid(cause)
    span = counting.code_point(start), counting.code_point(end)
    mention = mentions.get(span) or Mention(*span)
    for iri in node.entities:
        kb, identifier = _link(iri) or (nil_kb, None)
        if mention.links.setdefault(kb, identifier) != identifier:
            if {kb: identifier} not in (mention.alternatives or []):
                mention.alternatives = [*(mention.alternatives or []), {kb: identifier}]
        elif identifier is None and (nil := _NIL.search(iri)) and nil[1]:
            name = unquote(nil[1]).replace("_", " ")
            if name.strip() and name != counting.covered(start, end).replace("_", " "):
                mention.nil_name = name
    if node.classes:
        _classify(mention, node.classes)
    if node.confidence:
        mention.confidence = _number(node.confidence)
    mentions_check([mention], len(counting.text))
    mentions[span] = mention


def _classify(mention: Mention, classes: Sequence[str]) -> None:
    """One class becomes the type, a well-known one if there is any. The rest are kept as tags."""
    names = {iri: type_of_class(iri) or unquote(re.split("[/#:]", iri)[-1]) or iri for iri in classes}
    mention.type = mention.type or names[next(filter(type_of_class, classes), classes[0])]
    rest = [iri for iri in classes if names[iri] != mention.type]
    mention.tags = list(dict.fromkeys([*(mention.tags or []), *rest])) or None


def _number(value: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except ValueError:
        pass
    raise invalid(f"The confidence {value[:40]!r} is not a number.")


READER = Reader("nif", "NIF", by_suffix(".ttl", ".nt", ".nif", ".n3", ".turtle"), read)
