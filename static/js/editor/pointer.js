/** Turns selecting and clicking in the text into opening the picker. */

import { spanKey } from "./mentions.js";

const TOUCH_SETTLES = 700;

/**
 * @param {{view: import("./text-view.js").TextView, painter: import("./painter.js").Painter,
 *   picker: import("./picker.js").Picker, store: import("./store.js").Store}} editor
 */
export function bindPointer({ view, painter, picker, store }) {
  let touching = false;
  let startedInText = false;
  let settling;

  /** @returns {boolean} whether there was a selection to take */
  function takeSelection() {
    const span = store.editable && view.selection();
    if (!span) return false;
    getSelection().removeAllRanges();
    picker.open(span);
    return true;
  }

  /** A click takes the shortest mention there, and each further click the next longer. @param {MouseEvent} event */
  function takeMention(event) {
    const under = painter.under(event).filter((mention) => store.at(mention));
    const open = under.findIndex((mention) => picker.span && spanKey(mention) === spanKey(picker.span));
    if (under.length) picker.open(under[(open + 1) % under.length]);
    else picker.close();
  }

  document.addEventListener("pointerdown", (event) => {
    touching = event.pointerType !== "mouse";
    startedInText = Boolean(event.target.closest(".paper")) && !picker.root.contains(event.target);
    if (event.target.matches("main")) picker.close();
  });

  document.addEventListener("mouseup", (event) => {
    if (!startedInText || event.button !== 0 || takeSelection()) return;
    if (getSelection().isCollapsed) takeMention(event);
  });

  // A touch selection has no end: its handles can still be dragged, so wait until it rests.
  document.addEventListener("selectionchange", () => {
    clearTimeout(settling);
    if (touching) settling = setTimeout(takeSelection, TOUCH_SETTLES);
  });

  view.root.addEventListener("mousemove", (event) => {
    view.root.classList.toggle("pointing", !event.buttons && painter.under(event).length > 0);
  });
}
