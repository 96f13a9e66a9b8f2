/** Turns selecting, clicking and tapping in the text into the editor's actions. */

import { byId } from "../dom.js";
import { spanKey } from "./mentions.js";

const TOUCH_SETTLES = 700;

/** @param {import("./editor.js").Editor} editor */
export function bindPointer(editor) {
  const { picker, rows } = editor;
  /** @type {import("./pane.js").Pane | null} the one in which the pointer last went down */
  let pressed = null;
  let settling;

  /** @param {Event} event @returns {import("./pane.js").Pane} */
  const paneAt = (event) => editor.panes[event.target.closest("[data-pane]")?.dataset.pane] ?? editor.home;

  /** @param {MouseEvent} [event] @returns {boolean} whether there was a selection to take */
  function takeSelection(event) {
    const span = pressed?.store.marks && pressed.view.selection();
    if (!span) return false;
    getSelection().removeAllRanges();
    picker.open(editor.isExact(event) ? span : pressed.words.snap(span));
    return true;
  }

  /** A click takes the shortest mention there, and each further click the next longer. @param {MouseEvent} event */
  function takeClick(event) {
    const { view, painter, store, words, suggestions, actions } = pressed;
    const ticked = painter.tickUnder(event);
    if (ticked && suggestions.shownAt(ticked)) {
      picker.close();
      return actions.accept(ticked);
    }
    const under = painter.under(event);
    if (under.length) editor.use(pressed);
    const open = under.findIndex((span) => picker.span && spanKey(span) === spanKey(picker.span));
    const tapped = editor.touching && store.marks && view.characterAt(event);
    if (under.length) picker.open(under[(open + 1) % under.length]);
    else if (tapped) picker.open(editor.isExact() ? tapped : words.snap(tapped));
    else picker.close();
  }

  document.addEventListener("pointerdown", (event) => {
    editor.touching = event.pointerType !== "mouse";
    const inText = event.target.closest(".paper") && !event.target.closest("#picker, #heads, .note");
    pressed = inText ? paneAt(event) : null;
    if (pressed?.store.layer.writable) editor.use(pressed);
    if (pressed && event.target.closest(".group")) rows.go(rows.nodes.indexOf(event.target.closest(".group")));
    if (event.target.matches("main")) picker.close();
  });

  document.addEventListener("mouseup", (event) => {
    if (!pressed || event.button !== 0 || takeSelection(event)) return;
    if (getSelection().isCollapsed) takeClick(event);
  });

  // A touch selection has no end: its handles can still be dragged, so wait until it rests.
  document.addEventListener("selectionchange", () => {
    clearTimeout(settling);
    if (editor.touching) settling = setTimeout(takeSelection, TOUCH_SETTLES);
  });

  byId("text").addEventListener("mousemove", (event) => {
    const pane = paneAt(event);
    const under = event.buttons ? [] : pane.painter.under(event);
    byId("text").classList.toggle("pointing", under.length > 0);
    rows?.light(pane, under[0]);
    // Pointing at a tick shows in the bar what it would accept.
    const ticked = !rows && !event.buttons && pane.painter.tickUnder(event);
    if (ticked && ticked !== pane.suggestions.current) {
      pane.suggestions.position = ticked.start;
      editor.paint();
    }
  });
  byId("text").addEventListener("mouseleave", () => rows?.light(editor.pane, undefined));
}
