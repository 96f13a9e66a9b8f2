/** What a mention is, and how it is shown. */

/**
 * @typedef {{start: number, end: number}} Span  code points, from 0, end exclusive
 * @typedef {Object<string, string | null>} Links  by knowledge base; null is NIL
 * @typedef {Span & {type?: string, links?: Links}} Mention
 * @typedef {{before: Mention | null, after: Mention | null}} Change
 */

const HUES = [255, 55, 150, 320, 20, 200, 105, 290];

/** @param {Span} span @returns {string} */
export function spanKey(span) {
  return `${span.start}-${span.end}`;
}

/** @param {Mention} mention @returns {"linked" | "nil" | "unlinked"} */
export function linkState(mention) {
  const links = Object.values(mention.links ?? {});
  return links.some(Boolean) ? "linked" : links.length ? "nil" : "unlinked";
}

/** @param {Mention} mention @returns {string} */
export function linkLabel(mention) {
  const first = Object.values(mention.links ?? {}).find(Boolean);
  return first ?? (linkState(mention) === "nil" ? "NIL" : "Not linked yet");
}

/** @param {string} kb @returns {boolean} */
function isWikimedia(kb) {
  return kb === "wikidata" || kb.endsWith("wiki");
}

/**
 * Add links to a mention. Wikipedias and Wikidata name the same entities, so correcting
 * one of them drops the others, which would still point at the old entity.
 * @param {Mention} mention
 * @param {Links} chosen
 * @returns {Mention}
 */
export function withLinks(mention, chosen) {
  const old = mention.links ?? {};
  const corrects = Object.keys(chosen).some((kb) => isWikimedia(kb) && kb in old && old[kb] !== chosen[kb]);
  const kept = Object.entries(old).filter(([kb]) => !corrects || kb in chosen || !isWikimedia(kb));
  return { ...mention, links: { ...Object.fromEntries(kept), ...chosen } };
}

/**
 * @template {HTMLElement} T
 * @param {T} node
 * @param {string | undefined} type
 * @param {string[]} types  the corpus's
 * @returns {T}
 */
export function coloured(node, type, types) {
  const index = types.indexOf(type);
  if (index < 0) node.classList.add("untyped");
  else node.style.setProperty("--hue", HUES[index % HUES.length] + 17 * Math.floor(index / HUES.length));
  return node;
}
