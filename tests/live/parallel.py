"""The parallel view, used with a real mouse and keyboard."""

import re

from playwright.sync_api import expect

from tests.live.helpers import Editor

_BOXES = """([pane, group, words]) => {
  const line = document.querySelector(`#group-${group} [data-pane="${pane}"] div`);
  const start = line.textContent.indexOf(words);
  const range = new Range();
  const boxes = (from, to) => {
    range.setStart(line.firstChild, from);
    range.setEnd(line.firstChild, to);
    return [...range.getClientRects()].map((box) => box.toJSON());
  };
  const end = start + words.length;
  return {all: boxes(start, end), first: boxes(start, start + 1)[0], last: boxes(end - 1, end).at(-1)};
}"""


class Parallel(Editor):
    """Words are looked for in the cell that `at` last named. It counts selections, clicks and keys."""

    def __init__(self, page):
        super().__init__(page)
        self.pane, self.group, self.actions = 1, 0, 0
        self.settle()

    def at(self, pane, group):
        self.pane, self.group = pane, group
        return self

    def settle(self):
        expect(self.page.locator("#text")).to_have_attribute("aria-busy", "false")

    def boxes(self, words, nth=0):
        return self.page.evaluate(_BOXES, [self.pane, self.group, words])

    def press(self, *keys):
        self.actions += len(keys)
        super().press(*keys)

    def point(self, words):
        box = self.boxes(words)["all"][0]
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def select(self, words):
        """Exactly these characters."""
        self.actions += 1
        self.page.keyboard.down("Alt")
        self.drag(words, escape=False)
        self.page.keyboard.up("Alt")

    @property
    def projected(self):
        url = re.sub(r"/layers/(\d+).*", r"/api/layers/\1/projection", self.page.url)
        return self.page.request.get(url).json()["results"]
