"""Quality and cost of the weighted vote, beside the majority.

python -m benchmarks.weighted_vote [quality] [calibration] [cost]
"""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from annotator.voting import Verdict, vote
from annotator.weighing.weighted import Ballot, learn, weighted_vote
from benchmarks.commands import write_inputs
from benchmarks.common import SHARED, cleek, table
from corpora.records import Document, Mention, Text
from knowledge.identifiers import links_in

Label = Callable[[Mention], Hashable]
TYPES = ("PER", "ORG", "LOC", "MISC")


class Skill(NamedTuple):
    misses: float
    spurious: float
    boundaries: float
    labels: float


GOOD, FAIR, POOR = Skill(0.05, 0.02, 0.02, 0.04), Skill(0.2, 0.08, 0.08, 0.15), Skill(0.4, 0.3, 0.2, 0.35)
CARELESS = Skill(0.8, 1, 0.3, 0.6)
PANELS = {
    "three good": [GOOD] * 3,
    "two good": [GOOD] * 2,
    "good, poor": [GOOD, POOR],
    "three fair": [FAIR] * 3,
    "good, fair, poor": [GOOD, FAIR, POOR],
    "good, poor, poor": [GOOD, POOR, POOR],
    "two good, one careless": [GOOD, GOOD, CARELESS],
    "five poor": [POOR] * 5,
}


def typed(mention: Mention) -> Hashable:
    return mention.span, mention.type


def linked(mention: Mention) -> Hashable:
    return mention.span, mention.type, *sorted(links_in(mention.links))


def read(path: Path) -> Iterator[Text]:
    with path.open("rb") as lines:
        for line in lines:
            yield from msgspec.json.decode(line, type=Document).texts


def fewer(texts: list[Text], most: int) -> list[Text]:
    pick = random.Random(0).sample
    kept = [dict(pick(sorted(t.annotations.items()), min(most, len(t.annotations)))) for t in texts]
    return [
        msgspec.structs.replace(text, annotations=layers) for text, layers in zip(texts, kept, strict=True)
    ]


def nested_cleek() -> list[Text]:
    """CLEEK's zhwiki links, with a made-up type for each entity, and names marked inside longer ones."""
    texts = []
    for (text,) in (document.texts for document in cleek()):
        links = {m.span: m.links.get("zhwiki") for m in text.mentions or []}
        names = {text.text[start:end]: link for (start, end), link in links.items()}
        for start, end in list(links):
            for name, link in names.items():
                if (at := text.text.find(name, start, end)) >= 0:
                    links.setdefault((at, at + len(name)), link)
        gold = [
            Mention(start, end, random.Random(link or text.text[start:end]).choice(TYPES), {"zhwiki": link})
            for (start, end), link in sorted(links.items())
        ]
        texts.append(Text("zh", text.text, mentions=gold))
    return texts


def simulated(text: Text, skill: Skill, dice: random.Random) -> list[Mention]:
    """Wrong links fall on NIL or one of two namesakes, and wrong boundaries one character off."""
    layer = {}
    for mention in text.mentions or []:
        if dice.random() < skill.spurious:
            start = dice.randrange(len(text.text) - 4)
            span = start, start + dice.randint(2, 4)
            layer[span] = Mention(
                *span, dice.choice(TYPES), {"zhwiki": dice.choice([None, f"Stray {start}"])}
            )
        if dice.random() < skill.misses:
            continue
        (start, end), kind, link = mention.span, mention.type, mention.links["zhwiki"]
        if dice.random() < skill.boundaries:
            moved = [(start - 1, end), (start + 1, end), (start, end - 1), (start, end + 1)]
            start, end = dice.choice([(a, b) for a, b in moved if 0 <= a < b <= len(text.text)])
        if dice.random() < skill.labels:
            kind = dice.choice([other for other in TYPES if other != kind])
        if dice.random() < skill.labels:
            link = dice.choice([other for other in (None, f"{link} (1)", f"{link} (2)") if other != link])
        layer[start, end] = Mention(start, end, kind, {"zhwiki": link})
    return list(layer.values())


def cases() -> Iterator[tuple[str, list[Text], Label]]:
    crowd = list(read(SHARED / "data/agreement/crowd.jsonl"))
    yield "Crowd", crowd, typed
    yield "Crowd, first half alone", crowd[:100], typed
    yield "Crowd, second half alone", crowd[100:], typed
    yield "Crowd, three workers a text", fewer(crowd, 3), typed
    yield "Crowd, two workers a text", fewer(crowd, 2), typed
    pages = list(read(SHARED / "data/agreement/reichsanzeiger.jsonl"))
    yield "Reichsanzeiger", pages, typed
    yield "Reichsanzeiger, with links", pages, linked
    truth = nested_cleek()
    for name, panel in [*PANELS.items(), ("three good, five texts", [GOOD] * 3)]:
        dice = random.Random(name)
        texts = [
            msgspec.structs.replace(
                text,
                annotations={str(number): simulated(text, skill, dice) for number, skill in enumerate(panel)},
            )
            for text in truth[: None if name in PANELS else 5]
        ]
        yield f"Simulated: {name}", texts, linked


def weighed(texts: list[Text]) -> list[Verdict]:
    ballots = [Ballot(text.text, text.annotations) for text in texts]
    return weighted_vote(ballots, learn(ballots))


def outcomes(texts: list[Text], verdicts: Sequence[Verdict], label: Label) -> list[tuple[float, bool]]:
    """Each mention's confidence, and whether it is right."""
    golds = [set(map(label, text.mentions or [])) for text in texts]
    return [
        (mention.confidence or 0, label(mention) in gold)
        for gold, verdict in zip(golds, verdicts, strict=True)
        for mention in verdict.gold
    ]


def f1(texts: list[Text], verdicts: Sequence[Verdict], label: Label) -> str:
    found = outcomes(texts, verdicts, label)
    wanted = sum(len(text.mentions or []) for text in texts)
    return f"{2 * sum(right for _, right in found) / (len(found) + wanted):.3f}"


def quality() -> None:
    def row(name: str, texts: list[Text], label: Label) -> list[object]:
        both = [[vote(list(text.annotations.values())) for text in texts], weighed(texts)]
        disputes = [f"{sum(len(verdict.disputes) for verdict in verdicts):,}" for verdicts in both]
        return [name, *(f1(texts, verdicts, label) for verdicts in both), *disputes]

    headings = ["Data", "Majority F1", "Weighted F1", "Majority disputes", "Weighted disputes"]
    table(headings, (row(*case) for case in cases()))


def calibration() -> None:
    bands = [(0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1.01)]
    shown = ("Crowd", "Reichsanzeiger, with links", "Simulated: three good", "Simulated: good, fair, poor")

    def row(name: str, texts: list[Text], label: Label) -> list[str]:
        found = outcomes(texts, weighed(texts), label)
        groups = [[right for confidence, right in found if low <= confidence < high] for low, high in bands]
        return [
            name,
            *(f"{sum(group) / len(group):.2f} of {len(group):,}" if group else "" for group in groups),
        ]

    headings = ["Right, at a confidence of", *(f"{low} to {min(high, 1)}" for low, high in bands)]
    table(headings, (row(*case) for case in cases() if case[0] in shown))


def cost() -> None:
    """As the command does it: learn from a sample, then read and vote a batch at a time."""
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder), 100)
        path, voting = Path(folder) / "work.jsonl", 0.0
        sample = [Ballot(text.text, text.annotations) for n, text in enumerate(read(path)) if n % 10 < 3]
        began = time.process_time()
        weights = learn(sample)
        learning, texts = time.process_time() - began, read(path)
        del sample
        while batch := [Ballot(text.text, text.annotations) for text in islice(texts, 200)]:
            began = time.process_time()
            weighted_vote(batch, weights)
            voting += time.process_time() - began
    peak, size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, len(msgspec.json.encode(weights))
    row = ["10,000", f"{learning:.1f} s", f"{voting:.1f} s", f"{peak} MB", f"{size / 1e6:.1f} MB"]
    table(["Documents", "CPU to learn", "CPU to vote", "Peak of the process", "Weights"], [row])


if __name__ == "__main__":
    parts = {"quality": quality, "calibration": calibration, "cost": cost}
    for part in sys.argv[1:] or parts:
        parts[part]()
        print()
