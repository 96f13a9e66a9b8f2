/** Keeps the editor's parts in step. */

import { byId, counted } from "../dom.js";
import { explain } from "../http.js";
import { Actions } from "./actions.js";
import { bindKeys } from "./keys.js";
import { linkState } from "./mentions.js";
import { Navigator } from "./navigator.js";
import { OfferBar } from "./offer-bar.js";
import { Picker } from "./picker.js";
import { bindPointer } from "./pointer.js";
import { Sidebar } from "./sidebar.js";
import { Store } from "./store.js";
import { Suggestions } from "./suggestions.js";
import { Words } from "./words.js";

const OBSTACLES = {
  offline: "trying again",
  "signed-out": "sign in again in another tab",
  closed: "this text is closed to you for now",
  finished: "reopen the text to save them",
};

export class Editor {
  /**
   * @param {any} data what the page was served with
   * @param {import("./text-view.js").TextView} view
   * @param {import("./painter.js").Painter} painter
   */
  constructor({ layer, history, user, ...corpus }, view, painter) {
    Object.assign(this, { corpus, view, painter, touching: false });
    this.store = new Store(layer, history, user);
    this.words = new Words(this.view.offsets);
    this.suggestions = new Suggestions(this.store, corpus.suggestions, () => this.paint());
    this.actions = new Actions(this.store, this.words, this.suggestions);
    this.navigator = new Navigator(this);
    this.picker = new Picker(this);
    this.sidebar = new Sidebar(this);
    this.offers = new OfferBar(this);
    this.#listen();
    this.#render();
    this.#catchUp();
    const [start, end] = location.hash.slice(1).split("-").map(Number);
    if (this.store.at({ start, end })) this.picker.open({ start, end });
  }

  #listen() {
    const { store } = this;
    store.addEventListener("change", () => {
      this.#catchUp();
      this.#render();
    });
    store.addEventListener("saving", () => {
      this.#catchUp();
      this.#showSaving();
    });
    store.addEventListener("refused", (event) => this.warn(event.detail));
    byId("undo").onclick = () => store.reverse("undo");
    byId("redo").onclick = () => store.reverse("redo");
    byId("finish").onclick = () => this.finish();
    byId("reopen").onclick = () => store.reopen().catch((error) => this.warn(explain(error)));
    byId("alert-close").onclick = () => (byId("alert").hidden = true);
    // A clicked button would keep the focus, and take the next Enter or Space for itself.
    byId("editing").addEventListener("click", (event) => event.detail && document.activeElement.blur());
    addEventListener("scroll", () => this.painter.stale && this.paint(), { passive: true });
    new ResizeObserver(() => this.#render()).observe(this.view.root);
    addEventListener("resize", () => this.paint());
    addEventListener("focus", () => store.refresh());
    bindPointer(this);
    bindKeys(this);
  }

  /** Fetch what the text is usable without. */
  #catchUp() {
    this.suggestions.refresh();
    if (!this.store.editable || this.words.bounds) return;
    this.loadingWords ??= this.words.load(`${this.store.url}/words`).then(() => {
      this.loadingWords = null;
      byId("text").toggleAttribute("data-snaps", Boolean(this.words.bounds));
    });
  }

  /** Whether to take characters as they are, not whole words. @param {MouseEvent} [event] @returns {boolean} */
  isExact(event) {
    return !byId("snap").checked || Boolean(event && (event.altKey || event.ctrlKey || event.metaKey));
  }

  /** However often one action asks for it, the page is drawn once. */
  paint() {
    this.painting ??= Promise.resolve().then(() => {
      this.painting = null;
      this.#draw();
    });
  }

  #draw() {
    const { painter, picker, store, suggestions } = this;
    painter.paint(store.mentions, suggestions.shown, picker.span ?? suggestions.current ?? null);
    this.sidebar.render();
    this.offers.render();
  }

  #showSaving() {
    const { queue, obstacle } = this.store.outbox;
    const waiting = ["waiting", `${counted(queue.length, "change")} not saved yet: ${OBSTACLES[obstacle]}`];
    const [state, words] = !queue.length ? ["saved", "All saved"] : obstacle ? waiting : ["saving", "Saving…"];
    byId("saving").hidden = !this.store.editable && !queue.length;
    byId("saving").dataset.state = state;
    byId("saving").textContent = words;
  }

  #render() {
    const { store } = this;
    const { undo, redo } = store.reversible;
    const own = Boolean(store.layer.writable) && store.layer.kind !== "gold";
    byId("editing").hidden = !store.editable;
    byId("undo").disabled = !undo;
    byId("redo").disabled = !redo;
    byId("finish").hidden = !own || !store.editable;
    byId("finished").hidden = !own || store.editable;
    this.#showSaving();
    queueMicrotask(() => this.picker.render());
    this.paint();
  }

  /** @param {string} message */
  warn(message) {
    byId("alert-text").textContent = message;
    byId("alert").hidden = false;
  }

  /** Why finishing now may be a slip. A text with no links at all is taken as meant. @returns {string | false} */
  #doubt() {
    const { mentions } = this.store;
    const unlinked = mentions.filter((mention) => linkState(mention) === "unlinked").length;
    if (!mentions.length) return "Nothing is marked.";
    return unlinked > 0 && unlinked < mentions.length && `Not linked yet: ${counted(unlinked, "mention")}.`;
  }

  async finish() {
    const button = byId("finish");
    if (button.hidden || button.disabled) return;
    this.picker.close();
    const doubt = this.#doubt();
    if (doubt && !confirm(`${doubt} Finish this text anyway?`)) return;
    button.disabled = true;
    try {
      if (await this.store.finish()) return byId("next").submit();
    } catch (error) {
      this.warn(explain(error));
    }
    button.disabled = false;
  }
}
