/** Starts the editor and keeps its parts in step. */

import { byId, counted } from "../dom.js";
import { explain } from "../http.js";
import { bindKeys } from "./keys.js";
import { spanKey } from "./mentions.js";
import { Painter } from "./painter.js";
import { Picker } from "./picker.js";
import { bindPointer } from "./pointer.js";
import { Sidebar } from "./sidebar.js";
import { Store } from "./store.js";
import { TextView } from "./text-view.js";

const data = JSON.parse(byId("editor-data").textContent);
const store = new Store(data.layer, data.history, data.user);
const view = new TextView(byId("text"), data.layer.text.content, data.direction);
const painter = new Painter(byId("marks"), view, data.types);
const picker = new Picker(store, view, data, paint);
const sidebar = new Sidebar(store, view.offsets, data.types, (mention) => picker.open(mention));

function paint() {
  painter.paint(store.mentions, picker.span);
  sidebar.render(painter.near, picker.span);
}

function showSaving() {
  const { queue, obstacle } = store.outbox;
  const waiting = `${counted(queue.length, "change")} not saved yet`;
  const [state, words] = !queue.length ? ["saved", "All saved"]
    : obstacle === "offline" ? ["waiting", `${waiting}: trying again`]
    : obstacle === "signed-out" ? ["waiting", `${waiting}: sign in again in another tab`]
    : ["saving", "Saving…"];
  byId("saving").dataset.state = state;
  byId("saving").textContent = words;
}

function render() {
  const { undo, redo } = store.reversible;
  const own = Boolean(store.layer.writable) && store.layer.kind !== "gold";
  byId("editing").hidden = !store.editable;
  byId("undo").disabled = !undo;
  byId("redo").disabled = !redo;
  byId("finish").hidden = !own || !store.editable;
  byId("finished").hidden = !own || store.editable;
  showSaving();
  picker.render();
  paint();
}

/** @param {string} message */
function warn(message) {
  byId("alert-text").textContent = message;
  byId("alert").hidden = false;
}

async function finish() {
  const button = byId("finish");
  if (button.hidden || button.disabled) return;
  button.disabled = true;
  picker.close();
  try {
    if (await store.conclude("finish")) return byId("next").submit();
  } catch (error) {
    warn(explain(error));
  }
  button.disabled = false;
}

/** @param {number} by */
function step(by) {
  const { mentions } = store;
  if (!mentions.length) return;
  const open = mentions.findIndex((mention) => picker.span && spanKey(mention) === spanKey(picker.span));
  picker.open(mentions.at(open < 0 ? Math.min(by, 0) : (open + by) % mentions.length));
}

store.addEventListener("change", render);
store.addEventListener("saving", showSaving);
store.addEventListener("refused", (event) => warn(event.detail));
byId("undo").onclick = () => store.reverse("undo");
byId("redo").onclick = () => store.reverse("redo");
byId("finish").onclick = finish;
byId("reopen").onclick = () => store.conclude("reopen").then(() => store.refresh(), (error) => warn(explain(error)));
byId("alert-close").onclick = () => (byId("alert").hidden = true);
addEventListener("scroll", () => painter.stale && paint(), { passive: true });
addEventListener("resize", render);
addEventListener("focus", () => store.refresh());
bindPointer({ view, painter, picker, store });
bindKeys({ picker, store, finish, step });
render();
