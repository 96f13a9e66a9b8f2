"""A running site with CLEEK's texts and a stand-in knowledge base, open in Chromium."""

import random
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from corpora.records import Document
from tests.live.helpers import CHROMIUM_ARGUMENTS, Caller, Site
from tests.support import jsonl

DISTRACTORS_PER_ENTITY = 10


def knowledge_base(documents: Sequence[Document]) -> list[dict[str, object]]:
    """CLEEK's entities under the names that CLEEK uses for them, and ten times as many made-up namesakes.

    Each distractor shares a name with a real entity and is as likely as any other to be the better known.
    """
    chance = random.Random(0)
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for (text,) in (document.texts for document in documents):
        for mention in text.mentions or ():
            if title := mention.links["zhwiki"]:
                names[title][text.text[mention.start : mention.end]] += 1
    surfaces = sorted({name for counts in names.values() for name in counts})

    def links() -> int:
        return int(10 * chance.paretovariate(1))

    real = [{"id": title, "names": {name: links() for name in counts}} for title, counts in names.items()]
    namesakes = chance.choices(surfaces, k=DISTRACTORS_PER_ENTITY * len(real))
    return real + [
        {"id": f"{name} ({number})", "names": {name: links()}} for number, name in enumerate(namesakes)
    ]


@contextmanager
def site_with(entities: list[dict[str, object]]) -> Iterator[tuple[Caller, Page]]:
    with (
        tempfile.TemporaryDirectory() as home,
        Site(Path(home), PARALLINK_OFFLINE="1") as site,
        sync_playwright() as playwright,
    ):
        owner = Caller(site, site.setup_url, "owner")
        upload = {
            "data": {"name": "zhwiki", "kind": "list"},
            "files": {"files": ("kb.jsonl", jsonl(*entities))},
        }
        owner.wait(owner.api("POST", "knowledge-base/imports", **upload))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_ARGUMENTS
        )
        yield owner, owner.sign_in(browser.new_context(viewport={"width": 1440, "height": 900}).new_page())
