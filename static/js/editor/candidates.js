/** The picker's list of links to choose from. */

import { element } from "../dom.js";
import { explain, request } from "../http.js";

/** @typedef {{source: string, label: string, description: string, links: object, url: string | null, type: string | null}} Candidate */

const SOURCES = { pasted: "from what you pasted", used: "you used this before", typed: "as typed, not checked" };

export class CandidateList {
  /** @param {HTMLElement} root @param {string} url @param {(candidate: Candidate) => void} onChoose */
  constructor(root, url, onChoose) {
    Object.assign(this, { root, url, onChoose });
    /** @type {Candidate[]} */
    this.items = [];
    this.current = -1;
  }

  clear() {
    this.searching = null;
    this.items = [];
    this.current = -1;
    this.root.replaceChildren();
  }

  /** @param {string} query @param {boolean} typed  whether Enter should take the first result */
  search(query, typed) {
    this.current = typed ? 0 : -1;
    const searching = request("GET", `${this.url}?q=${encodeURIComponent(query.slice(0, 600).toWellFormed())}`)
      .catch((error) => ({ results: [], problem: explain(error) }))
      .then(({ results, problem }) => {
        if (this.searching !== searching) return;
        this.items = results.slice(0, 9);
        this.#render(problem);
      });
    this.searching = searching;
  }

  /** @param {number} step */
  move(step) {
    const last = this.items.length - 1;
    this.current = Math.max(0, Math.min(last, this.current + step));
    this.#render();
  }

  /** A key pressed before the results arrive waits for them. @param {number} index */
  async choose(index) {
    const searching = this.searching;
    await searching;
    if (this.searching === searching && this.items[index]) this.onChoose(this.items[index]);
  }

  /** @param {string} [problem] */
  #render(problem) {
    const rows = this.items.map((candidate, index) => element(
      "li",
      { className: "row" },
      element(
        "button",
        { className: `candidate${index === this.current ? " current" : ""}`, onclick: () => this.onChoose(candidate) },
        element("kbd", {}, String(index + 1)),
        element(
          "span",
          { className: "two-lines" },
          element("bdi", {}, candidate.label),
          element("span", { className: "muted small" }, `${candidate.description} · ${SOURCES[candidate.source]}`),
        ),
      ),
      candidate.url && element("a", { className: "small", href: candidate.url, target: "_blank", rel: "noreferrer" }, "Read"),
    ));
    const nothing = problem ?? "Nothing found. Paste the article’s address, or choose NIL.";
    this.root.replaceChildren(...(rows.length ? rows : [element("li", { className: "candidate muted small" }, nothing)]));
  }
}
