"""From each mention's chances to spans that go together."""

import heapq
from collections.abc import Sequence

from annotator.projection.placing.context import fits, neighbours, overlap
from annotator.projection.placing.records import Placed
from annotator.projection.placing.scoring import Shortlist
from annotator.projection.placing.spelling import Floats

# Below this, correcting suggestions costs a reviewer more than selecting the mentions would.
_LEAST_CONFIDENCE = 0.35
_UNNESTED = 0.1


def choose(shortlists: Sequence[Shortlist], chances: Sequence[Floats]) -> dict[int, Placed]:
    """Spans by mention number. The surest is settled first, and its neighbours share out what it leaves."""
    near = neighbours(shortlists)
    left = [found.copy() for found in chances]
    unplaced = [max(1e-3, 1 - found.sum()) for found in chances]

    def confidence(at: int) -> float:
        return float(left[at].max() / (left[at].sum() + unplaced[at]))

    queue = sorted((-confidence(at), at) for at in range(len(shortlists)))
    placed: dict[int, Placed] = {}
    while queue and -queue[0][0] >= _LEAST_CONFIDENCE:
        queued, at = heapq.heappop(queue)
        one, best = shortlists[at], int(left[at].argmax())
        if one.number in placed or -queued != confidence(at):
            continue
        placed[one.number] = Placed(*one.spans[best], -queued)
        for other in near[at]:
            left[other] *= _allowed(one, best, shortlists[other])
            heapq.heappush(queue, (-confidence(other), other))
    return placed


def _allowed(one: Shortlist, chosen: int, other: Shortlist) -> Floats:
    allowed = fits(one, other)[chosen]
    if overlap(one.mention[:2], other.mention[:2]):
        # A translation may take a nested name out of the longer one.
        allowed[(allowed == 0) & [span != one.spans[chosen] for span in other.spans]] = _UNNESTED
    return allowed
