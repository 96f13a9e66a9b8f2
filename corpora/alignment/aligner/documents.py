"""Sentence alignment of whole documents, in any number of languages, through a pivot."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from corpora.alignment.aligner.bitext import Pair
from corpora.alignment.aligner.joining import Joiner, Match
from corpora.alignment.aligner.meaning import Embeddings, SentenceEncoder
from corpora.alignment.aligner.pairs import Outcome, align_pairs
from corpora.records import Group
from parallink.progress import Progress, unwatched


class Parallel(NamedTuple):
    sentences: dict[str, list[str]]
    pivot: str
    kept: list[Group]
    """Groups that people made. They come out as given, for the languages that they name."""


class Aligned(NamedTuple):
    groups: list[Group]
    """Each names every language. Each sentence is in exactly one."""
    confidences: list[float]
    """For each group, the lowest probability over its languages that it is right."""
    unrelated: list[str]
    """Languages whose text is no translation of the pivot's. Their sentences stand alone."""


class _Task(NamedTuple):
    """What the kept groups leave to align between a document's pivot and one other language."""

    document: int
    sources: list[int]
    targets: list[int]
    pair: Pair

    def matches(self, outcome: Outcome) -> list[Match]:
        return [
            Match([self.sources[at] for at in source], [self.targets[at] for at in target], confidence)
            for source, target, confidence in outcome.matches
        ]


def align(
    documents: Sequence[Parallel],
    *,
    encoder: SentenceEncoder | None = None,
    progress: Progress = unwatched,
    known: Sequence[Parallel] = (),
) -> list[Aligned]:
    """Align each document, learning from all of them and from the kept groups of `known`."""
    joiners = [Joiner(*document) for document in documents]
    tasks = _tasks(documents, joiners)
    embeddings = Embeddings(encoder) if encoder else None
    matches: list[dict[str, list[Match]]] = [{} for _ in documents]
    unrelated: list[list[str]] = [[] for _ in documents]
    meter = _Meter(progress, sum(_size(batch) for batch in tasks.values()))
    for (pivot, language), batch in tasks.items():
        meter.begin(_size(batch))
        examples = _examples([*documents, *known], pivot, language)
        outcomes = align_pairs([task.pair for task in batch], examples, embeddings, meter.advance)
        for task, outcome in zip(batch, outcomes, strict=True):
            if outcome.related:
                matches[task.document][language] = task.matches(outcome)
            else:
                unrelated[task.document].append(language)
        meter.advance(1)
    return [_joined(*parts) for parts in zip(joiners, matches, unrelated, strict=True)]


def _joined(joiner: Joiner, matches: dict[str, list[Match]], unrelated: list[str]) -> Aligned:
    joiner.add(matches)
    return Aligned(*joiner.groups(unjudged=0.0 if unrelated else 1.0), unrelated)


class _Meter:
    """Progress in sentences, over language pairs that each report the share of their work done."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._progress, self._total = progress, total
        self._done = self._size = 0

    def begin(self, size: int) -> None:
        self._done, self._size = self._done + self._size, size
        self.advance(0)

    def advance(self, share: float) -> None:
        self._progress(self._done + int(share * self._size), self._total)


def _size(batch: list[_Task]) -> int:
    return sum(len(task.sources) + len(task.targets) for task in batch)


def _tasks(documents: Sequence[Parallel], joiners: list[Joiner]) -> dict[tuple[str, str], list[_Task]]:
    tasks = defaultdict(list)
    for number, (document, joiner) in enumerate(zip(documents, joiners, strict=True)):
        for language in document.sentences:
            if language != document.pivot:
                task = _task(number, document._replace(kept=joiner.kept), language)
                if task.sources or task.targets:
                    tasks[document.pivot, language].append(task)
    return tasks


def _task(number: int, document: Parallel, language: str) -> _Task:
    pivot = document.pivot
    source, target = document.sentences.get(pivot, []), document.sentences[language]
    settled = [group for group in document.kept if pivot in group and language in group]
    sources = sorted(set(range(len(source))).difference(*(group[pivot] for group in settled)))
    targets = sorted(set(range(len(target))).difference(*(group[language] for group in settled)))
    pins = {
        (bisect_left(sources, group[pivot][0]), bisect_left(targets, group[language][0]))
        for group in settled
        if group[pivot] and group[language]
    }
    vouched = any(group.get(language) and sum(map(bool, group.values())) > 1 for group in document.kept)
    pair = Pair([source[at] for at in sources], [target[at] for at in targets], sorted(pins), vouched)
    return _Task(number, sources, targets, pair)


def _examples(documents: Sequence[Parallel], pivot: str, language: str) -> list[tuple[str, str]]:
    def passage(document: Parallel, group: Group, tag: str) -> str:
        text = document.sentences.get(tag, [])
        return " ".join(text[at] for at in group.get(tag, []) if 0 <= at < len(text))

    passages = (
        (passage(document, group, pivot), passage(document, group, language))
        for document in documents
        for group in document.kept
    )
    return [(source, target) for source, target in passages if source and target]
