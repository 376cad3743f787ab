/** Draws one box plot: its box, whiskers and fences, the points beyond, and the selection. */
import type { Column, Fences } from "../protocol.ts";
import { numberWithin } from "../text.ts";
import { drawFence } from "./axes.ts";
import { largest, type Tally } from "./cells.ts";
import { type Context, circle, crisp, diamond, paint, pointer, segment, write } from "./marks.ts";
import type { Palette } from "./palette.ts";
import type { Ruler } from "./ruler.ts";

const MOST_SELECTED_DOTS = 30;
const BAR = 3;
/** Lanes this high have room for the values of the fences. */
const LETTERED_HEIGHT = 26;

export interface Lane {
  column: Column;
  fences: Fences | undefined;
  group: number;
  ruler: Ruler;
  /** The items in each pixel of this lane. */
  all: Tally;
  /** The flagged items in each pixel, where there are no fences to say what is odd. */
  flagged?: Uint32Array;
  middle: number;
  height: number;
}

export function drawLane(ctx: Context, palette: Palette, lane: Lane): void {
  drawFences(ctx, palette, lane);
  drawBox(ctx, palette, lane);
  drawPoints(ctx, palette, lane);
}

/** Dots for a few selected items, and their distribution for many. */
export function drawSelection(ctx: Context, palette: Palette, lane: Lane, counts: Uint32Array) {
  const { middle, height } = lane;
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
  const width = lane.all.counts.length;
  for (const [value, edge] of [
    [fences.lower[group], 0],
    [fences.upper[group], width],
  ]) {
    if (!Number.isFinite(value)) continue;
    // A fence that is off the scale stands at the edge, paler.
    const side = ruler.side(value - lane.column.centre);
    const at = crisp(side ? (side > 0 ? width - 1 : 0) : ruler.held(value));
    if (side === (edge ? 1 : -1)) {
      const style = { stroke: palette.flag, dash: [1, 3], alpha: 0.7 };
      paint(ctx, style, () => segment(ctx, at, top, at, bottom));
    } else drawFence(ctx, palette, [at, top, at, bottom], [edge - at, 0]);
    if (height < LETTERED_HEIGHT || side) continue;
    const text = numberWithin(value, ruler.high - ruler.low);
    const fitsOutside = Math.abs(edge - at) > 5.5 * text.length + 6;
    const rightwards = fitsOutside === edge > 0;
    const style = { size: 9, align: rightwards ? "left" : "right" } as const;
    write(ctx, palette, text, { x: at + (rightwards ? 3 : -3), y: top + 4 }, style);
  }
}

function drawBox(ctx: Context, palette: Palette, lane: Lane): void {
  const { column, group, ruler, middle, height } = lane;
  const { lowWhisker, q1, median, q3, highWhisker } = column;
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

function drawPoints(ctx: Context, palette: Palette, lane: Lane): void {
  const { column, fences, group, ruler, all, middle } = lane;
  // Rounded as the values were, so that rounding never puts a value on the wrong side.
  const centred = (value: number | undefined) => Math.fround((value ?? Number.NaN) - column.centre);
  const [low, high] = [column.lowWhisker[group], column.highWhisker[group]].map(centred);
  const [lower, upper] = [fences?.lower[group], fences?.upper[group]].map(centred);
  const inside: number[] = [];
  const outside: number[] = [];
  all.counts.forEach((count, pixel) => {
    if (!count) return;
    const value = column.values[all.items[pixel]];
    if (value < lower || value > upper || !Number.isFinite(value)) outside.push(value);
    else if (value < low || value > high) (lane.flagged?.[pixel] ? outside : inside).push(value);
  });
  const trace = (values: number[], shape: typeof circle, radius: number) => () => {
    for (const value of values) {
      const side = ruler.side(value);
      if (side) pointer(ctx, ruler.at(value), middle, 4.5, { x: side, y: 0 });
      else shape(ctx, ruler.at(value), middle, radius);
    }
  };
  paint(ctx, { fill: palette.dot, alpha: 0.75 }, trace(inside, circle, 1.9));
  paint(ctx, { fill: palette.flag }, trace(outside, diamond, 3.6));
}
