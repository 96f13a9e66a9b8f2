"""What the tokens of a sentence look like: their scripts, case and counts."""

import unicodedata
from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np

from annotator.projection.placing.lexicon import Ints
from annotator.projection.placing.passages import Side
from annotator.projection.placing.spelling import Floats
from annotator.projection.placing.tokens import Kind
from annotator.projection.placing.usage import Usage, openings
from knowledge.languages import base_language
from knowledge.words import word_bounds

_BRACKETS = {"Ps": 1.0, "Pe": -1.0}
_JOINERS = {"-", "·", "&"}


class Shape:
    """Arrays over the tokens of a side, and over the gaps before, between and after them."""

    def __init__(self, side: Side, usage: Usage) -> None:
        self.side, self.usage = side, usage
        tokens = side.tokens
        self._kinds = kinds = np.array([token.kind for token in tokens])
        self._folded = "".join(token.folded for token in tokens)
        self._offsets = np.array([0, *accumulate(len(token.folded) for token in tokens)])
        lengths = np.diff(self._offsets)
        self.size = np.select([kinds == Kind.SIGN, kinds == Kind.MARK], [0.5, 0.2], (lengths + 1) / 6)
        self.mark = (kinds == Kind.MARK) * 1.0
        self.bracket = np.array([_BRACKETS.get(unicodedata.category(t.folded[0]), 0.0) for t in tokens])
        self.acronym = np.array([side.text[t.start : t.end].isupper() for t in tokens]) * (lengths > 1) * 1.0
        self.capital = np.maximum(list(map(usage.capital, tokens, openings(tokens))), self.acronym)
        self.slight = np.array(list(map(usage.slightness, tokens, self.capital))) * (1 - self.acronym)
        self.weight = 1 - 0.8 * self.slight
        bonds = [usage.bonds(before, after) for before, after in pairwise(tokens)]
        self.leads, self.follows = _gaps(bond[0] for bond in bonds), _gaps(bond[1] for bond in bonds)
        self.touching = _gaps(before.end == after.start for before, after in pairwise(tokens))
        self.run = self._runs()
        self.joined = self._joined()

    def spans(self, longest: float) -> tuple[Ints, Ints]:
        """First and last tokens of the spans up to a size that skip no sentence."""
        text, tokens = self.side.text, self.side.tokens
        skips = [any(map(str.isalnum, text[a.end : b.start])) for a, b in pairwise(tokens)]
        stretch, sums = np.cumsum([0, *skips]), np.cumsum([0, *self.size])
        first, last = np.triu_indices(len(tokens))
        kept = (sums[last] - sums[first] <= longest) & (stretch[first] == stretch[last])
        return first[kept], last[kept]

    def spelling(self, first: int, last: int) -> str:
        return self._folded[self._offsets[first] : self._offsets[last + 1]]

    def spellings(self, first: Ints, last: Ints) -> list[str]:
        bounds = zip(self._offsets[first].tolist(), self._offsets[last + 1].tolist(), strict=True)
        return [self._folded[start:end] for start, end in bounds]

    def passages_with(self, first: int, last: int) -> set[int]:
        return self.usage.passages_with(self.side.tokens[first : last + 1])

    def named(self, first: int, last: int) -> bool:
        """Whether these tokens could be a bare name, and not a pronoun or a description."""
        kinds, full = self._kinds[first : last + 1], self.slight[first : last + 1] < 0.5
        return bool(full.any() and not (full & (kinds == Kind.LOWER)).any())

    def _runs(self) -> Floats:
        """The gaps that may lie inside a word: those between signs of one script, with no space."""
        kinds, tokens = self._kinds, self.side.tokens
        runs = self.touching * _gaps((kinds[1:] == kinds[:-1]) & (kinds[1:] != Kind.MARK))
        if base_language(self.usage.language) != "zh":
            return runs
        bounds = set(word_bounds("".join(self.side.text[t.start : t.end] for t in tokens), "zh"))
        return runs * _gaps(
            0.2 if end in bounds else 1.5 for end in accumulate(t.end - t.start for t in tokens[:-1])
        )

    def _joined(self) -> Floats:
        """The gaps on either side of a hyphen or the like that stands between two words."""
        joins = (
            self.touching[:-1] * self.touching[1:] * [token.folded in _JOINERS for token in self.side.tokens]
        )
        return np.maximum(np.append(joins, 0), np.append(0, joins))


def _gaps(between: Iterable[float]) -> Floats:
    return np.array([0, *between, 0], dtype=float)
