/** Draws the mentions near the window behind the text, and finds those under the pointer. */

import { element } from "../dom.js";
import { coloured, linkState, spanKey } from "./mentions.js";

/** @typedef {import("./mentions.js").Mention} Mention */
/** @typedef {{x: number, y: number, width: number, height: number}} Box  relative to the sheet */

const LANE = 4;
const MOST_LANES = 3;
const TAG_HEIGHT = 12;
const TAG_LETTER = 6.1;

export class Painter {
  /** @param {HTMLElement} root @param {import("./text-view.js").TextView} view @param {string[]} types */
  constructor(root, view, types) {
    Object.assign(this, { root, view, types });
    /** @type {{mention: Mention, boxes: Box[]}[]} shortest first */
    this.painted = [];
    /** @type {Mention[]} the mentions near the window, in reading order */
    this.near = [];
    this.origin = root.getBoundingClientRect();
  }

  /** Whether the page has scrolled far enough to need painting again. @returns {boolean} */
  get stale() {
    return Math.abs(this.root.getBoundingClientRect().top - this.origin.top) > innerHeight / 3;
  }

  /** @param {Mention[]} mentions in reading order @param {import("./mentions.js").Span | null} active */
  paint(mentions, active) {
    this.origin = this.root.getBoundingClientRect();
    const from = this.view.offsetAtHeight(-innerHeight / 2);
    const to = this.view.offsetAtHeight(innerHeight * 1.5);
    this.near = mentions.filter((mention) => mention.end > from && mention.start < to);
    const activeKey = active && spanKey(active);
    const draft = active && !mentions.some((mention) => mention.start === active.start && mention.end === active.end);
    const shown = [...this.near, ...(draft ? [active] : [])].sort((a, b) => a.end - a.start - (b.end - b.start));

    this.painted = [];
    const nodes = [];
    for (const mention of shown) {
      // A longer mention is underlined below the ones that it overlaps, so each stays visible.
      const inside = this.painted.filter((other) => other.mention.start < mention.end && other.mention.end > mention.start);
      const lane = Math.min(MOST_LANES, Math.max(-1, ...inside.map((other) => other.lane)) + 1);
      const boxes = this.view.boxes(mention).map(({ x, y, width, height }) => (
        { x: x - this.origin.x, y: y - this.origin.y, width, height: height + 1 + lane * LANE }
      ));
      this.painted.push({ mention, boxes, lane });
      const className = `mark ${linkState(mention)}${spanKey(mention) === activeKey ? " active" : ""}`;
      nodes.push(...boxes.map((box) => this.#node(className, mention, box)));
    }
    this.root.replaceChildren(...nodes.reverse(), ...this.#tags());
  }

  /** Each type's name above its mention, moved along where two would collide. @returns {HTMLElement[]} */
  #tags() {
    const edges = new Map();
    const tagged = this.painted.filter(({ boxes }) => boxes.length);
    tagged.sort((a, b) => a.boxes[0].x - b.boxes[0].x || b.lane - a.lane);
    return tagged.flatMap(({ mention, boxes }) => {
      const label = [mention.type?.slice(0, 14), linkState(mention) === "nil" && "NIL"].filter(Boolean).join("·");
      if (!label) return [];
      const y = Math.round(boxes[0].y) - TAG_HEIGHT;
      const x = Math.max(boxes[0].x, edges.get(y) ?? 0);
      const box = { x, y, width: label.length * TAG_LETTER, height: TAG_HEIGHT };
      edges.set(y, x + box.width + 5);
      boxes.push(box);
      return this.#node("tag", mention, box, label);
    });
  }

  /** @param {string} className @param {Mention} mention @param {Box} box @param {string} [label] */
  #node(className, mention, { x, y, width, height }, label) {
    const node = element("div", { className }, label);
    node.dataset.span = spanKey(mention);
    Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    return coloured(node, mention.type, this.types);
  }

  /** The mentions under the pointer, shortest first. @param {MouseEvent} event @returns {Mention[]} */
  under(event) {
    const origin = this.root.getBoundingClientRect();
    const x = event.clientX - origin.x;
    const y = event.clientY - origin.y;
    const holds = (box) => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
    return this.painted.filter(({ boxes }) => boxes.some(holds)).map(({ mention }) => mention);
  }
}
