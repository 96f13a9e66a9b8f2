/** What is said under a row: entities to select, sources that have changed, and for curators, parity. */

import { element } from "../dom.js";
import { explain, request } from "../http.js";
import { linkLabel } from "./mentions.js";

/** @typedef {{code: string, group: number | null, languages: string[], variants: string[], message: string}} Finding */

const CHECK_AFTER = 150;

export class RowNotes {
  /** @param {import("./editor.js").Editor} editor @param {HTMLElement[]} rows */
  constructor(editor, rows) {
    Object.assign(this, { editor, rows, shown: [], nodes: [] });
    /** @type {Finding[]} */
    this.findings = editor.corpus.findings;
    for (const { store } of editor.corpus.parityUrl ? editor.panes : []) store.addEventListener("saving", () => this.#checkSoon());
  }

  #checkSoon() {
    clearTimeout(this.timer);
    const timer = (this.timer = setTimeout(async () => {
      const answer = await request("GET", this.editor.corpus.parityUrl).catch(() => null);
      if (!answer || timer !== this.timer) return;
      this.findings = answer.findings;
      this.editor.paint();
    }, CHECK_AFTER));
  }

  /** @returns {{group: number, column?: number, kind: string, text: string, languages?: string[]}[]} */
  #notes() {
    const { panes, corpus, strictOnly } = this.editor;
    const notes = panes.flatMap(({ suggestions }, column) => [
      ...(suggestions.having?.("unplaced") ?? []).map(({ group, words }) => (
        { group, column, kind: "wanted", text: `Select “${words.slice(0, 80)}” here` }
      )),
      ...(corpus.parityUrl ? [] : (suggestions.having?.("outdated") ?? [])).map(({ group, words, change, mention }) => {
        const now = change === "removed" ? "is no longer a mention" : `is now ${[mention.type, linkLabel(mention)].filter(Boolean).join(", ")}`;
        return { group, column, kind: "look", text: `In the source, “${words.slice(0, 80)}” ${now}.` };
      }),
    ]);
    for (const { code, group, languages, variants, message } of this.findings) {
      if (group === null || (strictOnly && variants.length && !variants.includes("strict"))) continue;
      notes.push({ group, kind: code, languages, text: variants.length === 1 ? `${message} Only in ${variants[0]}.` : message });
    }
    return notes;
  }

  render() {
    const notes = this.#notes();
    if (JSON.stringify(notes) === JSON.stringify(this.shown)) return;
    this.shown = notes;
    for (const node of this.nodes) node.remove();
    this.nodes = notes.filter(({ group }) => this.rows[group]).map(({ group, column, kind, text, languages }) => {
      const look = kind === "source_changed" && element("button", { className: "link", onclick: () => this.#look(group, languages[0]) }, "Looked at");
      const mend = kind === "uneven" && element("a", { href: `${this.editor.corpus.sentencesUrl}?group=${group}#group-${group}` }, "Mend");
      const node = element("p", { className: `note ${kind}`, lang: "en", dir: "ltr" }, text, look, mend);
      return (column === undefined ? this.rows[group] : this.rows[group].children[column + 1]).appendChild(node);
    });
  }

  /** @param {number} group @param {string} language */
  async #look(group, language) {
    try {
      await request("POST", this.editor.corpus.lookUrl, { language, group });
      this.#checkSoon();
    } catch (error) {
      this.editor.warn(explain(error));
    }
  }
}
