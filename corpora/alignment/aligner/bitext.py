"""Many documents in two languages, laid end to end so that NumPy works on all of them at once."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from corpora.alignment.aligner.tokens import Kind, length, stem, tokens

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

LONGEST = 6
SHAPES = np.array([(a, b) for a in range(1, LONGEST + 1) for b in range(1, LONGEST + 2 - a)])
"""How many source and target sentences a group can have."""
HEIGHTS, WIDTHS = SHAPES.T


class Pair(NamedTuple):
    source: list[str]
    target: list[str]
    pins: list[tuple[int, int]]
    """Sentence boundaries that people have paired."""
    vouched: bool
    """Whether people have treated the texts as translations."""


class Beads(NamedTuple):
    """Groups with both sides: first source and target sentence, index into `SHAPES`, and probability."""

    rows: Ints
    columns: Ints
    shapes: Ints
    chances: Floats

    @classmethod
    def joined(cls, parts: Sequence["Beads"]) -> "Beads":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def likely(self) -> "Beads":
        """The groups that are more likely than not, which cannot overlap."""
        return self.where(self.chances > 0.5)

    def numbers(self) -> Ints:
        return ((self.rows << 28) + self.columns) * len(SHAPES) + self.shapes

    def where(self, chosen: Flags | Ints) -> "Beads":
        return Beads(self.rows[chosen], self.columns[chosen], self.shapes[chosen], self.chances[chosen])


class Vocabulary(dict[str, int]):
    """The number of each token's stem. Both languages share it."""

    def __init__(self) -> None:
        self.stems: dict[tuple[str, Kind], int] = {}

    def __missing__(self, token: str) -> int:
        self[token] = self.stems.setdefault(stem(token), len(self.stems))
        return self[token]

    def matrix(self, sentences: list[list[str]]) -> csr_array:
        """Sentences by stems, with a spare column so that there is always one."""
        stems = [sorted({self[token] for token in sentence}) for sentence in sentences]
        columns, bounds = np.fromiter(chain.from_iterable(stems), np.int64), np.cumsum([0, *map(len, stems)])
        return csr_array(
            (np.ones(len(columns), np.float32), columns, bounds), (len(stems), len(self.stems) + 1)
        )


class Side:
    """One language: each text followed by a blank, which gives its end a number; then the examples."""

    def __init__(self, texts: list[list[str]], examples: list[str], vocabulary: Vocabulary) -> None:
        sizes = np.array([len(text) for text in texts])
        self.ends = np.cumsum(sizes + 1) - 1
        self.starts = self.ends - sizes
        self.document = np.repeat(np.arange(len(texts)), sizes + 1)
        self.size = len(self.document)
        self.real = np.arange(self.size) < self.ends[self.document]
        self.sentences = [*chain.from_iterable([*text, ""] for text in texts), *examples, *[""] * LONGEST]
        self.examples = np.arange(len(examples)) + self.size
        self.lengths = np.array([length(sentence) for sentence in self.sentences])
        self.offsets = running(self.lengths)
        self.spans = over_spans(self.lengths)
        split = [tokens(sentence) for sentence in self.sentences]
        self.words = vocabulary.matrix(split)
        self.names = vocabulary.matrix(
            [[token for token in found[1:] if token[0].isupper()] for found in split]
        )

    def passages(self, starts: Ints, sizes: Ints) -> list[str]:
        spans = zip(starts.tolist(), sizes.tolist(), strict=True)
        return [" ".join(self.sentences[start : start + size]) for start, size in spans]

    def contents(self, starts: Ints, sizes: Ints, words: csr_array) -> csr_array:
        """Which of the sentences' `words` each span has."""
        spans, sentences = ranges(starts, sizes)
        members = csr_array(
            (np.ones(len(spans), np.float32), (spans, sentences)), (len(starts), words.shape[0])
        )
        contents = members @ words
        contents.data[:] = 1
        return contents

    def totals(self, values: Floats | Flags) -> Floats:
        """Each document's sum of a value per sentence."""
        return summed(self.document, values[: self.size] * self.real, len(self.starts))


class Bitext:
    def __init__(self, pairs: Sequence[Pair], examples: Sequence[tuple[str, str]]) -> None:
        self.vocabulary = Vocabulary()
        self.source = Side([pair.source for pair in pairs], [one for one, _ in examples], self.vocabulary)
        self.target = Side([pair.target for pair in pairs], [one for _, one in examples], self.vocabulary)
        for matrix in (self.source.words, self.source.names):
            matrix.resize(len(self.source.sentences), self.target.words.shape[1])
        self.kinds = np.array([*(kind for _, kind in self.vocabulary.stems), Kind.MARK])
        counts = [side.ends - side.starts for side in (self.source, self.target)]
        self.sizes = np.minimum(*counts), np.maximum(*counts)
        """The number of sentences in each document's shorter and longer text."""
        pins = [
            (self.source.starts[number] + row, self.target.starts[number] + column)
            for number, pair in enumerate(pairs)
            for row, column in pair.pins
        ]
        self.pins = np.array(pins, np.int64).reshape(-1, 2)

    def with_examples(self, beads: Beads) -> Beads:
        count = len(self.source.examples)
        examples = Beads(
            self.source.examples, self.target.examples, np.zeros(count, np.int64), np.ones(count)
        )
        return Beads.joined([beads, examples])


def running(values: Floats) -> Floats:
    """Sums of the first 0, 1, 2, ... values."""
    return np.concatenate([[0], np.cumsum(values)])


def summed(keys: Ints, values: Floats, count: int) -> Floats:
    """The sum of the values for each key below `count`."""
    return np.bincount(keys, values, count).astype(float)


def over_spans(values: Floats) -> Floats:
    """The sum over the 1, 2, ... sentences from each one on."""
    total, starts = running(values), np.arange(len(values))[:, None]
    return (total[(starts + np.arange(1, LONGEST + 1)).clip(max=len(values))] - total[starts]).astype("f4")


def ranges(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The members of many ranges: the range that each is in, and its value."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes)[owners]
