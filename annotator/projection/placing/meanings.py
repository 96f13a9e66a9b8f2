"""What an encoder says about the words of a passage."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotator.projection.placing.lexicon import Odds
from annotator.projection.placing.passages import Passage, Side
from annotator.projection.placing.spelling import Floats
from knowledge.encoder import Encoder, Pieces

_SHARPNESS = 2.5


class Meanings(NamedTuple):
    """A unit vector for each token on either side."""

    source: Floats
    target: Floats

    def scores(self) -> Floats:
        """Cosines in standard deviations above the passage's mean, a scale that suits any model."""
        cosines = self.source @ self.target.T
        return (cosines - cosines.mean()) / (cosines.std() + 0.01)

    def odds(self) -> Odds:
        odds = np.exp(_SHARPNESS * (self.scores() - 1))
        return Odds(odds, odds)


def meanings(encoder: Encoder, passages: Sequence[Passage]) -> list[Meanings]:
    sides = [side for passage in passages for side in (passage.source, passage.target)]
    written = [_written(side) for side in sides]
    pieces = encoder.pieces([text for text, _ in written])
    vectors = [_pooled(spans, found) for (_, spans), found in zip(written, pieces, strict=True)]
    return [Meanings(source, target) for source, target in zip(vectors[::2], vectors[1::2], strict=True)]


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _written(side: Side) -> tuple[str, list[tuple[int, int]]]:
    """The side as one string, without what lies between its sentences, and its tokens' spans in that."""
    text, spans, end = "", [], side.tokens[0].start
    for token in side.tokens:
        text += " " * (token.start > end) + side.text[token.start : token.end]
        spans.append((len(text) - (token.end - token.start), len(text)))
        end = token.end
    return text, spans


def _pooled(spans: list[tuple[int, int]], pieces: Pieces) -> Floats:
    starts, ends = np.array(spans).T
    overlaps = (starts[:, None] < pieces.spans[:, 1]) & (ends[:, None] > pieces.spans[:, 0])
    vectors = unit(overlaps.astype(np.float32) @ unit(pieces.vectors))
    # What all of a sentence's words share is its language and topic, which say nothing about any one.
    return unit(vectors - vectors.sum(axis=0) / (len(vectors) + 2))
