"""Actions a mention: one annotator enters CLEEK's gold in Chromium, with a real mouse and keyboard.

python -m benchmarks.replay [DOCUMENTS]

An action is one selection, click or key. The annotator reads in order and never looks ahead in the gold. It
leaves a right suggestion standing and selects anything else. At the end it dismisses each wrong suggestion,
accepts the rest with one key, and corrects what is still wrong. The saved layer must equal the gold.
"""

import sys
from collections import Counter

from playwright.sync_api import Page, expect

from benchmarks.common import cleek, table
from benchmarks.editor_site import knowledge_base, site_with
from corpora.records import Text
from knowledge.text import trim
from knowledge.words import word_bounds
from tests.support import document

Span = tuple[int, int]
# The edges of a span's first and last character. CLEEK's mentions lie in a text's first line.
_ENDS = """([start, end]) => {
  const node = document.querySelector("#text div").firstChild, range = new Range();
  const box = (at) => {
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    return range.getClientRects()[0].toJSON();
  };
  if (box(start).top < 120 || box(end - 1).top > innerHeight / 2) scrollBy(0, box(start).top - 200);
  return new Promise((done) => requestAnimationFrame(() => done([box(start), box(end - 1)])));
}"""

# The layer on the server, once saving and suggestions have caught up.
_SAVED = """async () => {
  const settled = () => document.querySelector('#saving[data-state="saved"]') && text.ariaBusy === "false";
  while (!settled()) await new Promise((resume) => setTimeout(resume, 5));
  return (await (await fetch(`/api${location.pathname.slice(0, -1)}`)).json()).mentions;
}"""


class Annotator:
    def __init__(self, page: Page, text: Text, actions: Counter[str]) -> None:
        self.page, self.text, self.actions = page, text, actions
        # A few of CLEEK's spans end in a space, which the editor leaves out.
        self.gold = {
            trim(text.text, *mention.span): mention.links["zhwiki"] for mention in text.mentions or ()
        }
        page.wait_for_selector("#text[data-snaps]")

    def saved(self) -> dict[Span, str | None]:
        return {(m["start"], m["end"]): m["links"]["zhwiki"] for m in self.page.evaluate(_SAVED)}

    def annotate(self) -> None:
        for span, title in self.gold.items():
            self.saved()
            if self.suggested(span) != (title or "NIL"):
                self.select(span)
                self.link(title)
        self.saved()
        while wrong := [span for span in self.suggestions() if span not in self.gold]:
            self.suggested(wrong[0])
            self.press("Delete", "dismiss a wrong suggestion")
            self.saved()
        if self.suggestions():
            self.page.evaluate(_ENDS, max(self.suggestions()))
            self.press("Shift+Enter", "accept the other suggestions")
        for span, title in self.gold.items() - self.saved().items():
            self.select(span)
            self.link(title)
        if differences := self.saved().items() ^ self.gold.items():
            raise SystemExit(f"The replay of {self.page.url} differs from the gold in {differences}.")

    def press(self, key: str, purpose: str) -> None:
        self.actions[purpose] += 1
        self.page.keyboard.press(key)

    def suggestions(self) -> list[Span]:
        found = self.page.request.get(f"{self.page.url.replace('/layers/', '/api/layers/')}suggestions")
        return [(item["start"], item["end"]) for item in found.json()["results"]]

    def suggested(self, span: Span) -> str | None:
        """Pointing at a suggestion's tick shows its entity."""
        self.page.evaluate(_ENDS, span)
        tick = self.page.locator(f'.tag.suggestion[data-span="{span[0]}-{span[1]}"]')
        if not tick.count():
            return None
        box = tick.bounding_box()
        self.page.mouse.move(box["x"] + 10, box["y"] + 6)
        return self.page.locator("#offer-label").inner_text()

    def select(self, span: Span) -> None:
        first, last = self.page.evaluate(_ENDS, span)
        exact = not set(span) <= set(word_bounds(self.text.text, "zh"))
        self.actions["select"] += 1
        self.actions["(selections with the modifier)"] += exact
        if exact:
            self.page.keyboard.down("Alt")
        self.page.mouse.move(first["left"] + 1, first["y"] + first["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(last["right"] - 1, last["y"] + last["height"] / 2, steps=2)
        self.page.mouse.up()
        self.page.keyboard.up("Alt")
        expect(self.page.locator("#picker-words")).to_have_text(self.text.text[span[0] : span[1]])

    def link(self, title: str | None) -> None:
        if title is None:
            self.press("0", "choose")
        elif title in (offered := self.offered()):
            self.press(str(offered.index(title) + 1), "choose")
        else:
            self.actions["(typed searches)"] += 1
            self.page.keyboard.insert_text(title)
            self.page.locator(".candidate").nth(self.offered().index(title)).click()
            self.actions["choose"] += 1
        self.page.wait_for_function("() => picker.hidden")

    def offered(self) -> list[str]:
        self.page.wait_for_function('() => candidates.ariaBusy === "false"')
        return self.page.locator(".candidate bdi").all_inner_texts()


def main(count: int) -> None:
    documents, actions = cleek(), Counter[str]()
    with site_with(knowledge_base(documents)) as (owner, page):
        slug = owner.corpus(*(document(item.id, item.texts[0].text, "zh") for item in documents[:count]))
        owner.api("PATCH", f"corpora/{slug}/settings", {"suggestions": "own", "types": []})
        for item in documents[:count]:
            layer = owner.api("POST", f"corpora/{slug}/next")["layer"]
            page.goto(f"{owner.site.url}/layers/{layer}/")
            Annotator(page, item.texts[0], actions).annotate()
            owner.api("POST", f"layers/{layer}/finish")
    mentions = sum(len(item.texts[0].mentions or ()) for item in documents[:count])
    total = sum(number for purpose, number in actions.items() if not purpose.startswith("("))
    rows = [*sorted(actions.items(), key=lambda item: item[0].startswith("(")), ("all actions", total)]
    table(
        [f"{mentions:,} mentions", "count", "a mention"],
        [[name, n, f"{n / mentions:.2f}"] for name, n in rows],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
