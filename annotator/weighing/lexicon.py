"""What the same words are elsewhere, in the corpus and in the same text.

No span is evidence for itself, and no text counts twice, or the model would only confirm its own guesses.
"""

from typing import NamedTuple

import numpy as np

from annotator.weighing.arrays import Array, sums
from annotator.weighing.places import Places
from annotator.weighing.words import FIRST_WORD, KEYS, LAST_WORD, mixed

IN_TEXT = 5
"""How many of the keys are also counted within the text. Shapes are not."""
CLUES = len(KEYS) + IN_TEXT
ROUNDS, RECOUNTS = 12, (0, 3, 7, 11)
"""The rounds of learning, and those in which the words are counted anew. The last must be one of them."""
_MOST_BYTES = 800_000


class Lexicon(NamedTuple):
    """Sorted keys with their counts by class, and the fingerprints of the texts that were counted."""

    keys: Array
    counts: Array
    texts: Array


class Concordance:
    """The keys of a sheet, grouped by text."""

    def __init__(self, places: Places) -> None:
        sheet, keys = places.sheet, places.sheet.keys
        self.sheet, self.one, self.other = sheet, places.one, places.other
        # Rivals are votes on the same words, not other uses of them.
        self.shared = (keys[self.one, :IN_TEXT, None] == keys[self.other, None, :IN_TEXT]).sum(axis=2)
        in_text = (keys + mixed(sheet.text)[:, None]).ravel()
        groups, self.group = np.unique(in_text, return_inverse=True)
        self.size = len(groups)
        member = np.zeros(self.size, int)
        member[self.group] = np.arange(len(self.group))
        self.text = sheet.text[member // len(KEYS)]
        self.keys, self.key = np.unique(keys.ravel()[member], return_inverse=True)
        # A name of one word has it as its first and as its last.
        self.repeats = np.ones(keys.shape)
        self.repeats[keys[:, FIRST_WORD] == keys[:, LAST_WORD], FIRST_WORD : LAST_WORD + 1] = 2

    def _by_text(self, beliefs: Array) -> tuple[Array, Array]:
        """The counts in each text, and what they are worth: its annotators repeat their own mistakes."""
        counts = sums(self.group, np.repeat(beliefs, len(KEYS), axis=0), self.size)
        return counts, counts / np.sqrt(np.maximum(counts @ np.ones(counts.shape[1]), 1))[:, None]

    def lexicon(self, beliefs: Array) -> Lexicon:
        counts = sums(self.key, self._by_text(beliefs)[1], len(self.keys))
        return commonest(self.keys, counts, np.unique(self.sheet.fingerprints))

    def counts(self, beliefs: Array, lexicon: Lexicon, rows: Array | slice = slice(None)) -> Array:
        """By span, clue and class: how often the clue goes with the class elsewhere."""
        in_text, worth = self._by_text(beliefs)
        group = self.group.reshape(-1, len(KEYS))[rows]
        counted = np.isin(self.sheet.fingerprints, lexicon.texts)[self.sheet.text[rows], None, None]
        elsewhere = looked_up(lexicon, self.keys)[self.key[group]] - worth[group] * counted
        own = self.repeats[:, :IN_TEXT, None] * beliefs[:, None]
        np.add.at(own, self.one, self.shared[..., None] * beliefs[self.other, None])
        nearby = in_text[group[:, :IN_TEXT]] - own[rows]
        return np.maximum(np.concatenate([elsewhere, nearby], axis=1), 0)


def commonest(keys: Array, counts: Array, texts: Array) -> Lexicon:
    room = _MOST_BYTES // (8 + 4 * counts.shape[1])
    kept = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:room])
    return Lexicon(keys[kept], counts[kept].astype(np.float32), texts)


def looked_up(lexicon: Lexicon, keys: Array) -> Array:
    if not len(lexicon.keys):
        return np.zeros((len(keys), lexicon.counts.shape[1]))
    place = np.minimum(np.searchsorted(lexicon.keys, keys), len(lexicon.keys) - 1)
    return lexicon.counts[place] * (lexicon.keys[place] == keys)[:, None]
