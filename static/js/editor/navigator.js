/** Moving through the text without a mouse. */

import { linkState, spanKey } from "./mentions.js";

/** @typedef {import("./mentions.js").Span} Span */

const TOP_BAR = 70;
const BOTTOM_BAR = 130;

export class Navigator {
  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.editor = editor;
    /** @type {Span | null} where the picker was last */
    this.place = null;
  }

  /** @param {Span} span @returns {boolean} */
  #inView(span) {
    const box = this.editor.pane.view.boxes(span)[0];
    return Boolean(box) && box.top >= TOP_BAR && box.bottom <= innerHeight - BOTTOM_BAR;
  }

  /** @param {Span} span */
  #reveal(span) {
    if (!this.#inView(span)) scrollBy(0, (this.editor.pane.view.boxes(span)[0]?.top ?? 0) - innerHeight / 3);
  }

  /** Select the next word, or after scrolling away, the first in view. @param {1 | -1} direction */
  word(direction) {
    const { picker, rows, pane: { view, words } } = this.editor;
    const from = picker.span ?? (this.place && this.#inView(this.place) ? this.place : null);
    const top = rows ? rows.nodes[rows.current].getBoundingClientRect().top : TOP_BAR;
    const span = from ? words.beside(direction > 0 ? from.end : from.start, direction) : words.beside(view.offsetAtHeight(top), 1);
    if (span) picker.open(words.snap(span), true);
  }

  /** Go to the next mention or suggestion. @param {1 | -1} direction */
  stop(direction) {
    const { picker, rows, pane } = this.editor;
    const { store, suggestions } = pane;
    const stops = [...store.mentions, ...suggestions.shown].sort((a, b) => a.start - b.start || b.end - a.end);
    const from = picker.span ?? suggestions.current ?? this.place;
    const here = from ? stops.findIndex((span) => spanKey(span) === spanKey(from)) : -1;
    const before = here >= 0 ? here : stops.filter((span) => from && span.start < from.start).length - (direction > 0);
    const inRow = rows && !picker.span && stops.find((span) => rows.groupOf(pane, span) >= rows.current);
    const span = inRow || stops.at((before + direction) % stops.length);
    if (!span) return;
    if (store.at(span) || rows) return picker.open(span, true);
    suggestions.position = span.start;
    picker.close();
    this.#reveal(span);
    this.editor.paint();
  }

  /** In the second stage, linking one mention opens the next that lacks a link. */
  nextToLink() {
    const { picker, pane: { store } } = this.editor;
    if (!store.editable || store.marks) return;
    const unlinked = store.mentions.filter((mention) => linkState(mention) === "unlinked");
    const next = unlinked.find(({ start }) => start >= (this.place?.start ?? 0)) ?? unlinked[0];
    if (!next) return;
    this.#reveal(next);
    picker.open(next);
  }

  /** The suggestions from the top of the text to the bottom of the window. @returns {import("./suggestions.js").Suggestion[]} */
  get passed() {
    const { view, suggestions } = this.editor.pane;
    const reached = view.offsetAtHeight(innerHeight - BOTTOM_BAR);
    return suggestions.shown.filter(({ end }) => end <= reached);
  }

  acceptPassed() {
    const { passed } = this;
    if (passed.length) this.editor.pane.actions.acceptAll(passed, []);
  }

  /** Decide on the current suggestion, but never on one that is out of sight. @param {"accept" | "dismiss"} verdict */
  decide(verdict) {
    const { actions, suggestions } = this.editor.pane;
    const { current } = suggestions;
    if (!current) return;
    if (!this.#inView(current)) return this.#reveal(current);
    actions[verdict](current);
    if (suggestions.current?.start > current.start) this.#reveal(suggestions.current);
  }
}
