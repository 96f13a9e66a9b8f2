"""Search time and memory on a generated knowledge base of at least five million names.

python -m benchmarks.kb_search [ENTITIES [INDEX]]

An INDEX that exists is used again.
"""

import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.common import table
from benchmarks.kb_generated import chinese_text, records, titles
from knowledge.index.reader import Index
from knowledge.index.writer import index_write
from knowledge.words import word_bounds

QUERIES = 1000
LIMIT = 10


def misspelt(rng: random.Random, name: str) -> str:
    at, other = rng.randrange(len(name) - 1), rng.choice(name)
    head, tail = name[:at], name[at + 1 :]
    return rng.choice(
        [head + tail, head + other + tail, head + other + name[at:], head + tail[0] + name[at] + tail[1:]]
    )


def queries(count: int) -> dict[str, list[tuple[str, str | None]]]:
    """Each with the entity that is meant, if one is. Half are about the best known thousandth."""
    rng, names = random.Random(5), titles(count)
    chosen = rng.choices(names[: count // 1000 + 1], k=QUERIES // 2) + rng.choices(names, k=QUERIES // 2)
    return {
        "exact": [(name, name) for name in chosen],
        "prefix": [(name[: rng.randint(1, len(name))], None) for name in chosen],
        "typo": [(misspelt(rng, name), name) for name in chosen if len(name) > 3],
        "words in another order": [(" ".join(name.split()[::-1]), name) for name in chosen if " " in name],
        "no match": [(f"{name[:5]}qxq {name[::-1]}", None) for name in chosen],
    }


def measure(path: Path, asked: dict[str, list[tuple[str, str | None]]], text: str) -> None:
    began = time.perf_counter()
    index = Index(path)
    print(f"{index.summary.names:,} names, {path.stat().st_size >> 20} MB, opened in {since(began):.1f} ms")
    rows = []
    for kind, pairs in asked.items():
        times, hits = [], 0
        for query, meant in pairs:
            began = time.perf_counter()
            found = index.search(query, language="en", limit=LIMIT)
            times.append(since(began))
            hits += any(entity.id == meant for entity in found)
        cuts = statistics.quantiles(times, n=100)
        share = f"{hits / len(pairs):.1%}" if pairs[0][1] else ""
        rows.append([kind, *(f"{ms:.1f}" for ms in (cuts[49], cuts[94], max(times))), share])
    table(["query", "median ms", "p95 ms", "slowest ms", f"meant entity in the first {LIMIT}"], rows)
    print(f"Private memory after searching: {private_mb()} MB")
    index.spot(text[:100], language="zh")
    began = time.perf_counter()
    word_bounds(text, "zh")
    cutting = since(began)
    spots = index.spot(text, language="zh")
    print(f"{len(spots):,} spots in {len(text):,} characters: {since(began):.0f} ms, {cutting:.0f} for words")
    print(f"Private memory with jieba loaded: {private_mb()} MB", flush=True)


def since(began: float) -> float:
    return 1000 * (time.perf_counter() - began)


def private_mb() -> int:
    return psutil.Process().memory_full_info().uss >> 20


def main(count: int, path: Path) -> None:
    if not path.exists():
        began = time.perf_counter()
        index_write(name="generated", records=records(count), to=path)
        print(f"{count:,} entities generated and written in {since(began) / 1000:.0f} s", flush=True)
    # A fresh process, so that the generator's memory is not counted.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(measure, path, queries(count), chinese_text(61_000, count)).result()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        entities = int(sys.argv[1]) if sys.argv[1:] else 2_500_000
        main(entities, Path(sys.argv[2]) if sys.argv[2:] else Path(folder) / "index")
