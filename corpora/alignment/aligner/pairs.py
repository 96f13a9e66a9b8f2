"""Alignment of many documents between two languages, in passes that each learn from the one before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpora.alignment.aligner.bitext import HEIGHTS, WIDTHS, Beads, Bitext, Pair
from corpora.alignment.aligner.joining import Match
from corpora.alignment.aligner.lattice import omitted
from corpora.alignment.aligner.meaning import Advance, Embeddings, Meaning
from corpora.alignment.aligner.relatedness import related
from corpora.alignment.aligner.search import Search

# A confidence of 1 is left for what people decided.
_SUREST = 0.999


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
    # Nearly all of the time goes to the encoder, if there is one.
    start, end = (0.6, 0.65) if embeddings else (0.0, 1.0)
    meaning = Meaning(bitext, embeddings, _part(advance, 0, start)) if embeddings else None
    search = Search(bitext, meaning)
    search.run(_part(advance, start, end))
    verdicts = related(bitext, search.belief, encoded=bool(meaning)) | np.array(
        [pair.vouched for pair in pairs]
    )
    search.look_closer(verdicts, _part(advance, end, 1))
    beads = search.belief.beads
    matches = _matches(bitext, search.lattice.decide(beads), beads)
    return [Outcome(*outcome) for outcome in zip(matches, verdicts.tolist(), strict=True)]


def _part(advance: Advance, start: float, end: float) -> Advance:
    return lambda share: advance(start + share * (end - start))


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
