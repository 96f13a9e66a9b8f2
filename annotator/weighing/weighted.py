"""The weighted vote."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from annotator.voting import Verdict, vote
from corpora.records import Mention
from knowledge.identifiers import Reconcile
from parallink.progress import Progress, unwatched


class Ballot(NamedTuple):
    content: str
    layers: dict[str, list[Mention]]
    reconcile: Reconcile = list


class Reliability(msgspec.Struct):
    texts: int
    misses: float | None = None
    spurious: float | None = None
    boundaries: float | None = None
    types: float | None = None
    links: float | None = None


class Weights(msgspec.Struct):
    annotators: dict[str, Reliability] = {}


def learn(ballots: Sequence[Ballot], progress: Progress = unwatched) -> Weights:
    texts = Counter(name for ballot in ballots for name in ballot.layers)
    progress(1, 1)
    return Weights({name: Reliability(count) for name, count in sorted(texts.items())})


def weighted_vote(ballots: Sequence[Ballot], weights: Weights) -> list[Verdict]:
    verdicts = [vote([b.layers[name] for name in sorted(b.layers)], reconcile=b.reconcile) for b in ballots]
    for verdict in verdicts:
        verdict.gold[:] = [msgspec.structs.replace(mention, confidence=1.0) for mention in verdict.gold]
    return verdicts
