"""Sentence alignment: accuracy, confidence, unrelated texts and speed.

python -m benchmarks.alignment [--encoder MODEL] [--only accuracy|unrelated|speed]
"""

import argparse
import json
import random
import time
import tracemalloc
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from benchmarks.common import SHARED, table
from corpora.alignment.aligner.documents import Aligned, Parallel, align
from corpora.alignment.aligner.meaning import SentenceEncoder
from knowledge.encoder import Encoder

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


class Counted:
    """Counts the characters that the aligner asks for, and encodes no text twice in a run."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._known: dict[str, NDArray[np.float32]] = {}
        self.characters = 0

    def sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        self.characters += sum(map(len, texts))
        if new := [text for text in texts if text not in self._known]:
            self._known.update(zip(new, self._encoder.sentences(new), strict=True))
        return np.array([self._known[text] for text in texts])


def corpora() -> dict[str, list[Gold]]:
    return {
        "Text+Berg de-fr": read("alignment/textberg.de-fr.jsonl", "de", "fr"),
        "MAC zh-en": read("alignment/mac.zh-en.jsonl", "zh", "en"),
        "VoxEL en-ja": read("voxel/strict.en-ja.jsonl", "en", "ja"),
        "MEANTIME en-ja": read("projection/meantime.en-ja.jsonl", "en", "ja"),
        "Europarl en-de": read("projection/europarl.en-de-es-it.jsonl", "en", "de"),
        "Novels it-sr": [novels()],
    }


def aligned(golds: Sequence[Gold], encoder: Counted | None, *, alone: bool = False) -> list[Aligned]:
    batches = [[gold] for gold in golds] if alone else [golds]
    return [
        found for batch in batches for found in align([gold.parallel() for gold in batch], encoder=encoder)
    ]


def confidence_figures(verdicts: list[tuple[float, bool]]) -> list[str]:
    """Mean confidence, precision, ROC area, and the share of wrong groups in the least confident fifth."""
    confidences, right = (
        np.array(column) for column in zip(*sorted(verdicts, key=lambda one: one[0]), strict=True)
    )
    figures = [f"{confidences.mean():.3f}", f"{right.mean():.3f}"]
    if (~right).sum() < 10:
        return [*figures, "", ""]
    area = mannwhitneyu(confidences[right], confidences[~right]).statistic / right.sum() / (~right).sum()
    return [*figures, f"{area:.2f}", f"{(~right[: len(right) // 5]).sum() / (~right).sum():.0%}"]


def accuracy(data: dict[str, list[Gold]], encoder: Counted | None) -> Iterator[list[object]]:
    for name, golds in data.items():
        if all(len(source) == len(target) == 1 for gold in golds for source, target in gold.beads):
            chance = random.Random(1)
            name, golds = f"{name}, disturbed", [disturbed(gold, chance) for gold in golds]
        before = encoder.characters if encoder else 0
        results = aligned(golds, encoder)
        characters = sum(len(sentence) for gold in golds for sentence in gold.source + gold.target)
        encoded = [f"{(encoder.characters - before) / characters:.1f}"] if encoder else []
        cuts = [[abridged(gold, third / 3) for gold in golds] for third in range(3)]
        others = (
            []
            if encoder
            else [
                f"{strict_f1(golds, aligned(golds, None, alone=True)):.3f}",
                ", ".join(f"{strict_f1(cut, aligned(cut, None)):.2f}" for cut in cuts),
            ]
        )
        yield [
            name,
            f"{strict_f1(golds, results):.3f}",
            *others,
            *encoded,
            *confidence_figures(judged(golds, results)),
        ]


def excerpts(golds: list[Gold], size: int) -> tuple[list[Gold], list[Gold]]:
    """Up to 40 passages with their translations, and with another passage's."""
    rows = rows_of(golds)
    true = [from_rows(rows[start : start + size]) for start in range(0, len(rows) - size + 1, size)]
    false = [Gold(gold.source, true[at - len(true) // 2].target, []) for at, gold in enumerate(true)]
    chosen = random.Random(2).sample(range(len(true)), min(len(true), 40, 400 // size))
    return [true[at] for at in chosen], [false[at] for at in chosen]


def unrelated(data: dict[str, list[Gold]], encoder: Counted | None) -> Iterator[list[object]]:
    for name, golds in data.items():
        row: list[object] = [name]
        for size in (2, 5, 15, 45):
            true, false = excerpts(golds, size)
            flagged = [
                sum(bool(one.unrelated) for one in aligned(pairs, encoder, alone=True))
                for pairs in (true, false)
            ]
            row.append(f"{flagged[0]}, {flagged[1]} of {len(true)}")
        yield row


def speed(data: dict[str, list[Gold]]) -> Iterator[list[object]]:
    """Texts are repeated to reach the size."""
    for name, size in [(name, size) for name in ("Text+Berg de-fr", "MAC zh-en") for size in (1000, 10_000)]:
        rows = rows_of(data[name]) * 30
        counts = accumulate(len(source) + len(target) for source, target in rows)
        end = next(at for at, count in enumerate(counts) if count >= 2 * size)
        yield [f"{name}, {size:,} sentences a side", *cost([from_rows(rows[:end])])]
    rows = rows_of(data["Novels it-sr"] + data["Europarl en-de"] + data["MEANTIME en-ja"]) * 5
    yield [
        "2,000 documents of 5 sentences",
        *cost([from_rows(rows[at : at + 5]) for at in range(0, 10_000, 5)]),
    ]


def cost(golds: list[Gold]) -> list[str]:
    wall, processor = time.perf_counter(), time.process_time()
    results = aligned(golds, None)
    figures = [f"{time.process_time() - processor:.2f}", f"{time.perf_counter() - wall:.2f}"]
    tracemalloc.start()
    aligned(golds, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [*figures, f"{peak / 2**20:.0f}", f"{strict_f1(golds, results):.3f}"]


def report(parts: Sequence[str], encoder: Counted | None) -> None:
    data = corpora()
    if encoder:
        data = dict(list(data.items())[:3])
    if "accuracy" in parts:
        middle = ["Times encoded"] if encoder else ["Each alone", "First, middle, last third missing"]
        trust = ["Mean confidence", "Precision", "ROC area", "Errors in lowest fifth"]
        table(["Corpus", "Strict F1", *middle, *trust], accuracy(data, encoder))
    if "unrelated" in parts:
        print("\nTranslations flagged, and unrelated pairs flagged, each document alone:\n")
        table(["Corpus", "2 groups", "5", "15", "45"], unrelated(data, encoder))
    if "speed" in parts and not encoder:
        print()
        table(["Input", "CPU s", "Wall s", "Peak MB", "Strict F1"], speed(data))


def main() -> None:
    parts = ["accuracy", "unrelated", "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", metavar="MODEL")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    encoder = Counted(Encoder(options.encoder, offline=False)) if options.encoder else None
    report([options.only] if options.only else parts, encoder)


if __name__ == "__main__":
    main()
