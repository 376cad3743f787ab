/** Finds readings on a timeline. A *place* is a position in its arrays. */
import type { Timeline } from "../protocol.ts";
import type { Range, Ruler } from "./ruler.ts";

/** The places from the first up to the second, all in one series. */
export type Run = [number, number];

/** The readings of one pixel's width. */
export interface Bucket {
  x: number;
  first: number;
  last: number;
  low: number;
  high: number;
  /** Whether a line leads to it from the bucket before. */
  joined: boolean;
}

/** A line breaks at a pause of this many usual steps, if that is wide enough to see. */
const PAUSE_STEPS = 8;
const PAUSE_PIXELS = 3;

const knownPlaces = new WeakMap<Timeline, Int32Array>();

/** Per item, its place, or -1 if it has no time. */
export function placesOf(timeline: Timeline, size: number): Int32Array {
  let places = knownPlaces.get(timeline);
  if (!places) {
    const { items } = timeline;
    places = new Int32Array(size).fill(-1);
    for (let place = 0; place < items.length; place++) places[items[place]] = place;
    knownPlaces.set(timeline, places);
  }
  return places;
}

/** The first place in a run whose value is at least `value`, or the run's end. */
export function firstFrom(sorted: ArrayLike<number>, [from, to]: Run, value: number): number {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function seriesAt({ starts }: Timeline, place: number): number {
  return firstFrom(starts, [0, starts.length], place + 1) - 1;
}

export function runOf({ starts }: Timeline, series: number): Run {
  return [starts[series], starts[series + 1]];
}

/** The part of a run in a window of time, and `more` places on each side. */
export function within({ times }: Timeline, run: Run, [low, high]: Range, more = 0): Run {
  const from = firstFrom(times, run, low);
  let to = firstFrom(times, run, high);
  while (to < run[1] && times[to] === high) to += 1;
  return [Math.max(run[0], from - more), Math.min(run[1], to + more)];
}

export function nearestPlace({ times }: Timeline, run: Run, time: number): number {
  const after = Math.min(run[1] - 1, firstFrom(times, run, time));
  return after > run[0] && time - times[after - 1] < times[after] - time ? after - 1 : after;
}

/** Whether the series come one after another, as lots do, and so can share a plot. */
export function takeTurns({ times, starts, domain }: Timeline): boolean {
  let covered = 0;
  for (let series = 0; series + 1 < starts.length; series++) {
    const [from, to] = [starts[series], starts[series + 1]];
    if (to > from) covered += Math.min(domain[1], times[to - 1]) - Math.max(domain[0], times[from]);
  }
  return covered <= domain[1] - domain[0];
}

/** A stretch with `margin` times its length on each side, and at least `steps` usual steps in all. */
export function surroundings(timeline: Timeline, [from, to]: Range, margin: number, steps: number) {
  const { step, domain } = timeline;
  const width = Math.max((to - from) * (1 + 2 * margin), steps * step);
  // A stray time lies outside the domain, where it is shown at the edge.
  if (width >= domain[1] - domain[0] || to < domain[0] || from > domain[1]) return undefined;
  const low = Math.max(domain[0], Math.min(domain[1] - width, (from + to - width) / 2));
  return [low, low + width] as Range;
}

/** A run's values by pixel, which is all that a line through them needs. NaN where all are missing. */
export function buckets(timeline: Timeline, run: Run, values: Float32Array, x: Ruler): Bucket[] {
  const { times, items, step } = timeline;
  const pause = Math.max(PAUSE_STEPS * step, PAUSE_PIXELS / x.slope);
  const found: Bucket[] = [];
  for (let place = run[0]; place < run[1]; ) {
    const pixel = x.start + (times[place] - x.low) * x.slope;
    const next = firstFrom(times, [place + 1, run[1]], x.valueAt(Math.floor(pixel) + 1));
    const after = found.length > 0 && !Number.isNaN(found[found.length - 1].low);
    const joined = after && times[place] - times[place - 1] <= pause;
    let [first, last, low, high] = [Number.NaN, Number.NaN, Number.NaN, Number.NaN];
    for (; place < next; place++) {
      const value = values[items[place]];
      if (Number.isNaN(value)) continue;
      if (Number.isNaN(first)) first = low = high = value;
      else if (value < low) low = value;
      else if (value > high) high = value;
      last = value;
    }
    found.push({ x: pixel, first, last, low, high, joined: joined && !Number.isNaN(low) });
  }
  return found;
}
