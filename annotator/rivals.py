"""Gathers a vote's disputed spans into cases, so that rival boundaries are decided together."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from annotator.voting import Verdict
from corpora.records import Mention
from knowledge.identifiers import links_in
from knowledge.text import Span


class Rivalry(NamedTuple):
    """`spans` are in reading order. Two cases have one `likeness` if their words and options are the same."""

    spans: list[Span]
    reasons: list[str]
    doubt: float
    likeness: str


def rivalries(
    verdict: Verdict, layers: Sequence[Sequence[Mention]], content: str, decided: set[Span]
) -> list[Rivalry]:
    """Two spans are rivals if they overlap, one is disputed, and nobody marked both."""
    disputed = verdict.disputes.keys() - decided
    if not disputed:
        return []
    marks: dict[Span, dict[int, Mention]] = {span: {} for span in disputed}
    touched = bytearray(len(content))
    for start, end in disputed:
        touched[start:end] = b"\1" * (end - start)
    near = (mention.span for mention in verdict.gold if touched.find(1, mention.start, mention.end) >= 0)
    marks |= {span: {} for span in near if span not in decided}
    starts = {start for start, _ in marks}
    for who, layer in enumerate(layers):
        for mention in layer:
            if mention.start in starts and (markers := marks.get(mention.span)) is not None:
                markers[who] = mention
    cases: dict[Span, list[Span]] = {}
    reaching: list[Span] = []
    for span in sorted(marks):
        reaching = [other for other in reaching if other[1] > span[0]]
        case = cases[span] = [span]
        for other in reaching:
            ours, theirs = marks[span].keys(), marks[other].keys()
            rivals = (span in disputed or other in disputed) and ours and theirs and ours.isdisjoint(theirs)
            if rivals and cases[other] is not case:
                case += cases[other]
                cases |= dict.fromkeys(cases[other], case)
        reaching.append(span)
    whole = {id(cases[span]): sorted(cases[span]) for span in disputed}
    return [_rivalry(spans, verdict, marks, content) for spans in sorted(whole.values())]


def _rivalry(
    spans: list[Span], verdict: Verdict, marks: dict[Span, dict[int, Mention]], content: str
) -> Rivalry:
    reasons = list(dict.fromkeys(reason for span in spans for reason in verdict.disputes.get(span, ())))
    if len(spans) > 1:
        reasons = ["boundary", *(reason for reason in reasons if reason != "span")]
    first, last = spans[0][0], max(end for _, end in spans)
    options = {
        str((start - first, end - first, mention.type, sorted(links_in(mention.links)), bool(mention.links)))
        for start, end in spans
        for mention in marks[start, end].values()
    }
    alike = msgspec.json.encode([content[first:last], reasons, sorted(options)])
    doubt = max(verdict.doubts.get(span, 0) for span in spans)
    return Rivalry(spans, reasons, round(doubt, 3), hashlib.sha256(alike).hexdigest()[:16])
