"""Documents as plain values, in the shape of Parallink JSONL. Formats and algorithms work on these."""

from typing import Any, Literal

import msgspec

from knowledge.identifiers import Links

Group = dict[str, list[int]]
"""Sentences that translate each other: their numbers in each language."""
Alignment = list[Group]
Variant = Literal["strict", "relaxed"]


class Record(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


class Mention(Record):
    """A span in code points, from 0, end exclusive. A link of null is NIL."""

    start: int
    end: int
    type: str | None = None
    links: Links = {}
    variants: list[Variant] | None = None
    alternatives: list[Links] | None = None
    tags: list[str] | None = None
    confidence: float | None = None
    nil_name: str | None = None
    suggested: bool | None = None
    unsure: bool | None = None
    comment: str | None = None
    # Projected from another language, and seen by nobody since.
    unreviewed: bool | None = None
    # It needs another look: an edit of the text has cut into it.
    flag: Literal["cut"] | None = None

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def shifted(self, by: int) -> "Mention":
        return msgspec.structs.replace(self, start=self.start + by, end=self.end + by)

    def for_gold(self) -> "Mention":
        """Without what an annotator said about their own work."""
        if self.suggested is self.unsure is self.comment is self.unreviewed is None:
            return self
        return msgspec.structs.replace(self, suggested=None, unsure=None, comment=None, unreviewed=None)


class Text(Record):
    """`mentions` is the gold, and is absent if there is none yet. `annotations` are finished layers."""

    language: str
    text: str
    sentences: list[tuple[int, int]] | None = None
    mentions: list[Mention] | None = None
    annotations: dict[str, list[Mention]] = {}


class Document(Record, kw_only=True):
    id: str
    domain: str = ""
    source: str = ""
    licence: str = ""
    metadata: dict[str, Any] = {}
    texts: list[Text]
    alignment: Alignment | None = None


DETAILS = ("domain", "source", "licence", "metadata", "alignment")
"""What a document may say about itself besides its id and texts."""

_STAGES = {2: "/review", 3: "/linking"}


def layer_key(author: str, stage: int) -> str:
    """A layer's name in `annotations`. One person can have a layer in each stage."""
    return author + _STAGES.get(stage, "")


def author_and_stage(key: str) -> tuple[str, int]:
    for stage, suffix in _STAGES.items():
        if key.endswith(suffix) and key != suffix:
            return key.removesuffix(suffix), stage
    return key, 1
