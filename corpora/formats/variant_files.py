"""Files that hold one variant: taking a variant out of a layer, and making one layer of two files."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from corpora.formats.base import Found, Reading, Writing
from corpora.records import Document, Mention, Text, Variant
from corpora.variants import VARIANTS, in_variant, undecided
from knowledge.identifiers import Links
from knowledge.text import Span


def mentions_of(mentions: list[Mention], variant: Variant, writing: Writing) -> list[Mention]:
    """A variant's mentions, marked so that they are that variant under any corpus's rule."""
    return _marked(
        in_variant(mentions, variant, writing.strict_types, untyped=writing.keeps_untyped), variant
    )


def _marked(mentions: list[Mention], variant: Variant) -> list[Mention]:
    if variant == "relaxed":
        return [
            mention if mention.variants is None or variant in mention.variants else _with(mention, variant)
            for mention in mentions
        ]
    return [
        mention if variant in (mention.variants or ()) else replace(mention, variants=list(VARIANTS))
        for mention in mentions
    ]


def _with(mention: Mention, variant: Variant) -> Mention:
    return replace(mention, variants=[*(mention.variants or ()), variant])


def layers_change(text: Text, change: Callable[[list[Mention]], list[Mention]]) -> None:
    text.mentions = None if text.mentions is None else change(text.mentions)
    text.annotations = {name: change(mentions) for name, mentions in text.annotations.items()}


def variants_joined(founds: Iterable[Found], reading: Reading) -> Iterator[Found]:
    """Pass documents on, with the strict and the relaxed version of one made into one."""
    waiting: dict[Variant, list[Found]] = {"relaxed": [], "strict": []}
    for found in founds:
        if not found.variant:
            yield _as_variant(found, reading.variant)
        elif reading.variant in (None, found.variant):
            waiting[found.variant].append(found)
        else:
            cause = f"The file holds the {found.variant} variant, not the {reading.variant}. Name no variant."
            reading.problem(found.source, found.line, cause)
    partners, alone = _partners(waiting["relaxed"], waiting["strict"])
    for index, found in enumerate(waiting["relaxed"]):
        if (strict := partners.get(index)) is None:
            yield _as_variant(found, "relaxed")
        elif _content(strict.document) == _content(found.document):
            _documents_merge(strict.document, found.document, reading)
            yield found._replace(variant=None)
        else:
            cause = f"The text of {found.document.id!r} differs from that in {strict.source.name}."
            reading.problem(found.source, found.line, cause)
    yield from (_as_variant(found, "strict") for found in alone)


def _as_variant(found: Found, variant: Variant | None) -> Found:
    if variant:
        for text in found.document.texts:
            layers_change(text, partial(_marked, variant=variant))
    return found._replace(variant=variant)


def _content(document: Document) -> Hashable:
    return frozenset((text.language, text.text.rstrip()) for text in document.texts)


def _name(document: Document) -> Hashable:
    return document.id, frozenset(text.language for text in document.texts)


def _partners(relaxed: list[Found], strict: list[Found]) -> tuple[dict[int, Found], list[Found]]:
    """Each relaxed document's strict one, by id or else by text, and the strict ones left over."""
    partners: dict[int, Found] = {}
    for key in (_name, _content):
        free = defaultdict(list)
        for found in strict:
            free[key(found.document)].append(found)
        for index, found in enumerate(relaxed):
            if index not in partners and (same := free.get(key(found.document))):
                partners[index] = same.pop(0)
        taken = set(map(id, partners.values()))
        strict = [found for found in strict if id(found) not in taken]
    return partners, strict


def variant_added(
    stored: list[Mention], given: list[Mention], variant: Variant, strict_types: Collection[str]
) -> list[Mention] | None:
    """A layer with a file's variant. None if the layer has that variant already, and a different one."""
    has = in_variant(stored, variant, strict_types)
    if _entities(has) == _entities(given) and not (variant == "strict" and undecided(stored, strict_types)):
        return stored
    if variant == "strict" and all(mention.variants is None for mention in stored):
        return _merged(given, stored, strict_types)
    if variant == "relaxed" and all(mention.variants == list(VARIANTS) for mention in stored):
        return _merged(stored, given, strict_types)
    return None


def _entities(mentions: list[Mention]) -> list[tuple[Span, Links]]:
    return [(mention.span, mention.links) for mention in mentions]


def _documents_merge(strict: Document, relaxed: Document, reading: Reading) -> None:
    def merged(narrow: list[Mention] | None, wide: list[Mention] | None) -> list[Mention]:
        links = dict(_entities(wide or []))
        if any(_differing(links.get(mention.span, {}), mention.links) for mention in narrow or ()):
            reading.note("Where the variants link a mention differently, the relaxed link is an alternative.")
        return _merged(narrow or [], wide or [], reading.held.strict_types)

    others = {text.language: text for text in strict.texts}
    for text in relaxed.texts:
        other = others[text.language]
        text.text = max(text.text, other.text, key=len)
        if text.mentions is not None or other.mentions is not None:
            text.mentions = merged(other.mentions, text.mentions)
        text.annotations = {
            name: merged(other.annotations.get(name), text.annotations.get(name))
            for name in text.annotations | other.annotations
        }


def _differing(links: Links, others: Links) -> Links:
    return {kb: link for kb, link in links.items() if others.get(kb, link) != link}


def _merged(strict: list[Mention], relaxed: list[Mention], strict_types: Collection[str]) -> list[Mention]:
    by_span = {mention.span: replace(mention, variants=["relaxed"]) for mention in relaxed}
    for mention in strict:
        if (twin := by_span.get(mention.span)) is None:
            by_span[mention.span] = replace(mention, variants=["strict"])
            continue
        differing = _differing(twin.links, mention.links)
        if differing and differing not in (twin.alternatives or []):
            twin.alternatives = [*(twin.alternatives or []), differing]
        twin.links = twin.links | mention.links
        twin.type, twin.variants = mention.type or twin.type, list(VARIANTS)
    mentions = [by_span[span] for span in sorted(by_span)]
    _leave_to_the_rule(mentions, strict_types)
    return mentions


def _leave_to_the_rule(mentions: list[Mention], strict_types: Collection[str]) -> None:
    """Remove each override that says what the rule would say. The rule has no answer for want of a type."""
    # Of all the mentions before one, only the strict one that reaches furthest bears on it.
    widest: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        given, plain = mention.variants or [], replace(mention, variants=None)
        by_rule = plain in in_variant([*widest, plain], "strict", strict_types)
        agrees = "relaxed" in given and by_rule == ("strict" in given)
        if agrees and not undecided([*widest, plain], strict_types):
            mention.variants = None
        if "strict" in given and not (widest and mention.end <= widest[0].end):
            widest = [replace(mention, variants=given)]
