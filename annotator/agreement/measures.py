"""Turns finished layers into items to agree on: characters for recognition, spans for linking."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import msgspec

from annotator.agreement.coefficients import ManyRaters, TwoRaters, ratio
from corpora.records import Mention
from knowledge.identifiers import Links, Reconcile, entity_key
from knowledge.text import Span

NO_TEXTS = "no shared texts"
MAX_NAMES_FOR_ALL_PAIRS = 20
_SPACES = re.compile(r"\s+")


class Figures(msgspec.Struct, kw_only=True):
    """A figure that cannot be computed is null, and `undefined` says why."""

    unit: str
    items: int
    observed: float | None
    cohen: float | None
    undefined: str | None


class Overall(Figures):
    """`cohen` is the mean of the pairs' kappas, weighted by their items."""

    consistency: float | None
    fleiss: float | None
    alpha: float | None


class Recognition(Overall):
    f1: float | None


class Pair(msgspec.Struct):
    annotators: tuple[str, str]
    texts: int
    f1: float | None
    recognition: Figures
    linking: Figures


class Agreement(msgspec.Struct):
    """`texts` counts those that two or more annotators have finished."""

    texts: int
    annotators: list[str]
    recognition: Recognition
    linking: Overall
    pairs: list[Pair]


@dataclass(slots=True)
class _PairCounts:
    texts: int = 0
    shared_spans: int = 0
    spans: int = 0
    characters: TwoRaters = field(default_factory=TwoRaters)
    links: TwoRaters = field(default_factory=TwoRaters)


class AgreementCounter:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.texts = self.spans_by_any = self.spans_by_all = self.one_entity = 0
        self.pairs: dict[tuple[str, str], _PairCounts] = defaultdict(_PairCounts)
        self.characters, self.linked_by_all, self.linked_by_two = ManyRaters(), ManyRaters(), ManyRaters()

    def add(
        self,
        text: str,
        layers: Mapping[str, Sequence[Mention]],
        kbs: Sequence[str],
        *,
        only: bool,
        reconcile: Reconcile = list,
    ) -> None:
        """Count one text. Links are compared in `kbs[0]` and, unless `only`, failing that in another."""
        self.names.update(layers)
        if len(layers) < 2:
            return
        self.texts += 1
        by_span: dict[Span, dict[str, Links]] = defaultdict(dict)
        for name in sorted(layers):
            for mention in layers[name]:
                by_span[mention.start, mention.end][name] = mention.links
        self._add_recognition(text, layers)
        self.spans_by_any += len(by_span)
        for marks in by_span.values():
            if len(marks) > 1:
                self.spans_by_all += len(marks) == len(layers)
                links = dict(zip(marks, reconcile(list(marks.values())), strict=True))
                self._add_links(_entities(links, kbs, only), len(layers))

    def _add_recognition(self, text: str, layers: Mapping[str, Sequence[Mention]]) -> None:
        # Sets of characters are the bits of integers.
        spaces = _bits([match.span() for match in _SPACES.finditer(text)], len(text))
        spans = {name: {(mention.start, mention.end) for mention in layer} for name, layer in layers.items()}
        inside = {name: _bits(list(spans[name]), len(text)) & ~spaces for name in layers}
        items, differing = len(text) - spaces.bit_count(), 0
        for first, second in combinations(sorted(layers), 2):
            pair = self.pairs[first, second]
            pair.texts += 1
            pair.shared_spans += len(spans[first] & spans[second])
            pair.spans += len(spans[first]) + len(spans[second])
            both = (inside[first] & inside[second]).bit_count()
            only_first, only_second = inside[first].bit_count() - both, inside[second].bit_count() - both
            pair.characters.add(True, True, both)
            pair.characters.add(True, False, only_first)
            pair.characters.add(False, True, only_second)
            pair.characters.add(False, False, items - both - only_first - only_second)
            differing += only_first + only_second
        marked = sum(bits.bit_count() for bits in inside.values())
        labels: dict[Hashable, int] = {True: marked, False: items * len(layers) - marked}
        self.characters.add(raters=len(layers), items=items, differing_pairs=differing, labels=labels)

    def _add_links(self, entities: dict[str, Hashable], finishers: int) -> None:
        if len(entities) < 2:
            return
        for first, second in combinations(entities, 2):
            self.pairs[first, second].links.add(entities[first], entities[second])
        ratings = list(entities.values())
        self.linked_by_two.add_item(ratings)
        if len(ratings) == finishers:
            self.linked_by_all.add_item(ratings)
            self.one_entity += len(set(ratings)) == 1

    def result(self) -> Agreement:
        names = sorted(self.names)
        listed = combinations(names, 2) if len(names) <= MAX_NAMES_FOR_ALL_PAIRS else sorted(self.pairs)
        pairs = [_pair(key, self.pairs[key]) for key in listed]
        shared = sum(pair.shared_spans for pair in self.pairs.values())
        recognition = Recognition(
            **self._overall("characters", self.characters, [pair.recognition for pair in pairs]),
            consistency=ratio(self.spans_by_all, self.spans_by_any),
            alpha=self.characters.alpha(),
            f1=ratio(2 * shared, sum(pair.spans for pair in self.pairs.values())),
        )
        linking = Overall(
            **self._overall("spans", self.linked_by_all, [pair.linking for pair in pairs]),
            consistency=ratio(self.one_entity, self.linked_by_all.items),
            alpha=self.linked_by_two.alpha(),
        )
        return Agreement(self.texts, names, recognition, linking, pairs)

    def _overall(self, unit: str, counts: ManyRaters, pairs: list[Figures]) -> dict:
        kappas = [(pair.cohen, pair.items) for pair in pairs if pair.cohen is not None]
        return {
            "unit": unit,
            "items": counts.items,
            "observed": counts.observed(),
            "cohen": ratio(sum(kappa * items for kappa, items in kappas), sum(items for _, items in kappas)),
            "fleiss": counts.fleiss(),
            "undefined": _why_undefined(counts.fleiss(), unit, self.texts, counts.items),
        }


def _bits(spans: list[Span], length: int) -> int:
    digits = bytearray(b"0") * length
    for start, end in spans:
        digits[start:end] = b"1" * (end - start)
    return int(digits or b"0", 2)


def _entities(marks: dict[str, Links], kbs: Sequence[str], only: bool) -> dict[str, Hashable]:
    """Each annotator's entity for a span, all in one knowledge base. Every NIL is the same label."""
    kb = kbs[0]
    if not only and sum(kb in links for links in marks.values()) < 2:
        uses = Counter(name for links in marks.values() for name in links)
        kb = max([*kbs, *sorted(uses)], key=uses.__getitem__)
    return {
        name: None if (identifier := links[kb]) is None else (kb, entity_key(kb, identifier))
        for name, links in marks.items()
        if kb in links
    }


def _pair(names: tuple[str, str], counts: _PairCounts) -> Pair:
    def figures(unit: str, raters: TwoRaters) -> Figures:
        kappa = raters.cohen()
        why = _why_undefined(kappa, unit, counts.texts, raters.items)
        observed = ratio(raters.agreed, raters.items)
        return Figures(unit=unit, items=raters.items, observed=observed, cohen=kappa, undefined=why)

    f1 = ratio(2 * counts.shared_spans, counts.spans)
    return Pair(
        names, counts.texts, f1, figures("characters", counts.characters), figures("spans", counts.links)
    )


def _why_undefined(kappa: float | None, unit: str, texts: int, items: int) -> str | None:
    if kappa is not None:
        return None
    if not texts:
        return NO_TEXTS
    if not items:
        return "no span was marked and linked by all"
    same = "entity" if unit == "spans" else "label"
    return f"all {unit} were given the same {same}, so chance alone explains the agreement"
