"""Finds the span of a translation that answers to each mention of its source."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from annotator.projection.placing.aligning import Alignment, align
from annotator.projection.placing.choosing import choose
from annotator.projection.placing.context import Habits, second_look
from annotator.projection.placing.features import Evidence, Spans
from annotator.projection.placing.lexicon import Odds, learn
from annotator.projection.placing.meanings import Meanings, meanings
from annotator.projection.placing.naming import with_names
from annotator.projection.placing.passages import Passage, passages
from annotator.projection.placing.records import Pair, Placed, Wanted
from annotator.projection.placing.scoring import Shortlist, chances, shortlist, weights
from annotator.projection.placing.shapes import Shape
from annotator.projection.placing.usage import Usage
from knowledge.encoder import Encoder
from parallink.progress import Progress, unwatched

__all__ = ["Pair", "Placed", "Projector", "Wanted"]

# Pairs of tokens that are learnt from at once, some 4,000 sentences. It bounds the memory.
_BLOCK_CELLS = 3_000_000
_BATCH = 64


class Projector:
    """`known` are further aligned texts of the corpus, which are only learnt from."""

    def __init__(
        self,
        source_language: str,
        target_language: str,
        *,
        known: Sequence[Pair] = (),
        encoder: Encoder | None = None,
    ) -> None:
        self._languages = source_language, target_language
        self._encoder = encoder
        self._model = "encoder" if encoder else "plain"
        read = (passage for pair in known for passage in passages(pair._replace(mentions=[])))
        self._known = [passage for _, passage in next(_blocks(enumerate(read)), [])]

    def place(self, pairs: Sequence[Pair], progress: Progress = unwatched) -> list[list[Placed | None]]:
        """A span for each mention of each pair, or None where it cannot be placed."""
        by_pair = self.shortlists(pairs, progress)
        habits = Habits(chain.from_iterable(by_pair))
        placed = []
        for pair, found in zip(pairs, by_pair, strict=True):
            again = [chances(one, weights(f"{self._model}-second")) for one in second_look(found, habits)]
            chosen = choose(found, again)
            placed.append([chosen.get(number) for number in range(len(pair.mentions))])
        return placed

    def shortlists(self, pairs: Sequence[Pair], progress: Progress = unwatched) -> list[list[Shortlist]]:
        found: list[list[Shortlist]] = [[] for _ in pairs]
        total = sum(len(pair.mentions) for pair in pairs)
        for done, (pair, spans) in enumerate(self.candidates(pairs)):
            if done % _BATCH == 0:
                progress(done, total)
            found[pair].append(shortlist(spans, weights(f"{self._model}-first")))
        progress(total, total)
        return found

    def candidates(self, pairs: Sequence[Pair]) -> Iterator[tuple[int, Spans]]:
        """The possible spans of every mention that has any, with the number of its pair."""
        for block in _blocks((number, one) for number, pair in enumerate(pairs) for one in passages(pair)):
            for at, evidence in self._evidence([passage for _, passage in block]):
                number, passage = block[at]
                yield from ((number, Spans(evidence, sought)) for sought in passage.sought)

    def _evidence(self, block: list[Passage]) -> Iterator[tuple[int, Evidence]]:
        """What is known of each passage that has mentions, with its place in the block."""
        wanted = [at for at, passage in enumerate(block) if passage.sought]
        if not wanted:
            return
        read = block + self._known
        odds = learn(read, list(map(with_names, read)))
        source = Usage(self._languages[0], (passage.source for passage in read))
        target = Usage(self._languages[1], (passage.target for passage in read))
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            for at, meant in zip(batch, self._meanings([block[at] for at in batch]), strict=True):
                shapes = Shape(block[at].source, source), Shape(block[at].target, target)
                yield at, Evidence(*shapes, block[at].alike, _alignments(odds[at], meant), meant)

    def _meanings(self, batch: Sequence[Passage]) -> Sequence[Meanings | None]:
        return meanings(self._encoder, batch) if self._encoder else [None] * len(batch)


def _alignments(learnt: Odds, meant: Meanings | None) -> dict[str, Alignment]:
    if not meant:
        return {"corpus": align(learnt)}
    encoded = meant.odds()
    both = Odds(*(one**0.5 * other for one, other in zip(learnt, encoded, strict=True)))
    return {"corpus": align(learnt), "encoder": align(encoded), "both": align(both)}


def _blocks(numbered: Iterable[tuple[int, Passage]]) -> Iterator[list[tuple[int, Passage]]]:
    block, cells = [], 0
    for number, passage in numbered:
        block.append((number, passage))
        cells += passage.cells
        if cells >= _BLOCK_CELLS:
            yield block
            block, cells = [], 0
    if block:
        yield block
