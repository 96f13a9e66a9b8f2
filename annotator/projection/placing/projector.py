"""Finds the span of a translation that answers to each mention of its source."""

from collections.abc import Sequence

from annotator.projection.placing.records import Pair, Placed, Wanted
from knowledge.encoder import Encoder
from knowledge.names import without_qualifier
from knowledge.words import name_spans
from parallink.progress import Progress, unwatched

__all__ = ["Pair", "Placed", "Projector", "Wanted"]


class Projector:
    def __init__(
        self,
        source_language: str,
        target_language: str,
        *,
        known: Sequence[Pair] = (),
        encoder: Encoder | None = None,
    ) -> None:
        self._language = target_language

    def place(self, pairs: Sequence[Pair], progress: Progress = unwatched) -> list[list[Placed | None]]:
        placed = []
        for pair in pairs:
            taken: set[tuple[int, int]] = set()
            placed.append([self._first(pair, mention, taken) for mention in pair.mentions])
            progress(len(placed), len(pairs))
        return placed

    def _first(self, pair: Pair, mention: Wanted, taken: set[tuple[int, int]]) -> Placed | None:
        sentences = [t for s, ts in pair.groups if any(a <= mention.start < b for a, b in s) for t in ts]
        for name in [*map(without_qualifier, mention.names), pair.source[mention.start : mention.end]]:
            for span in name_spans(pair.target, self._language, name) if name.strip() else []:
                if span not in taken and any(a <= span[0] < b for a, b in sentences):
                    taken.add(span)
                    return Placed(*span, 0.9)
        return None
