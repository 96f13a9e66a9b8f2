"""Sentence alignment: accuracy, confidence, unrelated texts and speed.

python -m benchmarks.alignment [--encoder MODEL]
"""

import json
import random
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple
from xml.etree import ElementTree

from benchmarks.common import SHARED
from corpora.alignment.aligner.documents import Aligned, Parallel, align

Bead = tuple[tuple[int, ...], tuple[int, ...]]


class Gold(NamedTuple):
    source: list[str]
    target: list[str]
    beads: list[Bead]

    def parallel(self) -> Parallel:
        return Parallel({"source": self.source, "target": self.target}, "source", [])


def read(name: str, source: str, target: str) -> list[Gold]:
    golds = []
    for line in (SHARED / "data" / name).read_text(encoding="utf-8").splitlines():
        document = json.loads(line)
        texts = {
            text["language"]: [text["text"][start:end] for start, end in text["sentences"]]
            for text in document["texts"]
        }
        beads = [(tuple(group[source]), tuple(group[target])) for group in document["alignment"]]
        golds.append(Gold(texts[source], texts[target], beads))
    return golds


def from_rows(rows: Sequence[tuple[list[str], list[str]]]) -> Gold:
    sources, targets = ([0, *accumulate(len(row[side]) for row in rows)] for side in (0, 1))
    beads = [
        (tuple(range(*sources[at : at + 2])), tuple(range(*targets[at : at + 2]))) for at in range(len(rows))
    ]
    return Gold([one for row in rows for one in row[0]], [one for row in rows for one in row[1]], beads)


def rows_of(golds: Iterable[Gold]) -> list[tuple[list[str], list[str]]]:
    return [
        ([gold.source[at] for at in source], [gold.target[at] for at in target])
        for gold in golds
        for source, target in gold.beads
    ]


def novels() -> Gold:
    units = ElementTree.parse(SHARED / "data/formats/tmx/it-sr.tmx").iter("tu")
    segments = [["".join(segment.itertext()) for segment in unit.iter("seg")] for unit in units]
    return from_rows([([source], [target]) for source, target in segments])


def disturbed(gold: Gold, chance: random.Random) -> Gold:
    """One group in twenty loses a side, and one in ten is run together with the next on one side."""
    rows, waiting = [], rows_of([gold])[::-1]
    while waiting:
        row, draw, side = list(waiting.pop()), chance.random(), chance.randrange(2)
        if draw < 0.05:
            row[side] = []
        elif draw < 0.15 and waiting:
            row = [one + other for one, other in zip(row, waiting.pop(), strict=True)]
            row[side] = [" ".join(row[side])]
        rows.append((row[0], row[1]))
    return from_rows(rows)


def abridged(gold: Gold, start: float) -> Gold:
    """A third of the translation is missing."""
    rows = rows_of([gold])
    missing = range(int(start * len(rows)), int((start + 1 / 3) * len(rows)))
    return from_rows([(one, [] if at in missing else other) for at, (one, other) in enumerate(rows)])


def judged(golds: Sequence[Gold], results: Sequence[Aligned]) -> list[tuple[float, bool]]:
    """The confidence of each group with two sides, and whether it is exactly right."""
    verdicts = []
    for gold, result in zip(golds, results, strict=True):
        right = set(gold.beads)
        beads = [(tuple(group["source"]), tuple(group["target"])) for group in result.groups]
        verdicts += [
            (sure, bead in right) for bead, sure in zip(beads, result.confidences, strict=True) if all(bead)
        ]
    return verdicts


def strict_f1(golds: Sequence[Gold], results: Sequence[Aligned]) -> float:
    verdicts = judged(golds, results)
    expected = sum(all(bead) for gold in golds for bead in gold.beads)
    return 2 * sum(right for _, right in verdicts) / (len(verdicts) + expected)
