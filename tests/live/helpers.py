"""A real `parallink serve`, and ways to use it over HTTP and in Chromium."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from tests.support import ROOT, jsonl

PASSWORD = "a long pass phrase"
CHROMIUM_ARGUMENTS = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=15_000)


def program(*names):
    for name in names:
        found = shutil.which(name) or (name.startswith("/") and max(Path("/").glob(name[1:]), default=None))
        if found:
            return str(found)
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return result


class Site:
    def __init__(self, home, command=(sys.executable, ROOT / "manage.py"), **environment):
        self.home, self.command, self.port = home, command, 0
        self.environment = os.environ | {"PARALLINK_HOME": str(home), "DATABASE_URL": ""} | environment

    def __enter__(self):
        self.process = subprocess.Popen(
            [*self.command, "serve", "--port", str(self.port)],
            env=self.environment,
            cwd=self.home,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.greeting = ""
        for line in self.process.stdout:
            self.greeting += line
            if "Ctrl+C" in line:
                break
        self.url, *setup = re.findall(r"http://\S+", self.greeting)
        self.url, self.setup_url = self.url.rstrip("/"), setup and setup[0]
        self.port = int(self.url.rpartition(":")[2])
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.communicate(timeout=20)


class Caller(requests.Session):
    """Someone who has signed up through a link, and calls the API."""

    def __init__(self, site, link, name):
        super().__init__()
        self.site, self.trust_env = site, False
        self.get(link).raise_for_status()
        form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
        self.post(link, form | {"csrfmiddlewaretoken": self.cookies["csrftoken"]}).raise_for_status()
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"]

    def api(self, method, path, body=None, **options):
        response = self.request(method, f"{self.site.url}/api/{path}", json=body, timeout=60, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def wait(self, job):
        eventually(lambda: self.api("GET", f"jobs/{job['id']}")["state"] not in ("queued", "running"))
        job = self.api("GET", f"jobs/{job['id']}")
        assert job["state"] == "done", job
        return job

    def corpus(self, *documents):
        slug = self.api("POST", "corpora", {"name": "test"})["slug"]
        self.wait(self.upload(slug, *documents))
        return slug

    def upload(self, slug, *documents):
        return self.api("POST", f"corpora/{slug}/imports", files={"files": ("a.jsonl", jsonl(*documents))})[
            "job"
        ]

    def download(self, slug, **options):
        job = self.wait(self.api("POST", f"corpora/{slug}/exports", options))
        return self.get(self.site.url + job["download"]).content

    def sign_in(self, page):
        page.context.add_cookies(
            [{"name": c.name, "value": c.value, "url": self.site.url} for c in self.cookies]
        )
        return page


_BOXES = """([words, nth]) => {
  const line = [...document.querySelectorAll("#text div")].find((div) => div.textContent.includes(words));
  let start = -1;
  for (let i = 0; i <= nth; i++) start = line.textContent.indexOf(words, start + 1);
  const range = new Range();
  const boxes = (from, to) => {
    range.setStart(line.firstChild, from);
    range.setEnd(line.firstChild, to);
    return [...range.getClientRects()].map((box) => box.toJSON());
  };
  const end = start + words.length;
  return {all: boxes(start, end), first: boxes(start, start + 1)[0], last: boxes(end - 1, end).at(-1)};
}"""


class Editor:
    """The editor page, used with a real mouse and keyboard."""

    def __init__(self, page):
        self.page = page
        page.wait_for_selector("#text[data-snaps]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def boxes(self, words, nth=0):
        return self.page.evaluate(_BOXES, [words, nth])

    def drag(self, words, nth=0, starts="left", ends="right", escape=True):
        if escape:
            self.page.keyboard.press("Escape")
        boxes, inward = self.boxes(words, nth), {"left": 1, "right": -1}
        first, last = boxes["first"], boxes["last"]
        self.page.mouse.move(first[starts] + inward[starts], first["y"] + first["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(last[ends] + inward[ends], last["y"] + last["height"] / 2, steps=2)
        self.page.mouse.up()

    def click(self, words, **options):
        box = self.boxes(words)["all"][0]
        self.page.mouse.click(box["x"] + box["width"] / 3, box["y"] + box["height"] / 2, **options)

    def mark(self, words, kind, link):
        """`link` is what to type or paste, or None for NIL."""
        self.page.get_by_label("Snap to words").uncheck()
        self.drag(words)
        self.page.locator("#types").get_by_role("button", name=kind).click()
        if link:
            self.page.keyboard.insert_text(link)
        self.page.keyboard.press("Enter" if link else "0")
        expect(self.page.locator("#picker")).to_be_hidden()

    def saved(self):
        """The mentions on the server, once the page says that all is saved."""
        expect(self.page.locator("#saving")).to_have_text("All saved")
        url = self.page.url.replace("/layers/", "/api/layers/").rstrip("/")
        return self.page.request.get(url).json()["mentions"]

    def lit(self, span):
        """The left and right edges of a span's highlights."""
        marks = self.page.locator(f'.mark[data-span="{span}"]')
        expect(marks.first).to_be_visible()
        edges = "(box) => [Math.round(box.left), Math.round(box.right)]"
        found = marks.evaluate_all(
            f"(marks) => marks.map((mark) => mark.getBoundingClientRect()).map({edges})"
        )
        return list(map(tuple, found))

    def edges(self, words):
        return [(round(box["left"]), round(box["right"])) for box in self.boxes(words)["all"]]
