/** The lists beside the text: its mentions, and what has been done to them. */

import { byId, counted, element } from "../dom.js";
import { coloured, linkLabel, linkState, spanKey } from "./mentions.js";

/** @typedef {import("./mentions.js").Mention} Mention */

const MOST_LISTED = 150;
const STEPS = { finish: "Finished the text", reopen: "Reopened the text", unsettle: "Reopened a dispute" };

export class Sidebar {
  /**
   * @param {import("./store.js").Store} store
   * @param {import("./offsets.js").Offsets} offsets
   * @param {string[]} types
   * @param {(mention: Mention) => void} onChoose
   */
  constructor(store, offsets, types, onChoose) {
    Object.assign(this, { store, offsets, types, onChoose });
    byId("history-box").addEventListener("toggle", () => this.#history());
  }

  /** A long text lists only the mentions near the window. @param {Mention[]} near @param {object | null} active */
  render(near, active) {
    const all = this.store.mentions;
    const unlinked = all.filter((mention) => linkState(mention) === "unlinked").length;
    byId("mention-count").textContent = counted(all.length, "mention");
    Object.assign(byId("unlinked-count"), { textContent: `${unlinked} not linked`, hidden: !unlinked });
    byId("first-steps").hidden = all.length > 0 || !this.store.editable;
    const listed = all.length > MOST_LISTED ? near.slice(0, MOST_LISTED) : all;
    byId("mentions").replaceChildren(...listed.map((mention) => this.#row(mention, active)));
    this.#history();
  }

  /** @param {Mention} mention @param {object | null} active @returns {HTMLElement} */
  #row(mention, active) {
    const button = element(
      "button",
      { onclick: () => this.onChoose(mention), ariaCurrent: active && spanKey(active) === spanKey(mention) ? "true" : null },
      element(
        "span",
        { className: "two-lines" },
        element("bdi", {}, this.offsets.words(mention).slice(0, 200)),
        element("bdi", { className: "muted small" }, linkLabel(mention)),
      ),
      mention.type && coloured(element("span", { className: "type-colour" }, mention.type.slice(0, 14)), mention.type, this.types),
    );
    return element("li", {}, button);
  }

  #history() {
    const box = byId("history-box");
    box.hidden = !this.store.history.length;
    if (!box.open) return;
    byId("history").replaceChildren(...this.store.history.toReversed().map((entry) => {
      const time = new Date(entry.created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      return element("li", {}, this.#describe(entry), element("div", { className: "muted" }, `${entry.author}, ${time}`));
    }));
  }

  /** @param {import("./store.js").Entry} entry @returns {string} */
  #describe({ action, changes }) {
    if (STEPS[action]) return STEPS[action];
    if (changes.length > 1) return `${action === "undo" ? "Undid" : "Changed"} ${counted(changes.length, "mention")}`;
    const { before, after } = changes[0];
    const words = `“${this.offsets.words(after ?? before).slice(0, 60)}”`;
    const labels = after ? [after.type, linkLabel(after)].filter(Boolean).join(", ") : "";
    const what = !after ? `Removed ${words}` : `${before ? "Changed" : "Marked"} ${words}: ${labels}`;
    return action === "edit" ? what : `${what} (${action === "undo" ? "undo" : "dispute"})`;
  }
}
