import { format } from "d3-format";
import { scaleLinear, scaleUtc } from "d3-scale";
import type { Axis } from "../protocol.ts";

/** The strip at each end of an axis where points beyond the bulk sit. */
export const GUTTER = 16;

export type Range = [number, number];

/** Maps an axis's centred values to pixels between `from` and `to`, in either direction. */
export class Ruler {
  readonly axis: Axis;
  readonly low: number;
  readonly high: number;
  /** The pixels of `low` and `high`. */
  readonly start: number;
  readonly end: number;
  readonly #slope: number;
  readonly #below: number;
  readonly #above: number;

  /** Once zoomed, what lies beyond the range is hidden rather than parked in the gutters. */
  constructor(axis: Axis, from: number, to: number, zoom?: Range) {
    const gutter = Math.sign(to - from) * GUTTER;
    this.axis = axis;
    [this.low, this.high] = zoom ?? axis.domain;
    this.start = from + gutter;
    this.end = to - gutter;
    this.#slope = (this.end - this.start) / (this.high - this.low);
    this.#below = zoom ? Number.NaN : from + gutter / 2;
    this.#above = zoom ? Number.NaN : to - gutter / 2;
  }

  /** NaN for a value that is missing or hidden. */
  at(value: number): number {
    if (value < this.low) return this.#below;
    if (value > this.high) return this.#above;
    return this.start + (value - this.low) * this.#slope;
  }

  /** The pixel of a value in the user's units, held within the range. */
  held(value: number): number {
    return this.at(Math.min(this.high, Math.max(this.low, value - this.axis.centre)));
  }

  shows(value: number): boolean {
    return this.side(value - this.axis.centre) === 0 && !Number.isNaN(value);
  }

  /** -1 below the range, 1 above it, otherwise 0. */
  side(value: number): number {
    return Number(value > this.high) - Number(value < this.low);
  }

  /** The range between two pixels, kept wide enough for 32-bit values to resolve. */
  between(first: number, second: number): Range {
    const [a, b] = [first, second].map((pixel) => this.low + (pixel - this.start) / this.#slope);
    const tooNarrow = Math.abs(a - b) <= 1e-6 * Math.max(Math.abs(a), Math.abs(b));
    return tooNarrow ? [this.low, this.high] : [Math.min(a, b), Math.max(a, b)];
  }

  ticks(spacing: number): { pixel: number; text: string }[] {
    const count = Math.max(2, Math.abs(this.end - this.start) / spacing);
    const domain = [this.low + this.axis.centre, this.high + this.axis.centre];
    if (this.axis.isTime) {
      const scale = scaleUtc().domain(domain);
      const words = scale.tickFormat();
      return scale.ticks(count).map((time) => ({ pixel: this.held(+time), text: words(time) }));
    }
    const scale = scaleLinear().domain(domain);
    const size = Math.max(...domain.map(Math.abs));
    const plain = size < 1e4 && size >= 1e-3;
    const needsManyDigits = size > 1e3 * (this.high - this.low);
    const words = plain
      ? scale.tickFormat(count)
      : format(size < 1 ? ".12~e" : needsManyDigits ? ",.16~r" : ".6~s");
    return scale
      .ticks(count)
      .map((value) => ({ pixel: this.held(value), text: value === 0 ? "0" : words(value) }));
  }
}
