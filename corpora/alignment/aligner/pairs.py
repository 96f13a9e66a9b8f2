"""Alignment of many documents between two languages, in passes that each learn from the one before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpora.alignment.aligner.band import band, chained, shared_words, solid
from corpora.alignment.aligner.bitext import HEIGHTS, WIDTHS, Beads, Bitext, Floats, Ints, Pair
from corpora.alignment.aligner.form import Form, Outline, likely_ratios
from corpora.alignment.aligner.joining import Match
from corpora.alignment.aligner.lattice import GROUPS, SINGLE, Belief, Lattice, omitted
from corpora.alignment.aligner.lexicon import Lexicon
from corpora.alignment.aligner.meaning import Advance, Embeddings, Meaning

_PASSES = 2
_PIN = 8.0
_SUREST = 0.999
W = dict(prior=1.0, length=1.0, words=0.6, sim=12.0, floor=0.3, omit=1.0)


class Outcome(NamedTuple):
    matches: list[Match]
    related: bool


def align_pairs(
    pairs: Sequence[Pair],
    examples: Sequence[tuple[str, str]],
    embeddings: Embeddings | None,
    advance: Advance,
) -> list[Outcome]:
    bitext = Bitext(pairs, examples)
    meaning = Meaning(bitext, embeddings, advance) if embeddings else None
    search = _Search(bitext, meaning)
    for _ in range(_PASSES):
        search.again()
    global LAST
    LAST = search
    beads = search.belief.beads
    matches = _matches(bitext, search.lattice.decide(beads), beads)
    return [Outcome(found, True) for found in matches]


class _Search:
    def __init__(self, bitext: Bitext, meaning: Meaning | None) -> None:
        self.bitext, self.meaning = bitext, meaning
        points = [shared_words(bitext), bitext.pins, *([meaning.neighbours()] if meaning else [])]
        self.lattice = Lattice(bitext, *band(bitext, chained(np.concatenate(points)), 12))
        nothing = np.empty(0, np.int64)
        content = self._content(Beads(nothing, nothing, nothing, np.empty(0)))
        outlines = Outline(bitext.source), Outline(bitext.target)
        forms = [Form.assumed(*outlines, ratio) for ratio in likely_ratios(bitext)]
        tried = [(form, self.lattice.believe(self._weights(form, content))) for form in forms]
        self.form, self.belief = max(tried, key=lambda attempt: attempt[1].evidence.sum())

    def again(self) -> None:
        beads = self.belief.beads
        self.form = self.form.learnt(self.bitext, beads)
        self.lattice = Lattice(self.bitext, *band(self.bitext, solid(self.belief), 24))
        self.taught = beads.where(beads.chances > 0.5)
        self.weights = self._weights(self.form, self._content(self.taught))
        self.belief = self.lattice.believe(self.weights)

    def _content(self, taught: Beads) -> Floats:
        lattice, lexicon = self.lattice, Lexicon(self.bitext, taught)
        weights = lattice.blank()
        for tile in lattice.tiles():
            cells = lattice.rows[tile], lattice.columns[tile]
            weights[tile, GROUPS] = W["words"] * lexicon.scores(*cells)
            if self.meaning:
                weights[tile, GROUPS] += W["sim"] * (self.meaning.estimates(*cells) - W["floor"])
        return weights

    def _weights(self, form: Form, content: Floats) -> Floats:
        lattice, weights = self.lattice, content.copy()
        for tile in lattice.tiles():
            rows, columns = lattice.rows[tile], lattice.columns[tile]
            weights[tile, GROUPS] += W["prior"] * form.priors(rows, columns) + W["length"] * form.lengths(
                rows, columns
            )
            weights[tile, SINGLE] = W["omit"] * np.column_stack(
                [form.omissions[0][rows], form.omissions[1][columns]]
            )
        weights[lattice.cell(*self.bitext.pins.T), : SINGLE.stop] += _PIN
        return weights


def _matches(bitext: Bitext, chosen: Beads, possible: Beads) -> list[list[Match]]:
    source, target = bitext.source, bitext.target
    matches: list[list[Match]] = [[] for _ in source.starts]
    documents = source.document[chosen.rows]
    tops, lefts = chosen.rows - source.starts[documents], chosen.columns - target.starts[documents]
    columns = (
        documents,
        tops,
        lefts,
        HEIGHTS[chosen.shapes],
        WIDTHS[chosen.shapes],
        chosen.chances.clip(max=_SUREST),
    )
    for document, top, left, height, width, chance in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        matches[document].append(Match([*range(top, top + height)], [*range(left, left + width)], chance))
    alone = omitted(chosen._replace(chances=np.ones(len(tops))), source.size, target.size)
    for side, left_out, chances in zip(
        (source, target), alone, omitted(possible, source.size, target.size), strict=True
    ):
        for sentence in np.flatnonzero(side.real & (left_out > 0)).tolist():
            document = side.document[sentence]
            own, chance = [int(sentence - side.starts[document])], min(float(chances[sentence]), _SUREST)
            matches[document].append(Match(own, [], chance) if side is source else Match([], own, chance))
    return matches
