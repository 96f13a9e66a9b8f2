/** Lays out several texts side by side, with a row for each aligned group. */

import { byId, element } from "../dom.js";
import { TextView } from "./text-view.js";

const MANY_ROWS = 100;

/**
 * Runs of sentences that follow each other. Each takes what lies before the next, so that no character is hidden.
 * @param {number[]} numbers
 * @param {[number, number][]} sentences
 * @returns {import("./mentions.js").Span[]}
 */
function passages(numbers, sentences) {
  const found = [];
  for (const number of numbers.toSorted((a, b) => a - b)) {
    const [start, end] = [number ? sentences[number][0] : 0, sentences[number + 1]?.[0] ?? Infinity];
    if (found.at(-1)?.end === start) found.at(-1).end = end;
    else found.push({ start, end });
  }
  return found;
}

/** @param {{panes: any[], groups: Object<string, number[]>[]}} data @returns {TextView[]} */
export function columnsLayOut({ panes, groups }) {
  const views = panes.map(({ layer, direction }) => new TextView(layer.text.content, direction));
  const rows = document.createDocumentFragment();
  for (const [place, group] of groups.entries()) {
    const cells = panes.map(({ layer: { text } }, index) => {
      const cell = element("div", { className: "cell", lang: text.language });
      cell.dataset.pane = index;
      for (const passage of passages(group[text.language] ?? [], text.sentences)) views[index].add(cell, passage);
      return cell;
    });
    const hidden = cells.every((cell) => !cell.firstChild);
    rows.append(element("div", { className: "group", id: `group-${place}`, hidden }, element("span", { className: "place" }, String(place + 1)), ...cells));
  }
  byId("sheet").style.setProperty("--columns", panes.length);
  byId("text").classList.toggle("many", groups.length > MANY_ROWS);
  byId("text").replaceChildren(rows);
  return views;
}
