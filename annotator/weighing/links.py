"""Which entity a mention names, from each annotator's errors and the name's usual sense."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from annotator.weighing.arrays import Array, rates, sums
from annotator.weighing.lexicon import Lexicon, commonest, looked_up
from annotator.weighing.sheet import Sheet
from annotator.weighing.words import NAME, mixed
from knowledge.identifiers import Links, entity_key, is_wikimedia

_is_wikimedia = lru_cache(maxsize=1024)(is_wikimedia)

_USUAL_ERROR, _STRENGTH, _ROUNDS = 0.04, 10, 10
# Wrong links are not random: they fall on a few namesakes.
_NAMESAKES = 2
# So that a name's usual sense breaks ties, but does not outvote those who read the sentence.
_MOST_BY_NAME = 8


class LinkModel(NamedTuple):
    errors: Array
    """By annotator: NIL for an entity, another entity for an entity, and an entity for NIL."""
    nil_share: Array
    lexicon: Lexicon


class Option(msgspec.Struct, gc=False):
    kb: str
    spellings: list[str | None]
    marks: list[int]


class Choice(NamedTuple):
    links: Links
    chance: float
    contested: float
    """The lowest chance of a link on which not all annotators of the text agree."""
    dissent: set[int]
    """The marks with another answer."""


class LinkVotes:
    """A question for each span and knowledge base. A span whose marks are all alike needs only one."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.options: list[Option] = []
        self.questions: dict[int, list[range]] = {}
        bounds, texts = sheet.first_mark.tolist(), sheet.text.tolist()
        for span in np.flatnonzero(~sheet.alike).tolist():
            given = [mark.links for mark in sheet.marks[bounds[span] : bounds[span + 1]]]
            self._ask(span, sheet.ballots[texts[span]].reconcile(given), bounds[span])
        firsts = [sheet.marks[mark].links for mark in bounds[:-1]]
        self.plain = np.flatnonzero(sheet.alike & np.array([bool(links) for links in firsts], bool))
        self.plain_links = [firsts[span] for span in self.plain.tolist()]
        self._tabulate()

    def _ask(self, span: int, given: Sequence[Links], first_mark: int) -> None:
        answers: dict[str, dict[str | None, Option]] = {}
        for mark, links in enumerate(given, first_mark):
            for kb, identifier in links.items():
                options, entity = answers.setdefault(kb, {}), identifier and entity_key(kb, identifier)
                if option := options.get(entity):
                    option.spellings.append(identifier)
                    option.marks.append(mark)
                else:
                    options[entity] = Option(kb, [identifier], [mark])
        questions = self.questions[span] = []
        for options in sorted(answers.values(), key=_unanswered) if len(answers) > 1 else answers.values():
            questions.append(range(len(self.options), len(self.options) + len(options)))
            self.options += options.values()

    def _tabulate(self) -> None:
        sheet, options = self.sheet, self.options
        widths = [len(question) for questions in self.questions.values() for question in questions]
        self.size = len(widths) + len(self.plain)
        self.question = np.append(
            np.repeat(np.arange(len(widths)), widths), np.arange(len(widths), self.size)
        )
        nil = [option.spellings[0] is None for option in options]
        self.nil = np.array(nil + [not any(links.values()) for links in self.plain_links], bool)
        marks = np.array([mark for option in options for mark in option.marks], int)
        self.backing = np.append(np.array([len(o.marks) for o in options], int), sheet.votes[self.plain])
        self.option = np.repeat(np.arange(len(self.backing)), self.backing)
        cells = np.flatnonzero(sheet.marked)
        cells = np.append(cells[marks], cells[np.isin(sheet.span[cells], self.plain)])
        self.who = sheet.who[cells]
        self.span = sheet.span[cells[np.cumsum(self.backing) - self.backing]]
        senses = np.array([_sense(option.kb, option.spellings[0]) for option in options], int)
        self.senses = mixed(sheet.keys[self.span[: len(options)], NAME], senses)

    def choice(self, span: int, chances: list[float]) -> Choice:
        """Wikipedias and Wikidata name the same entities, so the one with most answers binds the others."""
        links: Links = {}
        dissent: set[int] = set()
        outvoted: set[int] = set()
        lowest = contested = 1.0
        for question in self.questions[span]:
            kb = self.options[question[0]].kb
            bound = bool(links) and _is_wikimedia(kb) and any(map(_is_wikimedia, links))
            left = [n for n in question if not (bound and outvoted.issuperset(self.options[n].marks))]
            if not left:
                continue
            best = max(left, key=chances.__getitem__)
            links[kb] = _spelling(kb, self.options[best].spellings)
            for loser in (self.options[number] for number in question if number != best):
                dissent.update(loser.marks)
                if links[kb] and loser.spellings[0] and _is_wikimedia(kb):
                    outvoted.update(loser.marks)
            if not bound or len(left) > 1:
                lowest = min(lowest, chances[best])
                if len(self.options[best].marks) < self.sheet.voters[span]:
                    contested = min(contested, chances[best])
        return Choice(links, lowest, contested, dissent)


def judge_links(votes: LinkVotes, model: LinkModel) -> Array:
    """The chance of each option. What is left of a question goes to an entity that nobody named."""
    lazy, wrong, invented = model.errors[votes.who].T
    nil, question = votes.nil[votes.option], votes.question[votes.option]
    if_other = np.log(np.where(nil, lazy, wrong / _NAMESAKES))
    if_nil = np.log(np.where(nil, 1 - invented, invented / _NAMESAKES))
    backing = sums(votes.option, np.log(1 - lazy - wrong) - if_other, len(votes.nil))
    prior = np.log(model.nil_share * _NAMESAKES / (1 - model.nil_share))
    scores = np.where(
        votes.nil, (sums(question, if_nil - if_other, votes.size) + prior)[votes.question], backing
    )
    uses = looked_up(model.lexicon, votes.senses)[:, 0]
    scores[: len(uses)] += np.log((1 + 2 * uses) / (1 + 2 * uses / _MOST_BY_NAME))
    top = np.zeros(votes.size)
    np.maximum.at(top, votes.question, scores)
    odds = np.exp(scores - top[votes.question])
    return odds / (sums(votes.question, odds, votes.size) + np.exp(-top) / _NAMESAKES)[votes.question]


def learn_links(votes: LinkVotes, real: Array) -> tuple[LinkModel, Array]:
    """Also each annotator's wrong links, and how many could be compared with another's."""
    sheet, lexicon = votes.sheet, _usual_senses(votes)
    answers = sums(votes.question, votes.backing, votes.size)[votes.question]
    chances, weight = votes.backing / answers, (real[votes.span] * (answers > 1))[votes.option]
    nil = votes.nil[votes.option]
    for _ in range(_ROUNDS):
        is_nil = sums(votes.question, chances * votes.nil, votes.size)[votes.question][votes.option]
        wrong = np.maximum(1 - is_nil - chances[votes.option], 0)
        events = np.stack([nil * (1 - is_nil), ~nil * wrong, ~nil * is_nil], axis=1)
        trials = np.stack([1 - is_nil, 1 - is_nil, is_nil], axis=1)
        events, trials = (
            sums(votes.who, table * weight[:, None], sheet.people) for table in (events, trials)
        )
        errors = np.minimum(rates(events, trials, _USUAL_ERROR, _STRENGTH), 0.45)
        model = LinkModel(errors, np.array((weight @ is_nil + 1) / (weight.sum() + 5)), lexicon)
        chances = judge_links(votes, model)
    return model, np.stack([events.sum(axis=1), trials[:, 1:].sum(axis=1)], axis=1)


def _usual_senses(votes: LinkVotes) -> Lexicon:
    """Only from spans without disagreement, so that no question is evidence for its own answer."""
    agreed = [
        (span, _sense(kb, identifier))
        for span, links in zip(votes.plain.tolist(), votes.plain_links, strict=True)
        for kb, identifier in links.items()
    ]
    spans, senses = np.array(agreed, int).reshape(-1, 2).T
    kept = votes.sheet.votes[spans] > 1
    keys, counts = np.unique(mixed(votes.sheet.keys[spans, NAME], senses)[kept], return_counts=True)
    return commonest(keys, counts[:, None], np.zeros(0, int))


def _unanswered(options: dict[str | None, Option]) -> int:
    return -sum(len(option.marks) for option in options.values())


@lru_cache(maxsize=65536)
def _sense(kb: str, identifier: str | None) -> int:
    return zlib.crc32(f"{kb} {identifier and entity_key(kb, identifier)}".encode(errors="replace"))


def _spelling(kb: str, spellings: list[str | None]) -> str | None:
    if spellings.count(first := spellings[0]) == len(spellings) or first is None:
        return first
    normal = entity_key(kb, first)
    return normal if normal in spellings else max(spellings, key=spellings.count)
