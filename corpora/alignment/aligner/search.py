"""The search for the likely groups, in passes that each learn from the one before."""

import numpy as np

from corpora.alignment.aligner.band import band, chained, shared_words, solid, with_pins
from corpora.alignment.aligner.bitext import Beads, Bitext, Flags, Floats, Ints
from corpora.alignment.aligner.form import Form, Outline, likely_ratios
from corpora.alignment.aligner.lattice import GROUPS, SINGLE, Lattice, best_of
from corpora.alignment.aligner.lexicon import Lexicon
from corpora.alignment.aligner.meaning import Advance, Meaning

_PASSES = 5
_SETTLED = 0.07
_NARROW, _WIDE, _WIDE_CELLS = 8, 64, 600_000
_LOST_SHARE, _FOOTHOLD = 0.15, 30
_PIN = 8.0
_CELLS_AT_ONCE = 4096
# The words of a sentence are not independent evidence, and an encoder sees much of what they show.
_WORDS, _WORDS_BESIDE_MEANING = 0.6, 0.45
_DOUBT, _CAUTION = 0.02, 0.7


class Search:
    """`belief` is the latest result, and `lattice` the band that it was found in."""

    def __init__(self, bitext: Bitext, meaning: Meaning | None) -> None:
        self.bitext, self.meaning = bitext, meaning
        self._outlines = Outline(bitext.source), Outline(bitext.target)
        self._reaches = np.full(len(bitext.source.starts), _NARROW)
        points = [shared_words(bitext), bitext.pins, *([meaning.neighbours] if meaning else [])]
        anchors = chained(np.concatenate(points))
        self._weights: Floats = np.empty(0)
        nothing = np.empty(0, np.int64)
        self._begin(anchors, Beads(nothing, nothing, nothing, np.empty(0)), desperate=False)

    def run(self, advance: Advance) -> None:
        """Go on until few groups change."""
        changed = self._again()
        if self._lost().any():
            self._start_over()
            changed = 1
        for done in range(_PASSES):
            advance((done + 2) / (_PASSES + 2))
            if changed < _SETTLED:
                break
            changed = self._again()

    def look_closer(self, documents: Flags, advance: Advance) -> None:
        """Have the encoder read the doubtful groups of these documents as wholes."""
        if not self.meaning:
            return
        beads = self.lattice.believe(self._weights * _CAUTION).beads
        doubts = np.minimum(beads.chances, 1 - beads.chances)
        wanted = (doubts > _DOUBT) & (beads.shapes > 0) & documents[self.bitext.source.document[beads.rows]]
        beads = self.meaning.affordable(beads.where(np.flatnonzero(wanted)[np.argsort(-doubts[wanted])]))
        if not len(beads.rows):
            return
        cells = self.lattice.cell(beads.rows, beads.columns)
        self._weights[cells, beads.shapes] += self.meaning.corrections(beads, advance)
        self.belief = self.lattice.believe(self._weights)

    def _begin(self, anchors: Ints, taught: Beads, *, desperate: bool) -> None:
        self.lattice = Lattice(self.bitext, *band(self.bitext, anchors, self._reaches))
        content = self._content(taught)
        guesses = likely_ratios(*self._outlines, desperate=desperate)
        forms = [Form.assumed(*self._outlines, ratios) for ratios in guesses]
        beliefs = [self.lattice.believe(self._with_form(content, form)) for form in forms]
        self.form, self.belief = forms[0], best_of(beliefs, self.bitext.source.document)

    def _lost(self) -> Flags:
        """Longer documents in which next to nothing was found, as when a long passage is omitted."""
        shorter, longer = self.bitext.sizes
        found = np.bincount(self.bitext.source.document[solid(self.belief)[:, 0]], minlength=len(shorter))
        return (found < np.minimum(_LOST_SHARE * shorter, _FOOTHOLD)) & (longer > 4 * _NARROW)

    def _start_over(self) -> None:
        """Search the lost documents more widely, and forget what they taught."""
        lost, (_, longer) = self._lost(), self.bitext.sizes
        # A band is about four times as wide as its reach.
        self._reaches[lost] = np.clip(_WIDE_CELLS // 4 // longer[lost].sum(), _NARROW, _WIDE)
        trusted = ~lost[self.bitext.source.document]
        anchors, likely = solid(self.belief), self.belief.beads.likely()
        anchors = with_pins(self.bitext, anchors[trusted[anchors[:, 0]]])
        self._begin(anchors, likely.where(trusted[likely.rows]), desperate=True)

    def _again(self) -> float:
        """One more pass. The share of the groups that it changed."""
        taught = self.belief.beads.likely()
        self.form = self.form.learnt(self.bitext, self.belief.beads)
        anchors = with_pins(self.bitext, solid(self.belief))
        self.lattice = Lattice(self.bitext, *band(self.bitext, anchors, self._reaches.clip(2 * _NARROW)))
        self._weights = self._with_form(self._content(taught), self.form)
        self.belief = self.lattice.believe(self._weights)
        now = self.belief.beads.likely()
        return np.count_nonzero(~np.isin(now.numbers(), taught.numbers())) / max(1, len(now.rows))

    def _content(self, taught: Beads) -> Floats:
        lattice, lexicon = self.lattice, Lexicon(self.bitext, taught)
        weights, share = lattice.blank(), _WORDS_BESIDE_MEANING if self.meaning else _WORDS
        for tile in lattice.tiles():
            cells = lattice.rows[tile], lattice.columns[tile]
            weights[tile, GROUPS] = share * lexicon.scores(*cells)
            if self.meaning:
                weights[tile, GROUPS] += self.meaning.scores(*cells)
        return weights

    def _with_form(self, content: Floats, form: Form) -> Floats:
        lattice, weights = self.lattice, content.copy()
        for start in range(0, lattice.size, _CELLS_AT_ONCE):
            part = slice(start, min(start + _CELLS_AT_ONCE, lattice.size))
            rows, columns = lattice.rows[part], lattice.columns[part]
            weights[part, GROUPS] += form.priors(rows, columns) + form.lengths(rows, columns)
            weights[part, SINGLE] = np.column_stack([form.omissions[0][rows], form.omissions[1][columns]])
        # A reward rather than a rule, since kept groups may cross each other.
        weights[lattice.cell(*self.bitext.pins.T), : SINGLE.stop] += _PIN
        return weights
