/** Word boundaries, which the server finds. Until they have arrived, selections are taken exactly. */

import { request } from "../http.js";
import { countWhile } from "./offsets.js";

/** @typedef {import("./mentions.js").Span} Span */

export class Words {
  /** @param {import("./offsets.js").Offsets} offsets */
  constructor(offsets) {
    this.offsets = offsets;
    /** @type {number[] | null} */
    this.bounds = null;
  }

  /** @param {import("./store.js").Store} store */
  async load(store) {
    const answer = await request("GET", `${store.url}/words`).catch(() => null);
    if (answer && store.fits(answer)) this.bounds = answer.bounds;
  }

  /** @param {number} offset @returns {boolean} */
  isBound(offset) {
    return !this.bounds || this.bounds[countWhile(this.bounds.length, (i) => this.bounds[i] < offset)] === offset;
  }

  /**
   * The next boundary of a word, or of a character if `exact`.
   * @param {number} offset @param {1 | -1} direction @param {boolean} [exact]
   * @returns {number}
   */
  #beyond(offset, direction, exact) {
    const { bounds, offsets } = this;
    if (exact || !bounds) return offsets.graphemeBeyond(offset, direction);
    const passed = countWhile(bounds.length, (i) => (direction > 0 ? bounds[i] <= offset : bounds[i] < offset));
    return bounds[direction > 0 ? passed : passed - 1] ?? offset;
  }

  /** Widen a span to whole words. @param {Span} span @returns {Span} */
  snap({ start, end }) {
    return {
      start: this.isBound(start) ? start : this.#beyond(start, -1),
      end: this.isBound(end) ? end : this.#beyond(end, 1),
    };
  }

  /** The nearest word on one side of an offset. @param {number} offset @param {1 | -1} direction @returns {Span | null} */
  beside(offset, direction) {
    for (let next; (next = this.#beyond(offset, direction)) !== offset; offset = next) {
      const span = { start: Math.min(offset, next), end: Math.max(offset, next) };
      if (/[\p{L}\p{N}]/u.test(this.offsets.words(span))) return span;
    }
    return null;
  }

  /**
   * The span with one edge moved, passing over spaces. Null if it cannot move.
   * @param {Span} span @param {"start" | "end"} edge @param {1 | -1} direction @param {boolean} exact
   * @returns {Span | null}
   */
  moved({ start, end }, edge, direction, exact) {
    const span = { start, end };
    do {
      const next = this.#beyond(span[edge], direction, exact);
      if (next === span[edge]) return null;
      span[edge] = next;
      if (span.start >= span.end) return null;
    } while ((edge === "start" ? /^\s/ : /\s$/).test(this.offsets.words(span)));
    return span;
  }

  /**
   * Wherever else the span's characters stand, other than inside a longer word. An edge at which the span
   * itself cuts a word is not held to that.
   * @param {Span} span
   * @returns {Span[]}
   */
  repeats(span) {
    const { offsets } = this;
    const name = offsets.words(span);
    const found = [];
    for (let at = offsets.text.indexOf(name); this.bounds && at >= 0; at = offsets.text.indexOf(name, at + name.length)) {
      const other = { start: offsets.toPoint(at), end: offsets.toPoint(at + name.length) };
      const fits = (edge) => this.isBound(other[edge]) || (!this.isBound(span[edge]) && offsets.isGraphemeBound(other[edge]));
      if (other.start !== span.start && fits("start") && fits("end")) found.push(other);
    }
    return found;
  }
}
