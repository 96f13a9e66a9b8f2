"""How long the editor takes to show each action, on a usual text and on all of CLEEK as one.

python -m benchmarks.actions

The time runs from the browser's input event to the end of the first frame that shows its result.
"""

import statistics
from collections import defaultdict
from collections.abc import Callable

import msgspec
from playwright.sync_api import Page

from benchmarks.common import cleek, table
from benchmarks.editor_site import knowledge_base, site_with
from corpora.records import Mention, Text
from tests.live.helpers import Caller, Editor
from tests.support import document

ROUNDS = 20
_WATCH = """(shown) => {
  let began;
  const begin = (event) => (began = event.timeStamp);
  for (const type of ["keydown", "mouseup"]) addEventListener(type, begin, {capture: true, once: true});
  const state = new Function(`return ${shown}`), before = state();
  window.timing = new Promise((done) => {
    const observer = new MutationObserver(() => {
      if (began === undefined || state() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
    });
    observer.observe(document.body, {subtree: true, childList: true, attributes: true});
  });
}"""
PICKER = 'document.getElementById("picker").hidden'
CANDIDATES = '!!document.querySelector(".candidate")'
COUNT = 'document.getElementById("mention-count").textContent'


def joined(texts: list[Text]) -> Text:
    mentions, offset = [], 0
    for text in texts:
        mentions += [
            Mention(m.start + offset, m.end + offset, links={"zhwiki": m.links["zhwiki"]})
            for m in text.mentions or ()
        ]
        offset += len(text.text) + 1
    return Text("zh", "\n".join(text.text for text in texts), mentions=mentions)


def measure(owner: Caller, page: Page, text: Text) -> dict[str, list[float]]:
    """The text has all its mentions but those of one name, which is then marked and unmarked."""
    mentions = text.mentions or []
    name = text.text[mentions[1].start : mentions[1].end]
    slug = owner.corpus(document("d", text.text, "zh"))
    owner.api("PATCH", f"corpora/{slug}/settings", {"suggestions": "own", "types": []})
    layer = owner.api("POST", f"corpora/{slug}/next")["layer"]
    revision = owner.api("GET", f"layers/{layer}")["text"]["revision"]
    changes = [{"after": msgspec.to_builtins(m)} for m in mentions if text.text[m.start : m.end] != name]
    for start in range(0, len(changes), 1000):
        owner.api(
            "POST", f"layers/{layer}/edits", {"revision": revision, "changes": changes[start : start + 1000]}
        )
    page.goto(f"{owner.site.url}/layers/{layer}/")
    editor, times = Editor(page), defaultdict(list)

    def timed(action: str, shown: str, do: Callable[[], None]) -> None:
        page.wait_for_selector('#text[aria-busy="false"]')
        page.evaluate(_WATCH, shown)
        do()
        times[action].append(page.evaluate("window.timing"))
        editor.saved()

    for _ in range(ROUNDS):
        timed("select: the box", PICKER, lambda: editor.drag(name, escape=False))
        editor.press("Escape")
        timed("select: its candidates", CANDIDATES, lambda: editor.drag(name, escape=False))
        timed("choose a link", COUNT, lambda: editor.press("1"))
        timed("accept a suggestion", COUNT, lambda: editor.press("Enter"))
        timed("link repeats", COUNT, lambda: editor.press("="))
        for _ in range(3):
            timed("undo", COUNT, lambda: editor.press("Control+z"))
    return times


def main() -> None:
    documents = cleek()
    texts = [item.texts[0] for item in documents]
    with site_with(knowledge_base(documents)) as (owner, page):
        results = [measure(owner, page, joined(part)) for part in (texts[:1], texts)]

    def cell(times: list[float]) -> str:
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        return f"{statistics.median(times):.0f} ms, {p95:.0f} ms"

    rows = [[action, *(cell(result[action]) for result in results)] for action in results[0]]
    table(["median, p95", "usual text", "61,000 characters"], rows)


if __name__ == "__main__":
    main()
