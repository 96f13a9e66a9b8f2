/** The text on the page: a block for each line, each holding one text node that is never touched again. */

import { element } from "../dom.js";
import { countWhile, Offsets } from "./offsets.js";

/** @typedef {import("./mentions.js").Span} Span */

const LONG = 10_000;

export class TextView {
  /** @param {string} content @param {string} direction */
  constructor(content, direction) {
    Object.assign(this, { direction, offsets: new Offsets(content), shuffled: false });
    /** @type {{start: number, node: Text}[]} in the page's order; `start` is in UTF-16 units */
    this.lines = [];
  }

  /** Show the whole text, empty lines too. @param {HTMLElement} root @returns {this} */
  fill(root) {
    const blocks = document.createDocumentFragment();
    this.add(blocks, { start: 0, end: Infinity }, true);
    root.classList.toggle("long", this.offsets.text.length > LONG);
    root.replaceChildren(blocks);
    return this;
  }

  /** Show a passage, below those shown so far. @param {Node} parent @param {Span} span @param {boolean} [emptyLines] */
  add(parent, span, emptyLines) {
    const from = this.offsets.toUnit(span.start);
    this.shuffled ||= from < this.lines.at(-1)?.start;
    for (const match of this.offsets.words(span).matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
      if (!match[1] && !(emptyLines && match[0])) continue;
      const block = parent.appendChild(element("div", { dir: this.direction }, match[1]));
      if (match[1]) this.lines.push({ start: from + match.index, node: block.firstChild });
    }
  }

  /** The lines in the text's order, which a moved sentence makes differ from the page's. */
  get #inOrder() {
    return (this.ordered ??= this.shuffled ? this.lines.toSorted((a, b) => a.start - b.start) : this.lines);
  }

  /** What the reader has selected, as far as it lies in the text. @returns {Span | null} */
  selection() {
    const selection = getSelection();
    if (!selection.rangeCount || selection.isCollapsed) return null;
    const range = selection.getRangeAt(0);
    const from = this.#unitAt(range.startContainer, range.startOffset);
    return this.offsets.spanOf(from, this.#unitAt(range.endContainer, range.endOffset));
  }

  /** The character under a finger. @param {MouseEvent} event @returns {Span | null} */
  characterAt({ clientX: x, clientY: y }) {
    const caret = document.caretPositionFromPoint?.(x, y);
    const range = !caret && document.caretRangeFromPoint(x, y);
    if (!caret && !range) return null;
    const unit = caret ? this.#unitAt(caret.offsetNode, caret.offset) : this.#unitAt(range.startContainer, range.startOffset);
    const beside = [unit - 1, unit].filter((from) => this.offsets.text[from]).map((from) => this.offsets.spanOf(from, from + 1));
    return beside.find((span) => span && this.boxes(span).some((box) => x >= box.left && x <= box.right)) ?? null;
  }

  /** @param {Node} node @param {number} offset @returns {number} */
  #unitAt(node, offset) {
    const point = new Range();
    point.setStart(node, offset);
    const begun = countWhile(this.lines.length, (i) => point.comparePoint(this.lines[i].node, 0) <= 0);
    if (!begun) return 0;
    const line = this.lines[begun - 1];
    return line.start + (line.node === node ? offset : line.node.length);
  }

  /** @param {number} unit @returns {number} */
  #lineAt(unit) {
    return Math.max(0, countWhile(this.lines.length, (i) => this.#inOrder[i].start <= unit) - 1);
  }

  /**
   * The boxes that a span's characters fill, relative to the window. Mixed directions give several a line.
   * @param {Span} span
   * @returns {DOMRect[]}
   */
  boxes(span) {
    const from = this.offsets.toUnit(span.start);
    const to = this.offsets.toUnit(span.end);
    const range = new Range();
    const boxes = [];
    for (let i = this.#lineAt(from); i < this.lines.length && this.#inOrder[i].start < to; i++) {
      const { start, node } = this.#inOrder[i];
      range.setStart(node, Math.min(node.length, Math.max(0, from - start)));
      range.setEnd(node, Math.min(node.length, to - start));
      boxes.push(...[...range.getClientRects()].filter((box) => box.width > 0.5));
    }
    return boxes;
  }

  /** @param {number} y @returns {number} */
  #linesAbove(y) {
    return countWhile(this.lines.length, (i) => this.lines[i].node.parentNode.getBoundingClientRect().top < y);
  }

  /** A span that holds all that is shown between two heights in the window. @param {number} top @param {number} bottom @returns {Span} */
  between(top, bottom) {
    if (!this.shuffled) return { start: this.offsetAtHeight(top), end: this.offsetAtHeight(bottom) };
    const lines = this.lines.slice(Math.max(0, this.#linesAbove(top) - 1), this.#linesAbove(bottom));
    const ends = lines.flatMap(({ start, node }) => [start, start + node.length].map((unit) => this.offsets.toPoint(unit)));
    return { start: Math.min(...ends), end: Math.max(...ends) };
  }

  /** The offset at which the text reaches a height in the window. @param {number} y @returns {number} */
  offsetAtHeight(y) {
    const above = this.#linesAbove(y);
    if (!above) return 0;
    const { start, node } = this.lines[above - 1];
    const range = new Range();
    const inLine = countWhile(node.length, (unit) => {
      range.setStart(node, unit);
      range.setEnd(node, unit + 1);
      return range.getBoundingClientRect().top < y;
    });
    return this.offsets.toPoint(start + inLine);
  }
}
