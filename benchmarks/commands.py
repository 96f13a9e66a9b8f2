"""Time and memory of each command, on CLEEK repeated.

python -m benchmarks.commands [COPIES ...]
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchmarks.common import PARALLINK, Cost, cleek, table, timed
from corpora.records import Document, Mention, Text


def write_inputs(folder: Path, copies: int) -> None:
    """The gold, and the same texts with three simulated annotators who each miss or mislink a tenth."""
    chance, documents = random.Random(0).random, cleek()
    with (folder / "gold.jsonl").open("wb") as gold, (folder / "work.jsonl").open("wb") as work:
        for copy in range(copies):
            for document in documents:
                key, (text,) = f"{copy}-{document.id}", document.texts
                gold.write(
                    msgspec.json.encode(Document(id=key, texts=[Text("zh", text.text, None, text.mentions)]))
                    + b"\n"
                )
                layers = {
                    name: [
                        m if chance() > 0.05 else Mention(*m.span, links={"zhwiki": None})
                        for m in text.mentions
                        if chance() > 0.05
                    ]
                    for name in "abc"
                }
                work.write(
                    msgspec.json.encode(Document(id=key, texts=[Text("zh", text.text, annotations=layers)]))
                    + b"\n"
                )


def measure(copies: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, copies)
        (folder / "first.txt").write_text("Sets the database up.")
        steps = {
            "first command on an empty home": ["import", "first", folder / "first.txt"],
            "import JSONL": ["import", "gold", folder / "gold.jsonl"],
            "export JSONL": ["export", "gold", "-o", folder / "out.jsonl"],
            "export NIF": ["export", "gold", "-o", folder / "out.ttl"],
            "import that NIF": ["import", "nif", folder / "out.ttl"],
            "import three annotators": ["import", "work", folder / "work.jsonl"],
            "agreement": ["agreement", "work"],
            "vote": ["vote", "work"],
            "import them again": ["import", "again", folder / "work.jsonl"],
            "weighted vote": ["vote", "again", "--method", "weighted"],
        }
        if copies > 100:
            del steps["import that NIF"]  # past the limit on one file's size
        return {step: timed([*PARALLINK, *arguments], folder / "home") for step, arguments in steps.items()}


def rows(results: list[dict[str, Cost]]) -> Iterator[list[str]]:
    for step in results[0]:
        costs = [result.get(step) for result in results]
        if step != "import them again":
            yield [step, *(f"{cost.seconds:.1f} s, {cost.peak_mb} MB" if cost else "" for cost in costs)]


if __name__ == "__main__":
    sizes = [int(copies) for copies in sys.argv[1:]] or [1, 100, 1000]
    table(
        ["", *(f"{copies * 100:,} documents" for copies in sizes)],
        rows([measure(copies) for copies in sizes]),
    )
