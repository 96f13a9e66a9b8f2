/** Shows the text and its highlights first, and only then loads what edits them. */

import { byId } from "../dom.js";
import { Painter } from "./painter.js";
import { TextView } from "./text-view.js";

const data = JSON.parse(byId("editor-data").textContent);
const view = new TextView(byId("text"), data.layer.text.content, data.direction);
const painter = new Painter(byId("marks"), view, data.types);
painter.paint(data.layer.mentions, [], null);

// A tab in the background has no frames, but may have edits to send.
await new Promise((resume) => (document.hidden ? resume() : requestAnimationFrame(() => setTimeout(resume))));
const { Editor } = await import("./editor.js");
new Editor(data, view, painter);
