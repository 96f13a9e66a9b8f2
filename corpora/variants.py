"""Strict and relaxed, from one set of mentions. `static/js/editor/variants.js` mirrors the rule."""

from collections.abc import Collection, Sequence

from corpora.records import Mention, Variant

VARIANTS: tuple[Variant, ...] = ("strict", "relaxed")
STRICT_TYPES = ("PER", "ORG", "LOC", "GPE", "FAC")


def in_variant(
    mentions: Sequence[Mention], variant: Variant, strict_types: Collection[str], *, untyped: bool = False
) -> list[Mention]:
    """Relaxed is every mention. Strict is those of a strict type that lie inside no longer such mention.

    A mention's own `variants` overrule this. `untyped` says whether having no type counts as a strict one.
    """
    if variant == "relaxed":
        return [mention for mention in mentions if mention.variants is None or variant in mention.variants]
    types = {name.casefold() for name in strict_types}
    strict, reach = set(), 0
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if mention.variants is not None:
            counts = variant in mention.variants
        else:
            counts = mention.end > reach and (mention.type.casefold() in types if mention.type else untyped)
        if counts:
            strict.add(mention.span)
            reach = max(reach, mention.end)
    return [mention for mention in mentions if mention.span in strict]


def undecided(mentions: Sequence[Mention], strict_types: Collection[str]) -> list[Mention]:
    """The mentions that need a type before anyone can say whether they are strict."""
    possible = in_variant(mentions, "strict", strict_types, untyped=True)
    return [mention for mention in possible if not mention.type and mention.variants is None]
