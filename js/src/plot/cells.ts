/**
 * A plot gives each item a cell, which is its pixel. Drawing counts items per cell and brushing
 * looks cells up, so both are one plain pass however many items there are. The cell after the
 * last holds the items that are not shown.
 */
import type { Axis } from "../protocol.ts";
import type { Ruler } from "./ruler.ts";

export type Cells = Uint16Array | Uint32Array;

export interface Tally {
  counts: Uint32Array;
  /** One of the items in each occupied cell. */
  items: Uint32Array;
}

/** The items with the lowest and the highest value in each cell, or -1 where there is none. */
export interface Extremes {
  lowest: Int32Array;
  highest: Int32Array;
}

export function placeInPlane(x: Ruler<Axis>, y: Ruler<Axis>, width: number, height: number): Cells {
  const [xs, ys] = [x.axis.values, y.axis.values];
  const cells = new Uint32Array(xs.length);
  for (let i = 0; i < xs.length; i++) {
    const across = x.at(xs[i]);
    const down = y.at(ys[i]);
    cells[i] = across >= 0 && down >= 0 ? (down | 0) * width + (across | 0) : width * height;
  }
  return cells;
}

/** Each group that is shown has a lane, a line of `width` cells; the others' lane is -1. */
export function placeInLanes(
  ruler: Ruler<Axis>,
  width: number,
  lanes: number,
  grouping?: { codes: Int32Array; laneOf: Int32Array },
): Cells {
  const { values } = ruler.axis;
  const nowhere = lanes * width;
  const cells = new (nowhere < 2 ** 16 ? Uint16Array : Uint32Array)(values.length);
  for (let i = 0; i < values.length; i++) {
    const across = ruler.at(values[i]);
    const lane = grouping ? grouping.laneOf[grouping.codes[i]] : 0;
    cells[i] = across >= 0 && lane >= 0 ? lane * width + (across | 0) : nowhere;
  }
  return cells;
}

/** Counts the given items, or all of them, in each of `size` cells. */
export function tally(cells: Cells, size: number, only?: Uint32Array): Tally {
  const counts = new Uint32Array(size + 1);
  const items = new Uint32Array(size + 1);
  // Backwards, so that the first of a list sorted by rank is the one that stands for its cell.
  for (let i = (only ?? cells).length - 1; i >= 0; i--) {
    const item = only ? only[i] : i;
    const cell = cells[item];
    counts[cell] += 1;
    items[cell] = item;
  }
  return { counts: counts.subarray(0, size), items };
}

/** A fence may run through a cell, so no one item can stand for all that are in it. */
export function extremes(cells: Cells, size: number, values: Float32Array): Extremes {
  const [lowest, highest] = [0, 0].map(() => new Int32Array(size + 1).fill(-1));
  const [least, most] = [0, 0].map(() => new Float32Array(size + 1).fill(Number.NaN));
  for (let item = 0; item < cells.length; item++) {
    const cell = cells[item];
    const value = values[item];
    if (!(value >= least[cell])) {
      least[cell] = value;
      lowest[cell] = item;
    }
    if (!(value <= most[cell])) {
      most[cell] = value;
      highest[cell] = item;
    }
  }
  return { lowest, highest };
}

/** As `tally`, without the items, for what is counted again on every move of a brush. */
export function count(cells: Cells, size: number, only: Uint32Array, step = 1): Uint32Array {
  const counts = new Uint32Array(size + 1);
  for (let i = 0; i < only.length; i += step) counts[cells[only[i]]] += 1;
  return counts.subarray(0, size);
}

/** Adds to `picked` the items whose cells are set in `brushed`. */
export function pickCells(cells: Cells, brushed: Uint8Array, picked: Uint8Array): Uint8Array {
  for (let i = 0; i < cells.length; i++) picked[i] |= brushed[cells[i]];
  return picked;
}

export function largest(counts: Uint32Array): number {
  let most = 0;
  for (let i = 0; i < counts.length; i++) if (counts[i] > most) most = counts[i];
  return most;
}
