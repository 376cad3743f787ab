/** Draws one box plot: its box, whiskers and fences, the points beyond, and the selection. */
import type { Column, Fences } from "../protocol.ts";
import { drawFence, type Label, limitText, writeInRow } from "./axes.ts";
import { type Extremes, largest } from "./cells.ts";
import { type Context, circle, crisp, diamond, paint, pointer, segment } from "./marks.ts";
import type { Palette } from "./palette.ts";
import type { Ruler } from "./ruler.ts";

const MOST_SELECTED_DOTS = 30;
const BAR = 3;
const TICK_SPACING = 34;
/** The height of the line of numbers under a column's lanes. */
export const SCALE_HEIGHT = 12;
/** The kernel's logarithm and the browser's may differ in the last place. */
const LOG_SLACK = 1e-12;

export interface Lane {
  fences: Fences | undefined;
  group: number;
  ruler: Ruler<Column>;
  /** Of each pixel of this lane. */
  extremes: Extremes;
  /** The flagged items in each pixel, where there are no fences to say what is odd. */
  flagged?: Uint32Array;
  /** The cells with a finding in each pixel, which may lie inside the fences. */
  blamed?: Uint32Array;
  middle: number;
  height: number;
}

export function drawLane(ctx: Context, palette: Palette, lane: Lane): void {
  drawFences(ctx, palette, lane);
  drawBox(ctx, palette, lane);
  drawPoints(ctx, palette, lane);
}

/** The values under a column's last lane. Its fences come first, if it has only one pair. */
export function drawScale(ctx: Context, palette: Palette, lane: Lane): void {
  const { ruler, fences, middle, height } = lane;
  const bounds = fences?.lower.length === 1 ? [fences.upper[0], fences.lower[0]] : [];
  const lettered = bounds
    .filter((value) => ruler.shows(value))
    .map(
      (value): Label => ({
        pixel: ruler.held(value),
        text: limitText(ruler, value),
        colour: palette["flag-text"],
      }),
    );
  const row = { y: middle + height / 2 + 4, left: 0, right: lane.extremes.lowest.length };
  writeInRow(ctx, palette, [...lettered, ...ruler.ticks(TICK_SPACING)], row, 9);
}

/** Dots for a few selected items, and their distribution for many. */
export function drawSelection(
  ctx: Context,
  palette: Palette,
  { middle, height }: { middle: number; height: number },
  counts: Uint32Array,
) {
  if (counts.reduce((sum, count) => sum + count, 0) <= MOST_SELECTED_DOTS) {
    counts.forEach((count, pixel) => {
      if (!count) return;
      const style = { fill: palette.select, stroke: palette.surface };
      paint(ctx, style, () => circle(ctx, pixel + 0.5, middle, 4));
    });
    return;
  }
  const bars = new Uint32Array(Math.ceil(counts.length / BAR));
  counts.forEach((count, pixel) => {
    bars[Math.floor(pixel / BAR)] += count;
  });
  const most = largest(bars);
  paint(ctx, { fill: palette.select, alpha: 0.85 }, () => {
    bars.forEach((count, bar) => {
      const half = 2 + (Math.min(10, height * 0.42) - 2) * (count / most);
      if (count) ctx.rect(bar * BAR, middle - half, BAR - 1, 2 * half);
    });
  });
}

function drawFences(ctx: Context, palette: Palette, lane: Lane): void {
  const { fences, group, ruler, middle, height } = lane;
  if (!fences) return;
  const [top, bottom] = [middle - height / 2 + 2, middle + height / 2 - 2];
  const width = lane.extremes.lowest.length;
  for (const [value, edge] of [
    [fences.lower[group], 0],
    [fences.upper[group], width],
  ]) {
    if (!Number.isFinite(value)) continue;
    // A fence that is off the scale stands at the edge, paler.
    const side = ruler.side(ruler.centred(value));
    const at = crisp(side ? (side > 0 ? width - 1 : 0) : ruler.held(value));
    if (side === (edge ? 1 : -1)) {
      const style = { stroke: palette.flag, dash: [1, 3], alpha: 0.7 };
      paint(ctx, style, () => segment(ctx, at, top, at, bottom));
    } else drawFence(ctx, palette, [at, top, at, bottom], [edge - at, 0]);
  }
}

function drawBox(ctx: Context, palette: Palette, lane: Lane): void {
  const { group, ruler, middle, height } = lane;
  const { lowWhisker, q1, median, q3, highWhisker } = ruler.axis;
  const values = [lowWhisker, q1, median, q3, highWhisker].map((part) => part[group]);
  const [low, left, centre, right, high] = values.map((value) => crisp(ruler.held(value)));
  const half = Math.min(6, Math.round(height * 0.28));
  const y = crisp(middle);
  paint(ctx, { stroke: palette.muted }, () => {
    segment(ctx, low, y, high, y);
    if (ruler.shows(values[0])) segment(ctx, low, y - 3.5, low, y + 3.5);
    if (ruler.shows(values[4])) segment(ctx, high, y - 3.5, high, y + 3.5);
  });
  paint(ctx, { fill: palette.box, stroke: palette.muted }, () => {
    ctx.roundRect(left, y - half, right - left, 2 * half, 2);
  });
  if (!ruler.shows(values[2])) return;
  paint(ctx, { stroke: palette.text, width: 1.6 }, () => {
    segment(ctx, centre, y - half, centre, y + half);
  });
}

/** One value a pixel at most: plain ones beyond the whiskers, odd ones there, and odd ones amid. */
export function pointsOf(lane: Lane): Record<"inside" | "outside" | "amid", number[]> {
  const { fences, group, ruler, extremes } = lane;
  const column = ruler.axis;
  const slack = column.scale ? LOG_SLACK : 0;
  // Rounded as the values were, so that rounding never puts a value on the wrong side.
  const bounds = (...ends: (number | undefined)[]) =>
    ends.map((end = Number.NaN, at) => Math.fround(ruler.centred(end) + (at ? slack : -slack)));
  const [low, high] = bounds(column.lowWhisker[group], column.highWhisker[group]);
  const [lower, upper] = bounds(fences?.lower[group], fences?.upper[group]);
  const inside: number[] = [];
  const outside: number[] = [];
  const amid: number[] = [];
  extremes.lowest.forEach((lowest, pixel) => {
    if (lowest < 0) return;
    const ends = [column.values[lowest], column.values[extremes.highest[pixel]]];
    const fenced = ends.find((value) => value < lower || value > upper || !Number.isFinite(value));
    const stray = ends.find((value) => value < low || value > high);
    if (fenced !== undefined) outside.push(fenced);
    else if (stray !== undefined) {
      const odd = lane.flagged?.[pixel] || lane.blamed?.[pixel];
      (odd ? outside : inside).push(stray);
    } else if (lane.blamed?.[pixel]) amid.push(ends[0]);
  });
  return { inside, outside, amid };
}

function drawPoints(ctx: Context, palette: Palette, lane: Lane): void {
  const { ruler, middle } = lane;
  const { inside, outside, amid } = pointsOf(lane);
  const trace = (values: number[], shape: typeof circle, radius: number) => () => {
    for (const value of values) {
      const side = ruler.side(value);
      if (side) pointer(ctx, ruler.at(value), middle, 4.5, { x: side, y: 0 });
      else shape(ctx, ruler.at(value), middle, radius);
    }
  };
  paint(ctx, { fill: palette.dot, alpha: 0.75 }, trace(inside, circle, 1.9));
  paint(ctx, { fill: palette.flag }, trace(outside, diamond, 3.6));
  // These stand above the box, which they would hide.
  paint(ctx, { fill: palette.flag }, () => {
    for (const value of amid)
      diamond(ctx, ruler.at(value), middle - Math.min(8, lane.height * 0.38), 2.6);
  });
}
