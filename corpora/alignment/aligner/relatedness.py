"""Whether two texts translate each other at all."""

import numpy as np

from corpora.alignment.aligner.bitext import HEIGHTS, WIDTHS, Beads, Bitext, Flags, Floats, summed
from corpora.alignment.aligner.lattice import Belief
from corpora.alignment.aligner.tokens import Kind

# Rounded from a logistic regression on true and false pairs of 2 to 130 sentences in five language pairs.
_EVIDENCE, _ENCODED_EVIDENCE, _CARRIED, _DROPPED, _UNPLACED = 0.2, 0.5, 2.4, -1.9, -0.1
# Well below even odds: to call a translation unrelated is the worse mistake.
_THRESHOLD = -2.3
# Most of what a sentence of an omitted passage costs, since an excerpt is still a translation.
_EXCUSED = 0.4


def related(bitext: Bitext, belief: Belief, *, encoded: bool) -> Flags:
    """For each document. With an empty text there is nothing to say against it."""
    beads = belief.beads
    shorter, longer = bitext.sizes
    documents = bitext.source.document[beads.rows]

    def expected(values: Floats) -> Floats:
        return summed(documents, values * beads.chances, len(shorter))

    carried, dropped = _names_and_numbers(bitext, beads)
    evidence = belief.evidence + _EXCUSED * (longer - shorter)
    odds = (
        (_ENCODED_EVIDENCE if encoded else _EVIDENCE) * evidence
        + _CARRIED * np.sqrt(expected(carried))
        + _DROPPED * np.sqrt(expected(dropped[0]) + np.minimum(expected(dropped[1]), expected(dropped[2])))
        + _UNPLACED * (shorter - expected(beads.chances))
    )
    return (odds > _THRESHOLD) | (shorter == 0)


def _names_and_numbers(bitext: Bitext, beads: Beads) -> tuple[Floats, tuple[Floats, Floats, Floats]]:
    """For each group, how many are on both sides; and the numbers, and each side's names, that are not.

    Names are counted by side since one language may capitalise all its nouns, or have no capitals.
    """
    sides = (
        (bitext.source, beads.rows, HEIGHTS[beads.shapes]),
        (bitext.target, beads.columns, WIDTHS[beads.shapes]),
    )
    one, other = (side.contents(starts, sizes, side.words) for side, starts, sizes in sides)
    names, other_names = (side.contents(starts, sizes, side.names) for side, starts, sizes in sides)
    is_number = (bitext.kinds == Kind.NUMBER).astype(float)
    numbers = (one * other) @ is_number
    found, other_found = (names * other).sum(axis=1), (other_names * one).sum(axis=1)
    dropped = (
        (one + other) @ is_number / 2 - numbers,
        names.sum(axis=1) - found,
        other_names.sum(axis=1) - other_found,
    )
    return numbers + (found + other_found) / 2, dropped
