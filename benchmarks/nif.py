"""Writing CLEEK repeated as NIF: `parallink export`, start-up and database included, against pynif.

python -m benchmarks.nif [COPIES]
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import write_inputs
from benchmarks.common import PARALLINK, table, timed
from knowledge.identifiers import entity_iri


def write_with_pynif(source: Path, target: Path) -> None:
    from pynif import NIFCollection

    collection = NIFCollection(uri="http://example.org/cleek")
    for line in source.open():
        document = json.loads(line)
        (text,) = document["texts"]
        context = collection.add_context(uri=f"http://example.org/{document['id']}", mention=text["text"])
        for mention in text["mentions"]:
            title = mention["links"]["zhwiki"]
            iri = entity_iri("zhwiki", title) if title else "http://aksw.org/notInWiki/NIL"
            context.add_phrase(beginIndex=mention["start"], endIndex=mention["end"], taIdentRef=iri)
    target.write_text(collection.dumps(format="turtle"))


def main(copies: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, copies)
        timed([*PARALLINK, "import", "gold", folder / "gold.jsonl"], folder)
        ours = timed([*PARALLINK, "export", "gold", "-o", folder / "ours.ttl"], folder)
        theirs = timed(
            [sys.executable, "-m", "benchmarks.nif", folder / "gold.jsonl", folder / "theirs.ttl"], folder
        )
    rows = [
        [name, f"{cost.seconds:.1f} s", f"{cost.peak_mb} MB"]
        for name, cost in (("Parallink", ours), ("pynif", theirs))
    ]
    table([f"{copies * 100:,} documents", "time", "peak memory"], rows)
    print(f"\n{theirs.seconds / ours.seconds:.0f}x as fast")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        write_with_pynif(Path(sys.argv[1]), Path(sys.argv[2]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 100)
