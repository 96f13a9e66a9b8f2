"""Two log-linear models: one shortlists a mention's spans, and one ranks them again with wider evidence."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from annotator.projection.placing.features import Spans
from annotator.projection.placing.records import Wanted
from annotator.projection.placing.spelling import Floats
from knowledge.text import Span

Weights = Mapping[str, float]
_SHORTLIST = 12
_LEAST_CHANCE = 1e-4


class Shortlist(NamedTuple):
    """A mention's likeliest spans. Their chances fall short of 1 by the chance that it has none."""

    number: int
    mention: Wanted
    spelling: str
    spans: list[Span]
    spellings: list[str]
    chances: Floats


@cache
def weights(model: str) -> Weights:
    return tomllib.loads(files("annotator.projection.placing").joinpath("weights.toml").read_text("utf-8"))[
        model
    ]


def chances(features: Mapping[str, Floats], weighed: Weights) -> Floats:
    """The softmax over some spans and over having none, whose score is 0."""
    scores = np.sum([weighed[name] * values for name, values in features.items()], axis=0)
    return np.exp(scores - np.logaddexp.reduce(scores, initial=0))


def shortlist(spans: Spans, weighed: Weights) -> Shortlist:
    found = chances(spans.features(), weighed)
    best = np.argsort(-found, kind="stable")[:_SHORTLIST]
    best = best[: max(1, int((found[best] >= _LEAST_CHANCE).sum()))]
    first, last, tokens, sought = spans.first[best], spans.last[best], spans.target.side.tokens, spans.sought
    return Shortlist(
        number=sought.number,
        mention=sought.mention,
        spelling=spans.source.spelling(sought.first, sought.last),
        spans=[(tokens[a].start, tokens[b].end) for a, b in zip(first, last, strict=True)],
        spellings=spans.target.spellings(first, last),
        chances=found[best],
    )
