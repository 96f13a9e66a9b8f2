"""Real dump excerpts: links against mwparserfromhell's, and the build against a plain pass with it.

python -m benchmarks.kb_dumps
"""

import bz2
import gzip
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import mwparserfromhell
import mwxml

from benchmarks.common import SHARED, table
from knowledge.dumps import files, pages, wikitext
from knowledge.dumps.build import dump_build
from knowledge.dumps.wiki import Wiki

ROUNDS = 3


def articles(path: Path) -> Iterator[str]:
    with (gzip.open if path.suffix == ".gz" else bz2.open)(path, "rt", encoding="utf-8") as file:
        for page in mwxml.Dump.from_file(file):
            for revision in page:
                if page.namespace == 0 and not page.redirect:
                    yield revision.text or ""


def plain_pass(path: Path) -> Counter[tuple[str, str]]:
    """The least that an anchor dictionary needs: no prose, no titles resolved, nothing written."""
    return Counter(
        (str(link.title), str(link.text or link.title))
        for text in articles(path)
        for link in mwparserfromhell.parse(text).ifilter_wikilinks()
    )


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


def best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def rows(folder: Path) -> Iterator[list[object]]:
    for path in sorted((SHARED / "data/wiki-dumps").glob("*.xml.*")):
        name = path.name.partition("-")[0]
        both, ours, theirs = agreement(path, name.removesuffix("wiki"))
        share = f"{both / (both + ours + theirs):.2%}" if both else "no links"
        build = best_time(partial(dump_build, name=name, files=[path], to=folder / name))
        plain = best_time(partial(plain_pass, path))
        yield [path.name, both, ours, theirs, share, f"{build:.2f}", f"{plain:.2f}", f"{plain / build:.1f}x"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["dump", "both", "only ours", "only theirs", "agreement", "build s", "plain s", "faster"]
        table(headings, rows(Path(scratch)))
