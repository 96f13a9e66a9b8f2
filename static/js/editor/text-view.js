/** The text on the page: a block for each line, each holding one text node that is never touched again. */

import { element } from "../dom.js";
import { countWhile, Offsets } from "./offsets.js";

/** @typedef {import("./mentions.js").Span} Span */

const LONG = 10_000;

export class TextView {
  /** @param {HTMLElement} root @param {string} content @param {string} direction */
  constructor(root, content, direction) {
    this.root = root;
    this.offsets = new Offsets(content);
    /** @type {{start: number, node: Text}[]} the lines that have characters; `start` is in UTF-16 units */
    this.lines = [];
    const blocks = document.createDocumentFragment();
    for (const match of content.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
      if (!match[0]) break;
      const block = blocks.appendChild(element("div", { dir: direction }, match[1]));
      if (match[1]) this.lines.push({ start: match.index, node: block.firstChild });
    }
    root.classList.toggle("long", content.length > LONG);
    root.replaceChildren(blocks);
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
    return Math.max(0, countWhile(this.lines.length, (i) => this.lines[i].start <= unit) - 1);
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
    for (let i = this.#lineAt(from); i < this.lines.length && this.lines[i].start < to; i++) {
      const { start, node } = this.lines[i];
      range.setStart(node, Math.min(node.length, Math.max(0, from - start)));
      range.setEnd(node, Math.min(node.length, to - start));
      boxes.push(...[...range.getClientRects()].filter((box) => box.width > 0.5));
    }
    return boxes;
  }

  /** The offset at which the text reaches a height in the window. @param {number} y @returns {number} */
  offsetAtHeight(y) {
    const above = countWhile(this.lines.length, (i) => this.lines[i].node.parentNode.getBoundingClientRect().top < y);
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
