"""Links against mwparserfromhell's, and the build against a plain pass with it, start-up included.

python -m benchmarks.kb_dumps
"""

import bz2
import gzip
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import mwparserfromhell
import mwxml

from benchmarks.common import SHARED, table, timed
from benchmarks.kb_build import build_command
from benchmarks.kb_generated import dump_write
from knowledge.dumps import files, pages, wikitext
from knowledge.dumps.wiki import Wiki

ROUNDS = 3
COPIES = 5
GENERATED_PAGES = 20_000
# The least that an anchor dictionary needs: no prose, no titles resolved, and nothing written.
PLAIN_PASS = """
import bz2, collections, gzip, sys, mwparserfromhell, mwxml
anchors = collections.Counter()
for page in mwxml.Dump.from_file((gzip if sys.argv[1].endswith(".gz") else bz2).open(sys.argv[1], "rt")):
    for revision in page:
        if page.namespace == 0 and not page.redirect:
            for link in mwparserfromhell.parse(revision.text or "").ifilter_wikilinks():
                anchors[str(link.title), str(link.text or link.title)] += 1
"""


def articles(path: Path) -> Iterator[str]:
    with (gzip.open if path.suffix == ".gz" else bz2.open)(path, "rt", encoding="utf-8") as file:
        for page in mwxml.Dump.from_file(file):
            for revision in page:
                if page.namespace == 0 and not page.redirect:
                    yield revision.text or ""


def agreement(path: Path, language: str) -> tuple[int, int, int]:
    """Links that both find, that only we find, and that only they find, by page, target and anchor.

    Which targets are articles is our rule on both sides, as mwparserfromhell has none. It also leaves out
    the letters after a link, so ours are compared without them.
    """
    wiki = Wiki(language, pages.site_info(files.recognise(path)).namespaces)
    both = only_ours = only_theirs = 0
    for text in articles(path):
        source = wikitext.parsed_part(text).replace("]]", "]]\n")
        ours = Counter(
            (title, " ".join(anchor.split())) for title, anchor in wikitext.article_links(source, wiki)
        )
        theirs = Counter(
            (
                title,
                " ".join(
                    (link.text.strip_code() if link.text else link.title.strip_code().lstrip(": ")).split()
                ),
            )
            for link in mwparserfromhell.parse(text).ifilter_wikilinks()
            if (title := wiki.article(str(link.title)))
        )
        both += (ours & theirs).total()
        only_ours += (ours - theirs).total()
        only_theirs += (theirs - ours).total()
    return both, only_ours, only_theirs


def repeated(path: Path, to: Path) -> Path:
    """Real markup at a size where start-up matters less. The copies add pages, but few new names."""
    head, start, rest = bz2.decompress(path.read_bytes()).partition(b"<page>")
    body = start + rest.rpartition(b"</mediawiki>")[0]
    copies = (body.replace(b"</title>", b" %d</title>" % n) for n in range(1, COPIES))
    to.write_bytes(b"".join(map(bz2.compress, [head, body, *copies, b"</mediawiki>"])))
    return to


def links_row(path: Path) -> list[object]:
    both, ours, theirs = agreement(path, path.name.partition("wiki")[0])
    return [path.name, both, ours, theirs, f"{both / (both + ours + theirs):.2%}" if both else "no links"]


def speed_row(path: Path, folder: Path) -> list[object]:
    name = path.name.partition("-")[0]
    commands = [build_command(name, [path], folder / "index"), [sys.executable, "-c", PLAIN_PASS, path]]
    rounds = [[timed(command, folder).seconds for command in commands] for _ in range(ROUNDS)]
    build, plain = map(min, zip(*rounds, strict=True))
    return [path.name, f"{build:.2f}", f"{plain:.2f}", f"{plain / build:.1f}x"]


def main(folder: Path) -> None:
    real = sorted((SHARED / "data/wiki-dumps").glob("*.xml.*"))
    table(["dump", "both", "only ours", "only theirs", "agreement"], map(links_row, real))
    excerpts = [path for path in real if "excerpt" in path.name]
    larger = [
        repeated(excerpts[0], folder / f"enwiki-excerpt-x{COPIES}.xml.bz2"),
        dump_write(folder, GENERATED_PAGES)[0].rename(folder / "enwiki-generated.xml.bz2"),
    ]
    table(["dump", "build s", "plain s", "faster"], (speed_row(path, folder) for path in excerpts + larger))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
