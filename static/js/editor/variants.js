/** Which mentions are strict. It mirrors `corpora/variants.py`, so that an edit shows at once. */

/** @typedef {import("./mentions.js").Mention} Mention */

export const OVERRIDES = { rule: undefined, strict: ["strict", "relaxed"], relaxed: ["relaxed"] };

/** @param {Mention[]} mentions in reading order, outer ones first @param {string[]} strictTypes @returns {Set<Mention>} */
export function strictAmong(mentions, strictTypes) {
  const types = new Set(strictTypes.map((type) => type.toLowerCase()));
  const strict = new Set();
  let reach = 0;
  for (const mention of mentions) {
    if (mention.variants ? mention.variants.includes("strict") : mention.end > reach && types.has(mention.type?.toLowerCase())) {
      strict.add(mention);
      reach = Math.max(reach, mention.end);
    }
  }
  return strict;
}

/** @param {Mention} mention @returns {keyof OVERRIDES} */
export function overrideOf({ variants }) {
  return !variants ? "rule" : variants.includes("strict") ? "strict" : "relaxed";
}
