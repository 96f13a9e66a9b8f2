/** Mentions carried over from another language. Unlike other suggestions they nest, and go by the sentence. */

import { spanKey } from "./mentions.js";
import { Suggestions } from "./suggestions.js";

/** @typedef {import("./mentions.js").Span} Span */
/**
 * @typedef {object} Item
 * @property {"open" | "unplaced" | "done" | "outdated"} state
 * @property {number} group
 * @property {string} words  the source's
 * @property {[number, number]} source
 * @property {import("./mentions.js").Mention} mention
 * @property {import("./candidates.js").Candidate} candidate
 * @property {"added" | "changed" | "removed" | null} change
 */

export class Projection extends Suggestions {
  path = "projection";
  /** @type {Item[]} */
  items = [];

  /** @param {import("./store.js").Store} store @param {string} layout the page's @param {() => void} onChange */
  constructor(store, layout, onChange) {
    super(store, true, onChange);
    this.layout = layout;
  }

  /** @param {{layout: string | null, source: string | null, results: Item[]}} answer */
  take({ layout, source, results }) {
    if (layout && layout !== this.layout) return this.store.expire();
    Object.assign(this, { source, items: results });
    for (const item of results) {
      const { start, end, type, links, ...extras } = item.mention;
      Object.assign(item.candidate, { extras, item });
    }
    const open = results.filter(({ state }) => state === "open");
    this.all = open.map(({ mention: { start, end, type }, candidate, group }) => ({ start, end, type, candidate, group }));
  }

  get shown() {
    const isOpen = (suggestion) => suggestion.candidate.item.state === "open" && !this.store.at(suggestion);
    return this.store.editable ? this.all.filter(isOpen) : [];
  }

  get current() {
    return undefined;
  }

  /** A dismissed span leaves its entity to be selected elsewhere. @param {Span} span */
  drop(span) {
    const dropped = this.shownAt(span);
    if (dropped) dropped.candidate.item.state = "unplaced";
  }

  /** The list may have been fetched anew since the item was offered. @param {Item} item */
  place({ source }) {
    for (const item of this.items) if (String(item.source) === String(source)) item.state = "done";
  }

  /** @param {Item["state"]} state @returns {Item[]} */
  having(state) {
    return this.store.editable ? this.items.filter((item) => item.state === state) : [];
  }

  /** The entities that a span may be meant for: those placed over it, then its sentence's unplaced ones. */
  hints(span, group) {
    const rank = ({ state, mention, change }) => {
      if (change === "removed" || state === "done") return 0;
      if (state === "unplaced") return 2;
      return spanKey(mention) === spanKey(span) ? 4 : mention.start < span.end && span.start < mention.end ? 3 : 1;
    };
    const ranked = this.items.filter((item) => item.group === group && rank(item));
    return ranked.sort((a, b) => rank(b) - rank(a)).map(({ candidate }) => candidate);
  }
}
