"""Gathers finished layers, a text at a time, into the columns that agreement is counted on."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from annotator.agreement.arrays import Array, distinct_pairs
from annotator.agreement.entities import Comparison, Numbering, entity_column
from annotator.agreement.work import UNLABELLED, Column, Mentions, Panels, Spans, Work
from corpora.records import Mention
from corpora.variants import STRICT_TYPES, VARIANTS, in_variant, undecided

Layers = Mapping[str, Sequence[Mention]]


class Source(NamedTuple):
    """A text. Those of one `document` are resampled together."""

    document: Hashable
    language: str
    domain: str
    content: str


class Collector:
    def __init__(self, comparison: Comparison, strict_types: Collection[str] = STRICT_TYPES) -> None:
        self.comparison, self.strict_types = comparison, strict_types
        self.annotators, self.documents, self.languages = Numbering(), Numbering(), Numbering()
        self.domains, self.answers = Numbering(), Numbering()
        self.types = Numbering()
        self.texts = 0
        self.contents: list[str] = []
        self.columns: dict[str, array[int]] = defaultdict(lambda: array("i"))

    def add(self, source: Source, from_scratch: Layers, linking: Layers | None = None) -> None:
        """Where a text has `linking` layers, links are compared in those alone."""
        self.texts += 1
        self._add_panel(source, from_scratch, marks=True, links=not linking)
        self._add_panel(source, linking or {}, marks=False, links=True)

    def _add_panel(self, source: Source, by_name: Layers, *, marks: bool, links: bool) -> None:
        names = sorted(by_name)
        annotators = [self.annotators[name] for name in names]
        if len(names) < 2:
            return
        layers = [by_name[name] for name in names]
        strict, untyped = _strict(layers, self.strict_types)
        self._extend(annotator=annotators, size=list(map(len, layers)))
        self._extend(panel=[len(self.contents)] * len(layers), marks=[marks], links=[links])
        self._extend(text=[self.texts], document=[self.documents[source.document]])
        self._extend(language=[self.languages[source.language]], domain=[self.domains[source.domain]])
        self._extend(untyped=[untyped], has_strict=[bool(strict) or not untyped])
        self._add_mentions(list(chain.from_iterable(layers)), strict)
        self.contents.append(source.content)

    def _add_mentions(self, mentions: list[Mention], strict: list[Mention]) -> None:
        types, answers = self.types, self.answers
        self._extend(
            start=[mention.start for mention in mentions],
            end=[mention.end for mention in mentions],
            type=[types[mention.type] if mention.type else UNLABELLED for mention in mentions],
            answer=[answers[tuple(mention.links.items())] for mention in mentions],
            suggested=[mention.suggested or False for mention in mentions],
            strict=_among(mentions, strict),
            relaxed=_among(mentions, in_variant(mentions, "relaxed", ())),
        )

    def _extend(self, **values: list[int]) -> None:
        for name, more in values.items():
            self.columns[name].fromlist(more)

    def _column(self, name: str) -> Array:
        return np.frombuffer(self.columns.pop(name, b""), np.intc)

    def finish(self) -> Work:
        """This empties the collector."""
        panel, sizes = self._column("panel"), self._column("size")
        layer = np.repeat(np.arange(len(panel), dtype=np.intc), sizes)
        spans, span, characters = _spans(self.contents, panel[layer], *map(self._column, ("start", "end")))
        panels = self._panels(characters)
        language = Column(panels.language.codes[spans.panel][span], panels.language.names)
        names = sorted(self.annotators)
        ranks = np.argsort([self.annotators[name] for name in names])
        annotator = Column(ranks[self._column("annotator")], names)
        return Work(panels, panel, annotator, spans, self._mentions(span, layer, language))

    def _panels(self, characters: Array) -> Panels:
        return Panels(
            content=self.contents,
            text=self._column("text"),
            document=self._column("document"),
            language=Column(self._column("language"), list(self.languages)),
            domain=Column(self._column("domain"), list(self.domains)),
            characters=characters,
            marks=self._column("marks") > 0,
            links=self._column("links") > 0,
            untyped=self._column("untyped") > 0,
            within={"strict": self._column("has_strict") > 0, "relaxed": np.ones(len(characters), bool)},
        )

    def _mentions(self, span: Array, layer: Array, language: Column) -> Mentions:
        order = np.argsort(span, kind="stable")
        entity = entity_column(
            self.comparison,
            span=span[order],
            language=Column(language.codes[order], language.names),
            answer=self._column("answer")[order],
            answers=list(self.answers),
        )
        return Mentions(
            span=span[order],
            layer=layer[order],
            type=Column(self._column("type")[order], list(self.types)),
            entity=entity,
            suggested=self._column("suggested")[order] > 0,
            within={variant: self._column(variant)[order] > 0 for variant in VARIANTS},
        )


def _strict(layers: list[Sequence[Mention]], types: Collection[str]) -> tuple[list[Mention], bool]:
    """The strict mentions, and whether a missing type left some span undecided.

    Such a span is left out for everyone, or those who typed it would seem to have marked it alone.
    """
    if not any(mention.type or mention.variants is not None for layer in layers for mention in layer):
        return [], any(layers)
    untyped = [layer for layer in layers if not all(mention.type for mention in layer)]
    unknown = {mention.span for layer in untyped for mention in undecided(layer, types)}
    strict = [mention for layer in layers for mention in in_variant(layer, "strict", types)]
    return (
        ([mention for mention in strict if mention.span not in unknown], True) if unknown else (strict, False)
    )


def _among(mentions: list[Mention], chosen: list[Mention]) -> list[int]:
    if len(chosen) in (0, len(mentions)):
        return [bool(chosen)] * len(mentions)
    identities = set(map(id, chosen))
    return [id(mention) in identities for mention in mentions]


def _spans(contents: list[str], panel: Array, start: Array, end: Array) -> tuple[Spans, Array, Array]:
    """The different spans, each mention's place among them, and each panel's length without spaces."""
    panels, starts, beginning = distinct_pairs(panel, start)
    beginnings, end, span = distinct_pairs(beginning, end)
    panel, start = panels[beginnings], starts[beginnings]
    first, last = np.empty_like(start), np.empty_like(end)
    bounds = np.searchsorted(panel, np.arange(len(contents) + 1)).tolist()
    totals = [0]
    for number, content in enumerate(contents):
        # The space in front makes `before[i]` count the characters before offset i.
        spaces = np.strings.isspace(np.frombuffer(f" {content}".encode("utf-32-le"), "<U1"))
        before = totals[-1] + (~spaces).cumsum()
        own = slice(bounds[number], bounds[number + 1])
        first[own], last[own] = before[start[own]], before[end[own]]
        totals.append(before[-1])
    return Spans(panel, start, end, first, last), span, np.diff(totals)
