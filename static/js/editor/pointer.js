/** Turns selecting, clicking and tapping in the text into the editor's actions. */

import { spanKey } from "./mentions.js";

const TOUCH_SETTLES = 700;

/** @param {import("./editor.js").Editor} editor */
export function bindPointer(editor) {
  const { view, painter, picker, store, words, suggestions, actions } = editor;
  let startedInText = false;
  let settling;

  /** @param {MouseEvent} [event] @returns {boolean} whether there was a selection to take */
  function takeSelection(event) {
    const span = store.editable && view.selection();
    if (!span) return false;
    getSelection().removeAllRanges();
    picker.open(editor.isExact(event) ? span : words.snap(span));
    return true;
  }

  /** A click takes the shortest mention there, and each further click the next longer. @param {MouseEvent} event */
  function takeClick(event) {
    const ticked = painter.tickUnder(event);
    if (ticked && suggestions.shownAt(ticked)) {
      picker.close();
      return actions.accept(ticked);
    }
    const under = painter.under(event);
    const open = under.findIndex((span) => picker.span && spanKey(span) === spanKey(picker.span));
    const tapped = editor.touching && store.editable && view.characterAt(event);
    if (under.length) picker.open(under[(open + 1) % under.length]);
    else if (tapped) picker.open(editor.isExact() ? tapped : words.snap(tapped));
    else picker.close();
  }

  document.addEventListener("pointerdown", (event) => {
    editor.touching = event.pointerType !== "mouse";
    startedInText = Boolean(event.target.closest(".paper")) && !picker.root.contains(event.target);
    if (event.target.matches("main")) picker.close();
  });

  document.addEventListener("mouseup", (event) => {
    if (!startedInText || event.button !== 0 || takeSelection(event)) return;
    if (getSelection().isCollapsed) takeClick(event);
  });

  // A touch selection has no end: its handles can still be dragged, so wait until it rests.
  document.addEventListener("selectionchange", () => {
    clearTimeout(settling);
    if (editor.touching) settling = setTimeout(takeSelection, TOUCH_SETTLES);
  });

  view.root.addEventListener("mousemove", (event) => {
    const under = event.buttons ? [] : painter.under(event);
    view.root.classList.toggle("pointing", under.length > 0);
    // Pointing at a tick shows in the bar what it would accept.
    const ticked = !event.buttons && painter.tickUnder(event);
    if (ticked && ticked !== suggestions.current) {
      suggestions.position = ticked.start;
      editor.paint();
    }
  });
}
