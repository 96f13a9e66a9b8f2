"""How long curators and volunteers wait for pages, on large corpora.

python -m benchmarks.pages [COPIES]

The campaign is CLEEK repeated, with three simulated annotators. The parallel corpus is Europarl's four
languages repeated to a tenth as many documents, with no alignment and only the English gold.
"""

import json
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.commands import write_inputs
from benchmarks.common import PARALLINK, SHARED, table, timed
from tests.live.helpers import Caller, Site
from tests.support import jsonl

ROUNDS = 30


def parallel_write(path: Path, copies: int) -> None:
    lines = (SHARED / "data/projection/europarl.en-de-es-it.jsonl").read_text().splitlines()
    documents = [
        json.loads(line) | {"id": f"{copy}-{n}"} for copy in range(copies) for n, line in enumerate(lines)
    ]
    for document in documents:
        del document["alignment"]
        for text in document["texts"][1:]:
            del text["mentions"]
    path.write_text(jsonl(*documents))


def waits(name: str, action: Callable[[], object]) -> list[str]:
    times = []
    for _ in range(ROUNDS + 1):
        began = time.perf_counter()
        action()
        times.append((time.perf_counter() - began) * 1000)
    return [name, f"{statistics.median(times[1:]):.0f}", f"{statistics.quantiles(times[1:], n=20)[-1]:.0f}"]


def pages(owner: Caller) -> Iterator[list[str]]:
    def get(path: str) -> str:
        answer = owner.get(owner.site.url + path)
        answer.raise_for_status()
        return answer.text

    shown = get("/c/work/disputes/")

    def reject() -> None:
        nonlocal shown
        shown = owner.post(
            owner.site.url + re.findall(r'hx-post="([^"]+)"', shown)[-1], {"choice": "[]"}
        ).text

    yield waits("settle a dispute and see the next", reject)
    document = owner.api("GET", "corpora/parallel/documents")["results"][0]["id"]
    paths = [
        "work/",
        "work/disputes/",
        "work/campaign/",
        "parallel/",
        "parallel/campaign/",
        "parallel/languages/",
    ]
    paths += [f"parallel/languages/{part}/" for part in ("alignment", "projection")]
    for path in (*paths, f"parallel/documents/{document}/", f"parallel/documents/{document}/sentences/"):
        yield waits("/c/" + re.sub(r"\d+", "ID", path), lambda path=path: get(f"/c/{path}"))
    yield waits("find that no text is left", lambda: owner.api("POST", "corpora/work/next"))
    yield waits(
        "take a review and skip it",
        lambda: owner.api("POST", f"layers/{owner.api('POST', 'corpora/parallel/next')['layer']}/skip"),
    )


def main(folder: Path, copies: int) -> None:
    write_inputs(folder, copies)
    parallel_write(folder / "parallel.jsonl", max(2, copies // 2))
    timed([*PARALLINK, "import", "work", folder / "work.jsonl"], folder)
    timed([*PARALLINK, "vote", "work"], folder)
    steps = {
        "import and align": ["import", "parallel", folder / "parallel.jsonl"],
        "project --accept": ["project", "parallel", "--accept"],
        "export as voxel": ["export", "parallel", "--format", "voxel", "-o", folder / "out.zip"],
    }
    costs = ((step, timed([*PARALLINK, *arguments], folder)) for step, arguments in steps.items())
    heading = f"{max(2, copies // 2) * 20:,} documents in four languages"
    table(
        [heading, "time", "memory"],
        ([step, f"{cost.seconds:.1f} s", f"{cost.peak_mb} MB"] for step, cost in costs),
    )
    with Site(folder, PARALLINK_OFFLINE="1") as site:
        table(["", "median ms", "p95 ms"], pages(Caller(site, site.setup_url, "owner")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 100)
