"""From chances to verdicts: what enters the gold, with which labels, and what is left to a curator."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from annotator.voting import Verdict, vote
from annotator.weighing.arrays import Array
from annotator.weighing.kinds import Typing
from annotator.weighing.links import LinkVotes
from annotator.weighing.places import Places
from annotator.weighing.spans import Belief
from corpora.records import Mention

CLEAR = 0.9
# A guess raises the expected F1 when its chance is above half of that F1.
_WORTH_A_GUESS = 0.4


def decide(places: Places, belief: Belief, typing: Typing, links: LinkVotes, chances: Array) -> list[Verdict]:
    sheet = places.sheet
    agreed, real = sheet.votes == sheet.voters, belief.real * belief.best
    chosen = _chosen(places, belief, agreed)
    open_spans = _open(places, real, chosen) & ~agreed
    linked = np.ones(sheet.size)
    linked[links.plain] = chances[len(links.options) :]
    easy = sheet.alike & ~typing.open & (agreed | (~open_spans & (linked >= CLEAR)))
    confidences = (real * typing.chance * linked).round(3).tolist()
    verdicts = [Verdict([], {}, {}) for _ in sheet.ballots]
    labels = _Labels(typing, links, chances, np.where(sheet.alike & ~agreed, linked, 1))
    rows = np.flatnonzero(chosen | open_spans)
    columns = (sheet.text, sheet.first_mark, easy & chosen, chosen, open_spans, real)
    for span, text, first, is_easy, is_chosen, is_open, chance in zip(
        rows.tolist(), *(column[rows].tolist() for column in columns), strict=True
    ):
        mark, verdict = sheet.marks[first], verdicts[text]
        if is_easy:
            verdict.gold.append(replace(mark.for_gold(), confidence=confidences[span]))
            continue
        doubts = {"span": max(chance, 1 - chance)} if is_open else {}
        if is_chosen:
            verdict.gold.append(labels.mention(span, confidences[span], doubts))
        if doubts:
            verdict.disputes[mark.span] = list(doubts)
            verdict.doubts[mark.span] = round(min(1, max(0.001, 2 - 2 * min(doubts.values()))), 3)
    return verdicts


def _chosen(places: Places, belief: Belief, agreed: Array) -> Array:
    """The likeliest of rivals first. Where there is a mention, one is taken even if none leads."""
    real = belief.real * belief.best
    chosen = agreed | (real > _WORTH_A_GUESS) | ((belief.real > CLEAR) & (belief.best > _WORTH_A_GUESS / 2))
    both = chosen[places.one] & chosen[places.other]
    rivals = defaultdict(list)
    for one, other in zip(places.one[both].tolist(), places.other[both].tolist(), strict=True):
        rivals[one].append(other)
    for span in sorted(rivals, key=lambda span: (-round(real[span], 9), span)):
        if chosen[span]:
            chosen[rivals[span]] = False
    return chosen


def _open(places: Places, real: Array, chosen: Array) -> Array:
    unclear, one, other = np.where(chosen, real < CLEAR, real > 1 - CLEAR), places.one, places.other
    # Whoever settles doubtful boundaries must see both the chosen ones and their rivals.
    unclear[one[unclear[other] & (chosen[one] | chosen[other])]] = True
    return unclear


class _Labels:
    def __init__(self, typing: Typing, links: LinkVotes, chances: Array, alike_links: Array) -> None:
        self.sheet, self.typing, self.links = links.sheet, typing, links
        self.chances, self.alike_links = chances[: len(links.options)].tolist(), alike_links.tolist()
        self.first_mark = self.sheet.first_mark.tolist()

    def mention(self, span: int, confidence: float, doubts: dict[str, float]) -> Mention:
        """Adds to `doubts` the chance of each label that is not clearly right."""
        low, high = self.first_mark[span], self.first_mark[span + 1]
        marks = self.sheet.marks[low:high]
        if self.typing.open[span]:
            doubts["type"] = float(self.typing.chance[span])
        if span not in self.links.questions:
            if self.alike_links[span] < CLEAR:
                doubts["link"] = self.alike_links[span]
            return replace(marks[0].for_gold(), type=self.typing.names[span], confidence=confidence)
        links, chance, contested, dissent = self.links.choice(span, self.chances)
        if contested < CLEAR:
            doubts["link"] = contested
        mention = Mention(marks[0].start, marks[0].end, self.typing.names[span], links)
        mention.confidence = round(confidence * chance, 3)
        if any(m.variants is not None or m.alternatives or m.tags or m.nil_name or m.flag for m in marks):
            backers = [mark for number, mark in enumerate(marks, low) if number not in dissent]
            _carry(mention, marks, backers or marks, doubts)
        return mention


def _carry(mention: Mention, marks: list[Mention], backers: list[Mention], doubts: dict[str, float]) -> None:
    """The rest goes by majority; what describes the entity, by that of those who chose it."""
    everyone, chosen = (vote([[replace(m, type=None, links={})] for m in some]) for some in (marks, backers))
    mention.variants, mention.tags, mention.flag = (
        getattr(everyone.gold[0], field) for field in ("variants", "tags", "flag")
    )
    mention.nil_name, mention.alternatives = chosen.gold[0].nil_name, chosen.gold[0].alternatives
    if everyone.disputes:
        doubts["variants"] = 0.5
