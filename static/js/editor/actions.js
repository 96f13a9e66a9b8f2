/** The edits that an annotator can make to a span, whichever control or key asked for them. */

import { linkState, sameEntity, spanKey, withLinks } from "./mentions.js";

/** @typedef {import("./mentions.js").Mention} Mention */
/** @typedef {import("./mentions.js").Span} Span */

const MOST_CHANGES = 1000;

export class Actions {
  /**
   * @param {import("./store.js").Store} store
   * @param {import("./words.js").Words} words
   * @param {import("./suggestions.js").Suggestions} suggestions
   */
  constructor(store, words, suggestions) {
    Object.assign(this, { store, words, suggestions });
    /** @type {Span | null} what was edited last */
    this.latest = null;
  }

  /** The span's mention, or a bare one if it is only selected. @param {Span} span @returns {Mention} */
  mentionAt(span) {
    return this.store.at(span) ?? { start: span.start, end: span.end };
  }

  /** Whoever sets a mention has looked at it. Fields that are undefined are taken off. @param {Span} span @param {Partial<Mention> | null} fields @returns {Mention | null} */
  #changed(span, fields) {
    return fields && JSON.parse(JSON.stringify({ ...this.mentionAt(span), unreviewed: undefined, flag: undefined, ...fields }));
  }

  /** @param {Span} span @param {Partial<Mention> | null} fields */
  set(span, fields) {
    const before = this.store.at(span);
    const after = this.#changed(span, fields);
    this.latest = after ?? span;
    this.suggestions.position = this.latest.end;
    if (JSON.stringify(before) !== JSON.stringify(after)) this.store.edit([{ before, after }]);
  }

  /** @param {Span} span @param {Partial<import("./candidates.js").Candidate>} choice */
  link(span, choice) {
    this.set(span, this.#choose(span, choice));
  }

  /** @param {Span} span @param {Partial<import("./candidates.js").Candidate>} choice @returns {Partial<Mention>} */
  #choose(span, choice) {
    const mention = this.mentionAt(span);
    const links = withLinks(mention.links ?? {}, choice.links, choice.source === "unchecked");
    const relinked = linkState(mention) !== "unlinked" && !sameEntity(mention.links, links);
    // Taking a suggestion's entity counts as accepting it, however it was reached.
    const offered = this.suggestions.shownAt(span)?.candidate;
    const taken = offered && (offered === choice || sameEntity(offered.links, links));
    const suggested = (this.store.layer.kind !== "gold" && (taken || (!relinked && mention.suggested))) || undefined;
    const type = (relinked || choice.item ? (choice.type ?? mention.type) : (mention.type ?? choice.type)) ?? undefined;
    if (!this.store.marks) return { links, ...(relinked && { nil_name: undefined }) };
    if (!this.store.links) return { type, suggested };
    if (choice.item) this.suggestions.place(choice.item);
    return { links, type, suggested, ...(relinked && { nil_name: undefined }), ...choice.extras };
  }

  /** One edit, so one undo. @param {import("./suggestions.js").Suggestion[]} suggestions @param {Mention[]} unreviewed */
  acceptAll(suggestions, unreviewed) {
    const changes = [
      ...suggestions.map((span) => ({ before: null, after: this.#changed(span, this.#choose(span, span.candidate)) })),
      ...unreviewed.map((before) => ({ before, after: this.#changed(before, {}) })),
    ];
    this.store.edit(changes.slice(0, MOST_CHANGES));
  }

  /** @param {import("./suggestions.js").Suggestion} suggestion */
  accept(suggestion) {
    this.link(suggestion, suggestion.candidate);
  }

  /** @param {import("./suggestions.js").Suggestion} suggestion */
  dismiss({ start, end }) {
    this.suggestions.position = end;
    this.suggestions.drop({ start, end });
    this.store.dismiss({ start, end });
  }

  /**
   * Give a linked mention's labels to its repeats. Those that are linked already, or that overlap
   * another mention or lie in a longer suggestion, are left as they are.
   * @param {Span | null} span
   * @returns {import("./mentions.js").Change[]}
   */
  repeatChanges(span) {
    const model = span && this.store.at(span);
    if (!model || (linkState(model) === "unlinked" && this.store.links)) return [];
    const longer = this.suggestions.shown.filter(({ start, end }) => end - start > model.end - model.start);
    const inLonger = (other) => longer.some(({ start, end }) => start <= other.start && end >= other.end);
    return this.words.repeats(model).slice(0, MOST_CHANGES).flatMap((other) => {
      const before = this.store.at(other);
      if (!before && this.suggestions.dropped.has(spanKey(other))) return [];
      if (before ? linkState(before) !== "unlinked" || !this.store.links : !this.store.marks || this.store.overlaps(other) || inLonger(other)) return [];
      return { before, after: JSON.parse(JSON.stringify({ ...other, type: this.store.marks ? model.type : undefined, ...before, links: model.links })) };
    });
  }

  /** One edit, so one undo. @param {Span | null} span */
  linkRepeats(span) {
    const changes = this.repeatChanges(span);
    if (changes.length) this.store.edit(changes);
  }
}
