/** The one place where the browser's UTF-16 positions and Parallink's code points are converted. */

/**
 * How many of the first `length` indexes pass a test that holds up to some point and not after.
 * @param {number} length
 * @param {(index: number) => boolean} passes
 * @returns {number}
 */
export function countWhile(length, passes) {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Offsets {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    /** UTF-16 positions of the characters that take two units. */
    this.pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (match) => match.index);
  }

  /** @param {number} unit @returns {number} */
  toPoint(unit) {
    return unit - countWhile(this.pairs.length, (i) => this.pairs[i] < unit);
  }

  /** @param {number} point @returns {number} */
  toUnit(point) {
    return point + countWhile(this.pairs.length, (i) => this.pairs[i] - i < point);
  }

  /** @param {import("./mentions.js").Span} span @returns {string} */
  words(span) {
    return this.text.slice(this.toUnit(span.start), this.toUnit(span.end));
  }

  /** @returns {Intl.Segments} */
  get graphemes() {
    return (this.segments ??= new Intl.Segmenter(undefined, { granularity: "grapheme" }).segment(this.text));
  }

  /** @param {number} point @returns {boolean} */
  isGraphemeBound(point) {
    return (this.graphemes.containing(this.toUnit(point))?.index ?? this.text.length) === this.toUnit(point);
  }

  /** The next boundary between graphemes, or the same at the text's ends. @param {number} point @param {1 | -1} direction @returns {number} */
  graphemeBeyond(point, direction) {
    const grapheme = this.graphemes.containing(this.toUnit(point) - (direction < 0));
    return grapheme ? this.toPoint(grapheme.index + (direction > 0 ? grapheme.segment.length : 0)) : point;
  }

  /**
   * The span for a selection: without surrounding spaces, and widened to whole graphemes.
   * @param {number} from  UTF-16
   * @param {number} to  UTF-16
   * @returns {import("./mentions.js").Span | null}
   */
  spanOf(from, to) {
    const blank = (unit) => /[\s\x1c-\x1f\x85\u200b]/.test(this.text[unit]);
    while (from < to && blank(from)) from++;
    while (from < to && blank(to - 1)) to--;
    if (from >= to) return null;
    const last = this.graphemes.containing(to - 1);
    return {
      start: this.toPoint(this.graphemes.containing(from).index),
      end: this.toPoint(last.index + last.segment.length),
    };
  }
}
