/** Shows the texts and their highlights first, and only then loads what edits them. */

import { byId } from "../dom.js";
import { Painter } from "./painter.js";
import { TextView } from "./text-view.js";

const data = JSON.parse(byId("editor-data").textContent);
const views = data.groups
  ? (await import("./columns.js")).columnsLayOut(data)
  : data.panes.map(({ layer, direction }) => new TextView(layer.text.content, direction).fill(byId("text")));
const painters = views.map((view) => new Painter(byId("marks"), view, data.types));
painters.forEach((painter, index) => painter.paint(data.panes[index].layer.mentions, [], null));

// A tab in the background has no frames, but may have edits to send.
await new Promise((resume) => (document.hidden ? resume() : requestAnimationFrame(() => setTimeout(resume))));
const [{ Editor }, parallel] = await Promise.all([import("./editor.js"), data.groups && import("./rows.js")]);
new Editor(data, painters, parallel?.Rows);
