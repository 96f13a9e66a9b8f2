"""Where one person's mentions differ from the gold."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from corpora.records import Mention
from knowledge.identifiers import Links, Reconcile, entity_key

Kind = Literal["right", "missed", "extra", "boundary", "type", "link"]


class Difference(msgspec.Struct):
    kind: Kind
    own: Mention | None
    gold: Mention | None


class Counts(NamedTuple):
    right: int = 0
    marked: int = 0
    expected: int = 0

    @property
    def f1(self) -> float:
        """Marking nothing where there is nothing is right."""
        total = self.marked + self.expected
        return 2 * self.right / total if total else 1.0


def compared(
    own: Sequence[Mention], gold: Sequence[Mention], *, links: bool, reconcile: Reconcile = list
) -> list[Difference]:
    """In reading order. A type or link counts only where the gold has one."""
    wanted, spans = {mention.span: mention for mention in gold}, {mention.span for mention in own}
    missed, found = [mention for mention in gold if mention.span not in spans], []
    for mention in own:
        if right := wanted.get(mention.span):
            found.append(Difference(_kind(mention, right, reconcile if links else None), mention, right))
        elif near := next((m for m in missed if m.start < mention.end and mention.start < m.end), None):
            missed.remove(near)
            found.append(Difference("boundary", mention, near))
        else:
            found.append(Difference("extra", mention, None))
    found += [Difference("missed", None, mention) for mention in missed]
    return sorted(found, key=lambda item: next(m.span for m in (item.gold, item.own) if m))


def _kind(own: Mention, gold: Mention, reconcile: Reconcile | None) -> Kind:
    answers = [gold.links, *(gold.alternatives or ())]
    if reconcile and gold.links and not any(_agree(*reconcile([own.links, answer])) for answer in answers):
        return "link"
    return "type" if gold.type and own.type != gold.type else "right"


def _agree(own: Links, gold: Links) -> bool:
    """NIL is right for an entity that has no page anywhere, whichever knowledge base it is said of."""
    shared = own.keys() & gold.keys()
    if not shared:
        return bool(own) and not any(own.values()) and not any(gold.values())
    return all(
        (own[kb] and entity_key(kb, own[kb] or "")) == (gold[kb] and entity_key(kb, gold[kb] or ""))
        for kb in shared
    )


def counted(differences: Sequence[Difference]) -> Counts:
    return Counts(
        sum(item.kind == "right" for item in differences),
        sum(item.own is not None for item in differences),
        sum(item.gold is not None for item in differences),
    )
