/** The box under a selection or mention, where it gets its type and link. */

import { byId, element } from "../dom.js";
import { CandidateList } from "./candidates.js";
import { coloured, linkState, withLinks } from "./mentions.js";

/** @typedef {import("./mentions.js").Mention} Mention */
/** @typedef {import("./mentions.js").Span} Span */

export class Picker {
  /**
   * @param {import("./store.js").Store} store
   * @param {import("./text-view.js").TextView} view
   * @param {{types: string[], knowledgeBases: string[], kbLabels: Object<string, string>}} corpus
   * @param {() => void} onMove  called when it opens or closes
   */
  constructor(store, view, corpus, onMove) {
    Object.assign(this, { store, view, corpus, onMove, root: byId("picker"), search: byId("search") });
    /** @type {Span | null} A selection becomes a mention only with its first choice. */
    this.span = null;
    this.candidates = new CandidateList(byId("candidates"), `${store.url}/candidates`, (candidate) => {
      this.link(candidate.links, candidate.type);
    });
    this.search.addEventListener("input", () => {
      this.typed = true;
      this.#find();
    });
    byId("nil").onclick = () => this.nil();
    byId("remove").onclick = () => this.remove();
    byId("done").onclick = () => this.confirm();
    byId("picker-close").onclick = () => this.close();
  }

  /** @returns {Mention} */
  get mention() {
    return this.store.at(this.span) ?? { start: this.span.start, end: this.span.end };
  }

  /** @param {Span} span */
  open(span) {
    Object.assign(this, { span, typed: false });
    this.search.value = "";
    this.candidates.clear();
    this.root.hidden = false;
    this.render();
    // On a touch screen, focusing the field would cover the text with a keyboard.
    const typing = this.store.editable && matchMedia("(pointer: fine)").matches;
    (typing ? this.search : this.root).focus({ preventScroll: true });
    this.root.scrollIntoView({ block: "nearest" });
    if (this.store.editable) this.#find();
    this.onMove();
  }

  close() {
    if (!this.span) return;
    this.span = null;
    this.candidates.clear();
    if (this.root.contains(document.activeElement)) document.activeElement.blur();
    this.root.hidden = true;
    this.onMove();
  }

  #find() {
    const query = this.search.value.trim();
    this.candidates.search(query || this.view.offsets.words(this.span), Boolean(query));
  }

  /** @param {Mention | null} after */
  #save(after) {
    const before = this.store.at(this.span);
    if (JSON.stringify(before) !== JSON.stringify(after)) this.store.edit([{ before, after }]);
  }

  /** Stay open while the mention still lacks its type or its link. */
  #closeIfComplete() {
    const typed = this.mention.type || !this.corpus.types.length;
    if (typed && linkState(this.mention) !== "unlinked") this.close();
  }

  /** Choosing a mention's type again takes it off. @param {string | undefined} chosen */
  setType(chosen) {
    if (!chosen) return;
    const { type, ...rest } = this.mention;
    this.#save(type === chosen ? rest : { ...rest, type: chosen });
    if (matchMedia("(pointer: fine)").matches) this.search.focus();
    this.#closeIfComplete();
  }

  /** @param {import("./mentions.js").Links} links @param {string | null} [usualType] */
  link(links, usualType) {
    const mention = withLinks(this.mention, links);
    this.#save(usualType && !mention.type ? { ...mention, type: usualType } : mention);
    this.search.value = "";
    this.candidates.current = -1;
    this.#closeIfComplete();
  }

  /** @param {string} [kb] */
  nil(kb = this.corpus.knowledgeBases[0]) {
    this.link({ [kb]: null });
  }

  remove() {
    this.#save(null);
    this.close();
  }

  /** Take the highlighted link, or else keep the mention as it is. */
  confirm() {
    if (!this.store.editable) return this.close();
    if (this.candidates.current >= 0) return this.candidates.choose(this.candidates.current);
    this.#save(this.mention);
    this.close();
  }

  render() {
    if (!this.span) return;
    const { mention, store, corpus } = this;
    const exists = Boolean(store.at(this.span));
    byId("picker-words").textContent = this.view.offsets.words(this.span).slice(0, 200);
    byId("picker-editing").hidden = !store.editable;
    byId("remove").hidden = !exists;
    byId("done").textContent = exists ? "Done" : "Mark only";
    const types = new Set([...(store.editable ? corpus.types : []), mention.type].filter(Boolean));
    byId("types").replaceChildren(...[...types].map((type, index) => this.#typeButton(type, index)));
    const kbs = new Set([...(exists && store.editable ? corpus.knowledgeBases : []), ...Object.keys(mention.links ?? {})]);
    byId("links").replaceChildren(...[...kbs].map((kb) => this.#linkRow(kb)));
    byId("types").hidden = !types.size;
    byId("links").hidden = !kbs.size;
    this.#place();
  }

  /** @param {string} type @param {number} index @returns {HTMLElement} */
  #typeButton(type, index) {
    const editable = this.store.editable;
    const button = element(
      "button",
      { className: "small type-colour", ariaPressed: String(type === this.mention.type), onclick: () => editable && this.setType(type) },
      type,
      editable && index < Math.min(9, this.corpus.types.length) && element("kbd", { ariaHidden: "true" }, `⇧${index + 1}`),
    );
    return coloured(button, type, this.corpus.types);
  }

  /** @param {string} kb @returns {HTMLElement} */
  #linkRow(kb) {
    const { [kb]: given, ...others } = this.mention.links ?? {};
    const action = given === undefined
      ? element("button", { className: "link", onclick: () => this.nil(kb) }, "Not in it")
      : element("button", { className: "link", onclick: () => this.#save({ ...this.mention, links: others }) }, "Unlink");
    return element(
      "li",
      { className: "row small" },
      element("span", { className: "muted nowrap" }, this.corpus.kbLabels[kb] ?? kb),
      element("span", { className: "grow" }, element("bdi", {}, given === undefined ? "–" : (given ?? "NIL"))),
      this.store.editable && action,
    );
  }

  #place() {
    const sheet = this.root.offsetParent.getBoundingClientRect();
    const box = this.view.boxes(this.span).at(-1) ?? sheet;
    const left = Math.max(0, Math.min(box.left - sheet.left - 14, sheet.width - this.root.offsetWidth));
    Object.assign(this.root.style, { left: `${left}px`, top: `${box.bottom - sheet.top + 14}px` });
  }
}
