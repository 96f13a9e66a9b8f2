"""Agreement between every two annotators, in a grid that stays small enough to read."""

import numpy as np

from annotator.agreement.arrays import Array, sums
from annotator.agreement.coefficients import Ratio
from annotator.agreement.parts import Ratios
from annotator.agreement.results import MEASURES, Annotator, HeatMap
from annotator.agreement.work import Work

MAX_NAMES = 48
BANDS = 20


def heat_map(work: Work, by_meeting: Ratios, annotators: list[Annotator]) -> HeatMap:
    """Rows are in the order of `annotators`."""
    ranked = [annotator.name for annotator in annotators if annotator.texts]
    codes = {name: code for code, name in enumerate(work.layer_annotator.names)}
    size = len(ranked) if len(ranked) <= MAX_NAMES else BANDS
    band = np.zeros(len(annotators), int)
    bands: list[list[str]] = [[] for _ in range(size)]
    for rank, name in enumerate(ranked):
        band[codes[name]] = place = rank * size // len(ranked)
        bands[place].append(name)
    first, second = work.meeting_annotators
    cell = band[first] * size + band[second]
    cells = {step: _grid(by_meeting[step][measure], cell, size) for step, measure in MEASURES.items()}
    return HeatMap(bands=bands, cells=cells)


def _grid(ratio: Ratio, cell: Array, size: int) -> list[list[float | None]]:
    halves = (sums(cell, column, size**2).reshape(size, size) for column in ratio[:2])
    parts, wholes = ((half + half.T).tolist() for half in halves)
    return [
        [round(part / whole, 4) if whole else None for part, whole in zip(*row, strict=True)]
        for row in zip(parts, wholes, strict=True)
    ]
