"""What goes into projection and what comes out."""

from typing import NamedTuple

from knowledge.text import Span


class Wanted(NamedTuple):
    """A mention of the source text. `names` are what its entity is called in the target language."""

    start: int
    end: int
    entity: str
    names: list[str]


class Pair(NamedTuple):
    """A text and its translation, with the sentences of each aligned group on either side."""

    source: str
    target: str
    groups: list[tuple[list[Span], list[Span]]]
    mentions: list[Wanted]


class Placed(NamedTuple):
    """A span of the target text, and the estimated chance that it is exactly right."""

    start: int
    end: int
    confidence: float
