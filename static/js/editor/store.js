/** A layer's mentions and history. A change shows at once and is saved behind it. */

import { request } from "../http.js";
import { spanKey } from "./mentions.js";
import { Outbox } from "./outbox.js";

/** @typedef {import("./mentions.js").Mention} Mention */
/** @typedef {import("./mentions.js").Change} Change */
/** @typedef {{key: string, action: string, author: string, created_at: string, changes: Change[], undoes?: string}} Entry */

export class Store extends EventTarget {
  /** @param {any} layer @param {Entry[]} history oldest first @param {string} user */
  constructor(layer, history, user) {
    super();
    Object.assign(this, { user, url: `/api/layers/${layer.id}`, edits: 0, refusals: 0 });
    this.#load(layer, history);
    const shelf = `${JSON.stringify([user, layer.corpus, layer.text.document, layer.id])} `;
    this.outbox = new Outbox(`${this.url}/edits`, shelf, {
      onChange: () => {
        if (this.outbox.obstacle === "finished" && this.layer.state === "open") {
          this.layer.state = "closed";
          this.dispatchEvent(new Event("change"));
        }
        this.dispatchEvent(new Event("saving"));
        if (this.outdated) this.refresh();
      },
      onRefused: (edit, message) => {
        this.outdated = true;
        this.refusals++;
        this.dispatchEvent(new CustomEvent("refused", { detail: message }));
      },
    });
    this.outdated = this.outbox.queue.length > 0;
    for (const edit of this.outbox.queue) this.#apply(edit.applied);
    this.outbox.flush();
  }

  /** @param {any} layer @param {Entry[]} history */
  #load(layer, history) {
    Object.assign(this, { layer, history });
    /** @type {Map<string, Mention>} */
    this.bySpan = new Map(layer.mentions.map((mention) => [spanKey(mention), mention]));
    this.sorted = null;
  }

  /** @returns {boolean} */
  get editable() {
    return Boolean(this.layer.writable) && (this.layer.kind === "gold" || this.layer.state === "open");
  }

  /** In the second stage, the mentions themselves are settled. @returns {boolean} */
  get marks() {
    return this.editable && this.layer.task !== "link";
  }

  /** In the first stage, links are left for later. @returns {boolean} */
  get links() {
    return this.editable && this.layer.task !== "mark";
  }

  /** In reading order, an outer mention before those inside it. @returns {Mention[]} */
  get mentions() {
    return (this.sorted ??= [...this.bySpan.values()].sort((a, b) => a.start - b.start || b.end - a.end));
  }

  /** @param {import("./mentions.js").Span} span @returns {Mention | null} */
  at(span) {
    return this.bySpan.get(spanKey(span)) ?? null;
  }

  /** @param {Change[]} changes */
  #apply(changes) {
    for (const { before, after } of changes) {
      if (before) this.bySpan.delete(spanKey(before));
      if (after) this.bySpan.set(spanKey(after), after);
    }
    this.sorted = null;
  }

  /** Whether any mention covers a part of the span. @param {import("./mentions.js").Span} span @returns {boolean} */
  overlaps({ start, end }) {
    if (this.coveredFor !== this.mentions) {
      this.coveredFor = this.mentions;
      this.covered = new Uint8Array(this.layer.text.content.length);
      for (const mention of this.mentions) this.covered.fill(1, mention.start, mention.end);
    }
    return this.covered.subarray(start, end).includes(1);
  }

  /** @param {Change[]} changes */
  edit(changes) {
    this.#record("edit", changes, changes, { changes });
  }

  /** @param {import("./mentions.js").Span} span a suggestion's */
  dismiss(span) {
    this.#record("dismiss", [], [{ before: span, after: null }], { dismiss: [span.start, span.end] });
  }

  /** @param {string} action @param {Change[]} applied @param {Change[]} changes for the history @param {object} body */
  #record(action, applied, changes, body) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.edits++;
    this.#apply(applied);
    this.history.push({ key, action, author: this.user, created_at: new Date().toISOString(), changes, undoes: body.undoes });
    this.outbox.add({ key, applied, body: { key, revision: this.layer.text.revision, ...body } });
    this.dispatchEvent(new Event("change"));
  }

  /** What undo and redo would reverse, worked out from the history, so a reload loses neither. */
  get reversible() {
    const undo = [];
    let redo = [];
    for (const entry of this.history.filter(({ author }) => author === this.user)) {
      if (["edit", "dismiss"].includes(entry.action)) {
        undo.push(entry);
        redo = [];
      } else if (entry.undoes && entry.undoes === undo.at(-1)?.key) {
        undo.pop();
        redo.push(entry);
      } else if (entry.undoes && entry.undoes === redo.at(-1)?.key) {
        redo.pop();
        undo.push(entry);
      }
    }
    return { undo: undo.at(-1), redo: redo.at(-1) };
  }

  /** @param {"undo" | "redo"} direction */
  reverse(direction) {
    const entry = this.editable && this.reversible[direction];
    if (!entry) return;
    const done = entry.action === "dismiss" ? [] : entry.changes;
    const changes = done.map(({ before, after }) => ({ before: after, after: before })).reverse();
    this.#record("undo", changes, changes, { undoes: entry.key });
  }

  /** A curator has changed the text. Edits on their way name the old revision, so the server moves them. */
  async expire() {
    await this.outbox.flush();
    location.reload();
  }

  /** Whether an answer's offsets count in the text that is shown. @param {{revision: number}} answer @returns {boolean} */
  fits({ revision }) {
    if (revision !== this.layer.text.revision) this.expire();
    return revision === this.layer.text.revision;
  }

  /** Take up what other tabs have saved, unless this one has edits on their way. */
  async refresh() {
    if (!this.layer.writable || this.outbox.queue.length) return;
    const edits = this.edits;
    const answers = [request("GET", this.url), request("GET", `${this.url}/edits?size=200`)];
    const [layer, history] = await Promise.all(answers).catch(() => []);
    if (!layer || edits !== this.edits) return;
    this.outdated = false;
    if (!this.fits(layer.text)) return;
    this.#load(layer, history.results.reverse());
    this.dispatchEvent(new Event("change"));
  }

  /** Save everything first. @param {"finish" | "skip"} how @returns {Promise<boolean>} false if an edit was refused meanwhile */
  async leave(how) {
    const refusals = this.refusals;
    await this.outbox.flush();
    if (this.refusals !== refusals) return false;
    await request("POST", `${this.url}/${how}`);
    return true;
  }

  async reopen() {
    await request("POST", `${this.url}/reopen`);
    await this.outbox.flush();
    await this.refresh();
  }
}
