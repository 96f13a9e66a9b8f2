"""Annotators' work as columns of numbers. A *panel* is the layers of one text that are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.agreement.arrays import Array, distinct_pairs, pairs_within
from corpora.records import Variant

UNLABELLED = -1


@dataclass(frozen=True)
class Column:
    """Values as their places in `names`."""

    codes: Array
    names: Sequence[str]


@dataclass(frozen=True)
class Panels:
    content: list[str]
    text: Array
    document: Array
    language: Column
    domain: Column
    # The length without spaces.
    characters: Array
    # Whether it counts for recognition and types, and whether for linking.
    marks: Array
    links: Array
    # Whether missing types keep some of its spans out of the strict variant, and whether it is in at all.
    untyped: Array
    within: dict[Variant, Array]


@dataclass(frozen=True)
class Mentions:
    """In order of span and layer. Spans are numbered through all panels."""

    span: Array
    layer: Array
    type: Column
    entity: Column
    suggested: Array
    within: dict[Variant, Array]


@dataclass(frozen=True)
class Spans:
    panel: Array
    start: Array
    end: Array
    # The bounds counted in characters other than spaces, through all panels.
    first_character: Array
    last_character: Array


@dataclass(frozen=True)
class Work:
    """Layers are in order of panel and annotator. A *meeting* is two layers of one panel."""

    panels: Panels
    layer_panel: Array
    layer_annotator: Column
    spans: Spans
    mentions: Mentions

    @cached_property
    def layer_counts(self) -> Array:
        return np.bincount(self.layer_panel, minlength=len(self.panels.text))

    @cached_property
    def meetings(self) -> tuple[Array, Array]:
        return pairs_within(self.layer_panel)

    @cached_property
    def meeting_panel(self) -> Array:
        return self.layer_panel[self.meetings[0]]

    @cached_property
    def meeting_annotators(self) -> tuple[Array, Array]:
        first, second = self.meetings
        return self.layer_annotator.codes[first], self.layer_annotator.codes[second]

    @cached_property
    def pairs(self) -> tuple[Array, Array, Array]:
        """The two annotators of each pair that has met, and each meeting's pair."""
        return distinct_pairs(*self.meeting_annotators)

    def meeting_of(self, first: Array, second: Array) -> Array:
        earliest = np.searchsorted(self.meetings[0], np.arange(len(self.layer_panel)))
        return earliest[first] + second - first - 1
