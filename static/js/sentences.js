/** Opens a sentence for rewording, splitting or joining. */

import { byId } from "./dom.js";

/** @type {{words: string, start: number} | null} the sentence as it is stored */
let opened = null;

function showButtons() {
  const { value, defaultValue, form } = byId("wording");
  for (const button of form.querySelectorAll("[data-when]")) button.disabled = (button.dataset.when === "same") !== (value === defaultValue);
}

/** The cursor as an offset in the text. The field has made each CR LF one character. @returns {number} */
function cursor() {
  const { value, selectionStart } = byId("wording");
  const before = opened.words.match(/\r\n|./gsu).slice(0, [...value.slice(0, selectionStart)].length);
  return opened.start + [...before.join("")].length;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-close]")) return byId("rewording").close();
  if (target.matches("#rewording [name=edit]")) target.form.elements.at.value = cursor();
  if (!target.matches("[data-sentence]")) return;
  const { lang } = target.closest("td");
  const { elements } = byId("wording").form;
  opened = { words: JSON.parse(target.dataset.words), start: Number(target.dataset.start) };
  elements.language.value = lang;
  elements.sentence.value = target.dataset.sentence;
  const shown = opened.words.replace(/\r\n?/g, "\n");
  Object.assign(elements.text, { defaultValue: shown, value: shown, lang, dir: target.dir });
  showButtons();
  byId("rewording").showModal();
});

document.addEventListener("input", ({ target }) => target.id === "wording" && showButtons());
