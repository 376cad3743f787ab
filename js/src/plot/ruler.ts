import { format } from "d3-format";
import { scaleLinear, scaleUtc } from "d3-scale";
import type { Span } from "../protocol.ts";
import { elided } from "../text.ts";
import { back, brief, forward, roundValues } from "./scale.ts";

/** The strip at each end of an axis where points beyond the bulk sit. */
export const GUTTER = 12;
const [SHORTEST_LEVEL, LONGEST_LEVEL] = [4, 12];
export const LETTER_WIDTH = 6;

export type Range = [number, number];

export interface Tick {
  pixel: number;
  text: string;
}

/** Maps an axis's centred values to pixels between `from` and `to`, in either direction. */
export class Ruler<A extends Span = Span> {
  readonly axis: A;
  readonly low: number;
  readonly high: number;
  /** The pixels of `low` and `high`. */
  readonly start: number;
  readonly end: number;
  readonly slope: number;
  /** The pixels of what lies beyond the range. */
  readonly below: number;
  readonly above: number;

  /** Once zoomed, what lies beyond the range is hidden rather than parked in the gutters. */
  constructor(axis: A, from: number, to: number, zoom?: Range, gutterWidth = GUTTER) {
    const gutter = Math.sign(to - from) * gutterWidth;
    this.axis = axis;
    [this.low, this.high] = zoom ?? axis.domain;
    this.start = from + gutter;
    this.end = to - gutter;
    this.slope = (this.end - this.start) / (this.high - this.low);
    this.below = zoom ? Number.NaN : from + gutter / 2;
    this.above = zoom ? Number.NaN : to - gutter / 2;
  }

  /** NaN for a value that is missing or hidden. */
  at(value: number): number {
    if (value < this.low) return this.below;
    if (value > this.high) return this.above;
    return this.start + (value - this.low) * this.slope;
  }

  valueAt(pixel: number): number {
    return this.low + (pixel - this.start) / this.slope;
  }

  /** A value in the user's units, as the axis holds its own. */
  centred(value: number): number {
    return forward(this.axis.scale, value) - this.axis.centre;
  }

  /** The reverse of `centred`. */
  inUnits(value: number): number {
    return back(this.axis.scale, value + this.axis.centre);
  }

  /** The pixel of a value in the user's units, held within the range. */
  held(value: number): number {
    return this.at(Math.min(this.high, Math.max(this.low, this.centred(value))));
  }

  shows(value: number): boolean {
    return this.side(this.centred(value)) === 0 && !Number.isNaN(value);
  }

  /** -1 below the range, 1 above it, otherwise 0. */
  side(value: number): number {
    return Number(value > this.high) - Number(value < this.low);
  }

  /** The range between two pixels, kept wide enough for 32-bit values to resolve. */
  between(first: number, second: number): Range {
    const [a, b] = [first, second].map((pixel) => this.valueAt(pixel));
    const tooNarrow = Math.abs(a - b) <= 1e-6 * Math.max(Math.abs(a), Math.abs(b));
    return tooNarrow ? [this.low, this.high] : [Math.min(a, b), Math.max(a, b)];
  }

  /** In the order of their values, about `spacing` pixels apart. */
  ticks(spacing: number): Tick[] {
    const count = Math.max(2, Math.abs(this.end - this.start) / spacing);
    const domain = [this.low, this.high].map((value) => this.inUnits(value));
    if (this.axis.levels) return this.#levelTicks();
    if (this.axis.isTime) {
      const scale = scaleUtc().domain(domain);
      return scale.ticks(count).map((time) => ({ pixel: this.held(+time), text: timeTick(time) }));
    }
    const curved = this.#curvedTicks(domain, 0.7 * spacing);
    if (curved.length >= Math.min(3, count)) return curved;
    const scale = scaleLinear().domain(domain);
    const size = Math.max(...domain.map(Math.abs));
    const plain = size < 1e4 && size >= 1e-3;
    const needsManyDigits = size > 1e3 * (domain[1] - domain[0]);
    const words = plain
      ? scale.tickFormat(count, "f")
      : format(size < 1 ? ".12~e" : needsManyDigits ? ".16~r" : ".6~s");
    return scale
      .ticks(count)
      .map((value) => ({ pixel: this.held(value), text: value === 0 ? "0" : words(value) }));
  }

  #curvedTicks([low, high]: number[], least: number): Tick[] {
    const { scale } = this.axis;
    if (scale?.kind !== "log") return [];
    const every = Math.ceil(least / Math.abs(this.slope * Math.LN10));
    const kept: number[] = [];
    for (const value of roundValues(scale, low, high, every).flat()) {
      const apart = (other: number) => Math.abs(this.held(other) - this.held(value)) >= least;
      if (kept.every(apart)) kept.push(value);
    }
    return kept
      .sort((a, b) => a - b)
      .map((value) => ({ pixel: this.held(value), text: brief(value) }));
  }

  #levelTicks(): Tick[] {
    // Side by side, each name has only its own level's width.
    const room = this.slope > 0 ? Math.floor(this.slope / LETTER_WIDTH) - 1 : LONGEST_LEVEL;
    return (this.axis.levels ?? [])
      .map(({ name, from, to }) => ({
        pixel: this.at((from + to) / 2),
        text: elided(name, Math.max(SHORTEST_LEVEL, room)),
      }))
      .filter(({ pixel }) => !Number.isNaN(pixel));
  }
}

const MONTH = new Intl.DateTimeFormat("en-US", { month: "short", timeZone: "UTC" });

/** The finest part of a time that is not at its start. */
function timeTick(time: Date): string {
  const clock = time.toISOString().slice(-13, -1);
  if (clock !== "00:00:00.000") return clock.replace(/(:00)?\.000$/, "");
  if (time.getUTCDate() > 1) return `${time.getUTCDate()} ${MONTH.format(time)}`;
  return time.getUTCMonth() ? MONTH.format(time) : String(time.getUTCFullYear());
}
