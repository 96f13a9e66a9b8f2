"""Showing disputes to a curator, and settling them."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotator.editing import change_check, changes_apply, layer_lock
from annotator.gold import decisions_record, states_update, texts_lock, texts_vote
from annotator.history import Change, history_add
from annotator.models import Dispute
from corpora.mentions import mention_at, mentions_by_layer
from corpora.models import Corpus, Layer, Text
from corpora.reading import FINISHED_WORK, layers_by_text
from corpora.records import Mention
from corpora.validation import invalid
from knowledge.identifiers import entity_key
from knowledge.text import Span
from parallink.accounts.models import User
from parallink.errors import Conflict

CONTEXT = 160


class Choice(msgspec.Struct):
    """What some annotators did with a span. `mention` is null for those who did not mark it."""

    annotators: list[str]
    mention: Mention | None


class Case(msgspec.Struct):
    """A dispute. `rivals` are other spans marked over the same words; `gold` is what the gold holds now."""

    id: int
    text: int
    language: str
    start: int
    end: int
    before: str
    words: str
    after: str
    reasons: list[str]
    choices: list[Choice]
    rivals: dict[str, list[str]]
    remarks: dict[str, str]
    gold: Mention | None
    settled_by: str | None


def disputes_of(corpus: Corpus) -> QuerySet[Dispute]:
    rows = corpus.disputes.exclude(reasons=[]).select_related("gold", "decision__author")
    return rows.order_by("gold", "start", "end")


def cases_of(disputes: Sequence[Dispute]) -> list[Case]:
    ids = list({dispute.gold.text_id for dispute in disputes})
    texts = Text.objects.select_related("revision").in_bulk(ids)
    work = layers_by_text(ids, FINISHED_WORK)
    golds = mentions_by_layer({dispute.gold_id for dispute in disputes})
    cases = []
    for dispute in disputes:
        text, (start, end) = texts[dispute.gold.text_id], dispute.span
        content = text.revision.content
        first, last = _context(text, dispute.span)
        cases.append(
            Case(
                *(dispute.pk, text.pk, text.language, start, end),
                *(content[first:start], content[start:end], content[end:last]),
                reasons=dispute.reasons,
                choices=_choices(work[text.pk], dispute.span),
                rivals=_rivals(work[text.pk], dispute.span, content),
                remarks=_remarks(work[text.pk], dispute.span),
                gold=_find(golds[dispute.gold_id], dispute.span),
                settled_by=dispute.decision.author.username if dispute.decision else None,
            )
        )
    return cases


def _find(mentions: list[Mention], span: Span) -> Mention | None:
    start, end = span
    return next((mention for mention in mentions if mention.start == start and mention.end == end), None)


def _context(text: Text, span: Span) -> Span:
    """The sentences that the span touches, cut short if they are very long."""
    touched = [span, *((a, b) for a, b in text.revision.sentences if a < span[1] and b > span[0])]
    first, last = min(start for start, _ in touched), max(end for _, end in touched)
    return max(first, span[0] - CONTEXT), min(last, span[1] + CONTEXT)


def _choices(layers: dict[str, list[Mention]], span: Span) -> list[Choice]:
    choices: dict[object, Choice] = {}
    for name in sorted(layers):
        mention = _find(layers[name], span)
        key = mention and (
            mention.type,
            frozenset((kb, link and entity_key(kb, link)) for kb, link in mention.links.items()),
            str(mention.variants),
        )
        choices.setdefault(key, Choice([], mention and mention.for_gold())).annotators.append(name)
    return sorted(choices.values(), key=lambda choice: (choice.mention is None, -len(choice.annotators)))


def _remarks(layers: dict[str, list[Mention]], span: Span) -> dict[str, str]:
    marks = {name: mark for name in sorted(layers) if (mark := _find(layers[name], span))}
    said = {
        name: " ".join(filter(None, ["Unsure." if m.unsure else "", m.comment])) for name, m in marks.items()
    }
    return {name: remark for name, remark in said.items() if remark}


def _rivals(layers: dict[str, list[Mention]], span: Span, content: str) -> dict[str, list[str]]:
    """What those who did not mark the span marked there instead."""
    rivals = defaultdict(list)
    for name, mentions in sorted(layers.items()):
        overlapping = [mention for mention in mentions if mention.start < span[1] and mention.end > span[0]]
        if not _find(overlapping, span):
            for mention in overlapping:
                rivals[content[mention.start : mention.end][:CONTEXT]].append(name)
    return dict(rivals)


@transaction.atomic
def dispute_settle(*, dispute: Dispute, user: User, mention: Mention | None) -> None:
    """Put the mention in the gold or, with None, keep the span out of it."""
    gold = dispute.gold
    layer_lock(gold)
    if not Dispute.objects.filter(
        pk=dispute.pk, start=dispute.start, end=dispute.end, decision=None
    ).exists():
        raise Conflict("already_settled", "This dispute has been settled or moved meanwhile.")
    if mention:
        if mention.span != dispute.span:
            raise invalid(f"The mention must have the dispute's span, {dispute.start}-{dispute.end}.")
        mention = mention.for_gold()
        _label_check(gold, mention)
    change = Change(mention_at(gold.pk, dispute.span), mention)
    changes_apply(gold, [change])
    # A rejected span was never in the gold, but the history should still say which one it was.
    recorded = change if change.before or change.after else Change(before=Mention(*dispute.span))
    dispute.decision = history_add(layer=gold, author=user, action="settle", changes=[recorded])
    decisions_record(gold=gold, edit=dispute.decision, spans={dispute.span})


def _label_check(gold: Layer, mention: Mention) -> None:
    """An annotator's choice stays acceptable even if its type is no longer offered."""
    theirs = layers_by_text([gold.text_id], FINISHED_WORK)[gold.text_id].values()
    marks = filter(None, (_find(layer, mention.span) for layer in theirs))
    precedent = next((mark for mark in marks if mark.type == mention.type), Mention(*mention.span))
    change_check(gold, Change(precedent, mention))


@transaction.atomic
def dispute_reopen(*, dispute: Dispute, user: User) -> None:
    """Take a decision back. The span is the vote's again."""
    gold = dispute.gold
    texts_lock([gold.text_id])
    layer_lock(gold)
    if Dispute.objects.filter(pk=dispute.pk).exclude(decision=None).update(decision=None):
        before = mention_at(gold.pk, dispute.span)
        texts_vote(corpus=dispute.corpus, text_ids=[gold.text_id])
        states_update([gold.pk])
        change = Change(before, mention_at(gold.pk, dispute.span))
        history_add(
            layer=gold, author=user, action="unsettle", changes=[change] if before or change.after else []
        )
    dispute.decision = None
