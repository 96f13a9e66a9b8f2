/** The editor's keys. One table gives both the bindings and their help. */

import { byId, element } from "../dom.js";

/** By the key's place, so that it works on any layout. @param {KeyboardEvent} event @returns {number} */
const digit = (event) => Number(event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? NaN);
/** @param {KeyboardEvent} event @returns {boolean} */
const command = (event) => event.ctrlKey || event.metaKey;

/**
 * @param {{picker: import("./picker.js").Picker, store: import("./store.js").Store,
 *   finish: () => void, step: (by: number) => void}} editor
 */
export function bindKeys({ picker, store, finish, step }) {
  const picking = () => picker.span && store.editable;
  const notTyping = () => !picker.span || !picker.search.value;
  const bare = (event) => notTyping() && !command(event) && !event.altKey;
  const z = (event) => command(event) && event.key.toLowerCase() === "z" && notTyping();

  /** @type {[string, string, (event: KeyboardEvent) => unknown, (event: KeyboardEvent) => unknown][]} */
  const table = [
    ["1 … 9", "Choose a link", (e) => picking() && bare(e) && !e.shiftKey && digit(e) > 0,
      (e) => picker.candidates.choose(digit(e) - 1)],
    ["0", "NIL: the entity has no page", (e) => picking() && bare(e) && !e.shiftKey && digit(e) === 0, () => picker.nil()],
    ["Shift + 1 … 9", "Choose a type", (e) => picking() && bare(e) && e.shiftKey && digit(e) > 0,
      (e) => picker.setType(picker.corpus.types[digit(e) - 1])],
    ["↑ ↓", "Move through the links", (e) => picking() && ["ArrowUp", "ArrowDown"].includes(e.key),
      (e) => picker.candidates.move(e.key === "ArrowUp" ? -1 : 1)],
    ["Ctrl + Enter", "Finish and take the next text", (e) => command(e) && e.key === "Enter", finish],
    ["Enter", "Take the highlighted link, or mark without one",
      (e) => picker.span && e.key === "Enter" && !e.target.closest("button, a, summary"), () => picker.confirm()],
    ["Delete", "Remove the mention",
      (e) => picking() && bare(e) && !picker.typed && ["Delete", "Backspace"].includes(e.key), () => picker.remove()],
    ["Esc", "Close the box", (e) => picker.span && e.key === "Escape", () => picker.close()],
    ["← →", "Go to the previous or next mention", (e) => bare(e) && !e.shiftKey && ["ArrowLeft", "ArrowRight"].includes(e.key),
      (e) => step(e.key === "ArrowLeft" ? -1 : 1)],
    ["Ctrl + Z", "Undo", (e) => z(e) && !e.shiftKey, () => store.reverse("undo")],
    ["Ctrl + Shift + Z", "Redo", (e) => z(e) && e.shiftKey, () => store.reverse("redo")],
    ["?", "Show these keys", (e) => bare(e) && e.key === "?", () => byId("help").showModal()],
  ];

  document.addEventListener("keydown", (event) => {
    // Safari ends an input method's composition before the last keydown, which it marks as 229.
    if (event.isComposing || event.keyCode === 229 || byId("help").open) return;
    const binding = table.find(([, , matches]) => matches(event));
    if (!binding) return;
    event.preventDefault();
    binding[3](event);
  });

  byId("keys").replaceChildren(...table.map(([keys, meaning]) => (
    element("tr", {}, element("th", {}, element("kbd", {}, keys)), element("td", {}, meaning))
  )));
  byId("show-keys").onclick = () => byId("help").showModal();
}
