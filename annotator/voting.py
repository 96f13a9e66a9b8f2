"""The vote on one text."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

from corpora.records import Mention
from knowledge.identifiers import Links, Reconcile, entity_key, is_wikimedia, links_in
from knowledge.text import Span

H = TypeVar("H", bound=Hashable)
_CARRIED_ALONG = ("alternatives", "tags", "confidence", "nil_name", "flag")


class Verdict(NamedTuple):
    gold: list[Mention]
    disputes: dict[Span, list[str]]
    """What is undecided about each span: "span", "type", "link" or "variants"."""
    doubts: dict[Span, float]
    """How open each dispute is: 1 for an even split, and near 0 if one answer is all but certain."""


def vote(
    layers: Sequence[Sequence[Mention]], *, unanimous: bool = False, reconcile: Reconcile = list
) -> Verdict:
    """A span needs more than half of the layers; its type and each link, more than half of its markers.

    An agreed span enters the gold with the labels that are agreed, even while others are disputed.
    """
    by_span: dict[Span, list[Mention]] = defaultdict(list)
    for layer in layers:
        for mention in layer:
            by_span[mention.start, mention.end].append(mention)
    verdict = Verdict([], {}, {})
    for span, marks in sorted(by_span.items()):
        if len(marks) < _needed(len(layers), unanimous):
            verdict.disputes[span] = ["span"]
            verdict.doubts[span] = 2 * min(len(marks), len(layers) - len(marks)) / len(layers)
        elif marks.count(marks[0]) == len(marks):
            verdict.gold.append(marks[0].for_gold())
        else:
            mention, reasons = _labels(marks, _needed(len(marks), unanimous), reconcile)
            verdict.gold.append(mention)
            if reasons:
                verdict.disputes[span] = reasons
                answers = Counter((mark.type, *sorted(links_in(mark.links))) for mark in marks)
                verdict.doubts[span] = min(1, 2 - 2 * max(answers.values()) / len(marks))
    return verdict


def _needed(voters: int, unanimous: bool) -> int:
    return voters if unanimous else voters // 2 + 1


def _winners(votes: Sequence[H], needed: int) -> list[H]:
    """The one value with enough votes, if there is one. A list, since None can win."""
    return [value for value in set(votes) if votes.count(value) >= needed]


def _labels(marks: list[Mention], needed: int, reconcile: Reconcile) -> tuple[Mention, list[str]]:
    mention, reasons = Mention(marks[0].start, marks[0].end), []
    if types := [mark.type for mark in marks if mark.type]:
        mention.type = next(iter(_winners(types, needed)), None)
        reasons += ["type"] * (mention.type is None)
    mention.links, disputed = _links(reconcile([mark.links for mark in marks]), needed)
    reasons += ["link"] * disputed
    # Here no override is a vote too: it is one for following the corpus's rule.
    overrides = [None if mark.variants is None else frozenset(mark.variants) for mark in marks]
    if won := _winners(overrides, needed):
        mention.variants = marks[overrides.index(won[0])].variants
    else:
        reasons.append("variants")
    for field in _CARRIED_ALONG:
        values = [getattr(mark, field) for mark in marks]
        setattr(mention, field, next((value for value in values if values.count(value) >= needed), None))
    return mention, reasons


def _links(votes: Sequence[Links], needed: int) -> tuple[Links, bool]:
    """Each knowledge base's winner, and whether any is left in dispute."""
    links: Links = {}
    answers = {kb: [other[kb] for other in votes if kb in other] for given in votes for kb in given}
    for kb, given in answers.items():
        entities = [identifier and entity_key(kb, identifier) for identifier in given]
        for winner in _winners(entities, needed):
            spellings = Counter(
                link for link, entity in zip(given, entities, strict=True) if entity == winner
            )
            links[kb] = winner if winner in spellings else spellings.most_common(1)[0][0]
    # Wikipedias and Wikidata name the same entities, so once one has decided, a minority's others are moot.
    moot = {kb for kb, given in answers.items() if is_wikimedia(kb) and len(given) < needed}
    return links, bool(answers.keys() - links.keys() - (moot if any(map(is_wikimedia, links)) else set()))
