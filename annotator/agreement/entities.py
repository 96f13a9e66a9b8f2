"""Turns the links that annotators gave to a span into labels that are equal for one entity."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from annotator.agreement.arrays import Array, distinct, sums
from annotator.agreement.work import UNLABELLED, Column
from knowledge.identifiers import Links, Reconcile, entity_key

Answer = tuple[tuple[str, str | None], ...]
"""A mention's links, in a form that can be a key."""


class Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        number = self[key] = len(self)
        return number


@dataclass(frozen=True)
class Comparison:
    """Links are compared in a language's first knowledge base and, unless `only`, failing that in another."""

    kbs: Callable[[str], Sequence[str]]
    only: bool = False
    reconciler: Callable[[str], Reconcile] = lambda language: list

    def knowledge_base(self, language: str, answers: Sequence[Links]) -> str:
        kbs = self.kbs(language)
        if self.only or sum(kbs[0] in links for links in answers) > 1:
            return kbs[0]
        uses = Counter(name for links in answers for name in links)
        return max([*kbs, *sorted(uses)], key=uses.__getitem__)


class _Labeller:
    def __init__(self, comparison: Comparison, languages: Sequence[str], answers: Sequence[Answer]) -> None:
        self.comparison, self.languages, self.answers = comparison, languages, answers
        self.entities = Numbering()

    def labels(self, language_code: int, *answer_codes: int) -> list[int]:
        language = self.languages[language_code]
        given = [dict(self.answers[code]) for code in answer_codes]
        answers = self.comparison.reconciler(language)(given)
        kb = self.comparison.knowledge_base(language, answers)
        return [self._label(kb, links[kb]) if kb in links else UNLABELLED for links in answers]

    def _label(self, kb: str, identifier: str | None) -> int:
        # Every NIL is the same label.
        return self.entities[("", "NIL") if identifier is None else (kb, entity_key(kb, identifier))]


def entity_column(
    comparison: Comparison, *, span: Array, language: Column, answer: Array, answers: Sequence[Answer]
) -> Column:
    """Each mention's entity, in one knowledge base for all who marked its span. `span` is sorted."""
    labeller = _Labeller(comparison, language.names, answers)
    labels = cache(labeller.labels)
    keys, places = distinct(language.codes.astype(np.int64) * len(answers) + answer)
    codes = np.array([labels(*divmod(key, len(answers)))[0] for key in keys.tolist()], np.int32)[places]
    # Only spans with differing links need to be looked at one by one.
    sizes = np.bincount(span)
    starts = np.cumsum(sizes) - sizes
    mixed = sums(span, answer != answer[starts][span], len(sizes)) > 0
    for start, end in zip(starts[mixed].tolist(), (starts + sizes)[mixed].tolist(), strict=True):
        codes[start:end] = labels(int(language.codes[start]), *answer[start:end].tolist())
    return Column(codes, [name for _, name in labeller.entities])
