"""The names that annotators disagree on most often."""

from collections import Counter

import numpy as np

from annotator.agreement.arrays import Array, sums
from annotator.agreement.counting import Counts
from annotator.agreement.entities import Numbering
from annotator.agreement.results import DisputedName, StepName
from annotator.agreement.work import Column, Work

NAMES = 10
CHOICES = 3


def span_names(work: Work) -> Column:
    names, contents, spans = Numbering(), work.panels.content, work.spans
    places = zip(spans.panel.tolist(), spans.start.tolist(), spans.end.tolist(), strict=True)
    codes = np.fromiter((names[contents[panel][start:end]] for panel, start, end in places), int)
    return Column(codes, list(names))


def most_disputed(step: StepName, counts: Counts, names: Column) -> list[DisputedName]:
    disputed = sums(names.codes, counts.disputed, len(names.names))
    occurrences = sums(names.codes, counts.compared, len(names.names))
    return [
        DisputedName(
            name=names.names[code],
            disputed=int(disputed[code]),
            occurrences=int(occurrences[code]),
            choices=_choices(step, counts, counts.disputed & (names.codes == code)),
        )
        for code in np.lexsort((occurrences, -disputed))[:NAMES]
        if disputed[code]
    ]


def _choices(step: StepName, counts: Counts, spans: Array) -> list[tuple[str, int]]:
    label, work = counts.marks.label, counts.work
    votes = Counter(label.names[code] for code in label.codes[spans[counts.marks.span]].tolist())
    if step == "recognition":
        votes["not marked"] = int(work.layer_counts[work.spans.panel[spans]].sum()) - votes.total()
    return votes.most_common(CHOICES)
