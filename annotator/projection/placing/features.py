"""The evidence for each span of a passage's translation being a given mention."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator.projection.placing.aligning import Alignment
from annotator.projection.placing.meanings import Meanings, unit
from annotator.projection.placing.naming import names_of
from annotator.projection.placing.passages import Sought
from annotator.projection.placing.shapes import Shape
from annotator.projection.placing.spelling import Floats, similarity

Features = Iterator[tuple[str, Floats]]
_CLOSE_LOOKS = 120


class Evidence(NamedTuple):
    source: Shape
    target: Shape
    alike: Floats
    alignments: dict[str, Alignment]
    meanings: Meanings | None


class Spans:
    """The spans that could be one mention, as arrays of their first and last tokens."""

    def __init__(self, evidence: Evidence, sought: Sought) -> None:
        self.evidence, self.sought = evidence, sought
        self.source, self.target = evidence.source, evidence.target
        self.rows = slice(sought.first, sought.last + 1)
        self.size = float(self.source.size[self.rows].sum())
        self.first, self.last = self.target.spans(longest=8 + 3 * self.size)
        likeliest = np.sort(np.argsort(-self._promise(), kind="stable")[:_CLOSE_LOOKS])
        self.first, self.last = self.first[likeliest], self.last[likeliest]
        self._spellings = self.target.spellings(self.first, self.last)

    def _promise(self) -> Floats:
        """Roughly, how much of the mention a span covers, and how little else."""
        alignments = self.evidence.alignments.values()
        goes = self.over_mention(np.sum([alignment.goes for alignment in alignments], axis=0))
        comes = np.sum([alignment.comes[self.rows] for alignment in alignments], axis=(0, 1))
        return (self.total(goes) + 0.05) * (self.mean(comes) + 0.01)

    def total(self, values: Floats) -> Floats:
        sums = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
        return sums[self.last + 1] - sums[self.first]

    def mean(self, values: Floats) -> Floats:
        return self.total(values * self.target.weight) / self.total(self.target.weight)

    def edges(self, values: Floats) -> Floats:
        return values[self.first] + values[self.last]

    def beside(self, values: Floats) -> Floats:
        """The sum over the token before each span and the token after it."""
        padded = np.concatenate([[0], values, [0]])
        return padded[self.first] + padded[self.last + 2]

    def over_mention(self, values: Floats) -> Floats:
        weight = self.source.weight[self.rows]
        return weight @ values[self.rows] / weight.sum()

    def features(self) -> dict[str, Floats]:
        found = dict([*self._form(), *self._bounds(), *self._spelling(), *self._company(), *self._names()])
        for name, alignment in self.evidence.alignments.items():
            found |= {f"{name}: {part}": values for part, values in self._aligned(alignment)}
        if self.evidence.meanings:
            found |= dict(self._meaning(self.evidence.meanings))
        return found

    def _aligned(self, alignment: Alignment) -> Features:
        goes, comes = self.over_mention(alignment.goes), alignment.comes[self.rows].sum(axis=0)
        agreed = np.sqrt(alignment.goes * alignment.comes)
        own = np.minimum(agreed[self.rows].sum(axis=0), 1)
        others = np.minimum(agreed.sum(axis=0) - agreed[self.rows].sum(axis=0), 1)
        covered = self.total(goes)
        yield "covered", covered
        yield "log covered", np.log(covered + 0.02)
        yield "log explained", np.log(self.mean(comes) + 0.02)
        yield "others inside", np.log1p(self.total(others * self.target.weight))
        yield "own left out", np.log1p(own @ self.target.weight - self.total(own * self.target.weight))
        yield "own edges", self.edges(comes)
        yield "log own edges", self.edges(np.log(np.maximum(own, comes) + 0.02))
        yield "others' edges", self.edges(others)
        yield "own beside", self.beside(comes)
        yield "own words beside", self.beside(comes * self.target.weight)
        yield "others beside", self.beside(others)

    def _meaning(self, meanings: Meanings) -> Features:
        mention = unit(self.over_mention(meanings.source))
        cosines = meanings.target @ mention
        # The length of a span's summed vectors, from running sums of their products.
        gram = np.pad((meanings.target @ meanings.target.T).cumsum(axis=0).cumsum(axis=1), (1, 0))
        a, b = self.first, self.last + 1
        norms = np.sqrt(np.maximum(gram[b, b] - 2 * gram[a, b] + gram[a, a], 1e-6))
        yield "span cosine", self.total(cosines) / norms
        best = meanings.scores()[self.rows].max(axis=0)
        yield "word scores", self.mean(best)
        yield "edge scores", self.edges(best)
        ties = np.concatenate([[0], (meanings.target[1:] * meanings.target[:-1]).sum(axis=1), [0]])
        yield "cuts a phrase", ties[a] + ties[b]
        yield "cuts a tight phrase", (ties * self.target.run)[a] + (ties * self.target.run)[b]

    def _form(self) -> Features:
        source, target, sought = self.source, self.target, self.sought
        yield "a span", np.ones(len(self.first))
        yield "a span, for slight words", np.full(len(self.first), source.slight[self.rows].min())
        yield "a span, for a name", np.full(len(self.first), float(source.named(sought.first, sought.last)))
        yield "a span, by size", np.full(len(self.first), np.log1p(self.size))
        ratio = np.log(self.total(target.size) / target.size.sum() * source.size.sum() / self.size)
        yield "longer", np.maximum(ratio, 0)
        yield "shorter", np.maximum(-ratio, 0)
        yield "far from its length", ratio**2 * np.log1p(self.size)
        yield "one token", (self.first == self.last) * float(sought.first == sought.last)
        yield "more marks", np.clip(self.total(target.mark) - source.mark[self.rows].sum(), 0, 2)
        unclosed = abs(source.bracket[self.rows].sum())
        yield "unclosed", np.abs(np.abs(self.total(target.bracket)) - unclosed)
        named = float(source.capital[self.rows].any())
        yield "capital first", target.capital[self.first] * named
        yield "capitals beside", self.beside(target.capital) * named
        yield "no capital", (self.total(target.capital) == 0) * named * target.capital.any()
        yield (
            "only slight words",
            (self.total(1 - target.slight) < 0.5) * (1 - source.slight[self.rows].min()),
        )

    def _bounds(self) -> Features:
        source, target, sought = self.source, self.target, self.sought
        a, b = self.first, self.last + 1
        mark_first, mark_last = source.mark[sought.first], source.mark[sought.last]
        yield "mark at an edge", target.mark[a] * (1 - mark_first) + target.mark[b - 1] * (1 - mark_last)
        slight_first, slight_last = source.slight[sought.first], source.slight[sought.last]
        yield "slight first", target.slight[a] * (1 - slight_first)
        yield "slight first, as in the source", target.slight[a] * slight_first
        yield "slight last", target.slight[b - 1] * (1 - slight_last)
        yield "slight last, as in the source", target.slight[b - 1] * slight_last
        yield "slight words beside", self.beside(target.slight)
        yield "marks beside", self.beside(target.mark - 1)
        yield "starts in a run", target.run[a]
        yield "ends in a run", target.run[b]
        whole = 1 - max(source.joined[sought.first], source.joined[sought.last + 1])
        yield "cuts a compound", (target.joined[a] + target.joined[b]) * whole
        yield "cuts a collocation", np.sqrt(target.leads * target.follows)[[a, b]].sum(axis=0)
        yield "leads on", (target.leads * target.touching)[b]
        yield "is led to", (target.leads * target.touching)[a]
        yield "follows on", (target.follows * target.touching)[a]
        yield "is followed", (target.follows * target.touching)[b]

    def _spelling(self) -> Features:
        alike = self.evidence.alike
        written = self.source.spelling(self.sought.first, self.sought.last)
        near = similarity([written], self._spellings)[0]
        yield "same spelling", (near == 1) * 1.0
        yield "like spelling", np.maximum(near - 0.5, 0) * 2
        own = alike[self.rows].max(axis=0)
        yield "cognates", self.mean(own)
        yield "cognates beside", self.beside(own)
        yield "others' cognates", np.minimum(self.total(alike.max(axis=0) - own), 2)
        acronym = self.source.acronym[self.rows].min()
        yield "both acronyms", (self.first == self.last) * self.target.acronym[self.first] * acronym

    def _company(self) -> Features:
        """Dice's coefficient of the mention and the span over the other passages."""
        with_mention = self.source.passages_with(self.sought.first, self.sought.last)
        dice = recall = np.zeros(len(self.first))
        if len(with_mention) > 1:
            found = list(map(self.target.passages_with, self.first.tolist(), self.last.tolist()))
            shared = np.maximum([len(with_mention & with_span) - 1 for with_span in found], 0)
            dice = 2 * shared / (len(with_mention) + np.array(list(map(len, found))))
            recall = shared / len(with_mention)
        yield "keeps company", dice
        yield "keeps the best company", np.clip(dice / (dice.max() + 1e-9) * 5 - 4, 0, 1) * dice
        yield "keeps company, by size", np.sqrt(dice * recall) * np.log(self.last - self.first + 1)

    def _names(self) -> Features:
        names = {"".join(token.folded for token in name) for name in names_of(self.sought.mention)}
        near = part = np.zeros(len(self.first))
        if names:
            near = similarity(list(names), self._spellings).max(axis=0)
            part = np.array([len(s) > 1 and any(s in n for n in names) for s in self._spellings]) * 1.0
        # `Acme's new chief` has a name, yet a span that is only that name is too short for it.
        fits = float(self.source.named(self.sought.first, self.sought.last))
        yield "a name", (near == 1) * 1.0
        yield "nearest to a name", (near > 0.5) * (near == near.max()) * fits
        yield "like a name", np.maximum(near - 0.5, 0) * 2
        yield "a name, for a name", (near == 1) * fits
        yield "like a name, for a name", np.maximum(near - 0.5, 0) * 2 * fits
        yield "part of a name", part * fits
