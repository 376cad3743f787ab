/** Draws readings in time: their line, their expected band, and ticks where they are missing. */
import { type Context, circle, paint } from "./marks.ts";
import type { Palette } from "./palette.ts";
import type { Range, Ruler } from "./ruler.ts";
import type { Bucket } from "./series.ts";

/** Readings this many pixels apart each get a dot. */
const DOTTED_FROM = 5;
export const TICK_HEIGHT = 4;
/** The share of pixels at each extreme that may be wild, and how far past the rest a scale goes. */
const WILD_SHARE = 0.06;
const REACH = 4;
const LEAST_BODY = 3;
const PADDING = 0.04;
const WILD_ROOM = 0.25;

/** A range for the lines and for `wanted`, which a wild value cannot stretch unless it is `held`. */
export function rangeOf(
  lines: Bucket[],
  wanted: number[],
  fallback: Range,
  held: number[] = [],
): Range {
  const sorted = (values: number[]) => Float64Array.from(values.filter(Number.isFinite)).sort();
  const [lows, highs] = [
    sorted(lines.map(({ low }) => low)),
    sorted(lines.map(({ high }) => high)),
  ];
  if (!lows.length || !highs.length) return fallback;
  const wild = (values: Float64Array) =>
    Math.min(Math.ceil(WILD_SHARE * values.length), (values.length - 1) >> 1);
  const core = sorted([lows[wild(lows)], highs[highs.length - 1 - wild(highs)], ...held]);
  const [least, most] = [core[0], core[core.length - 1]];
  const reach = REACH * (most - least) || Number.POSITIVE_INFINITY;
  const near = sorted([...lows, ...highs, ...wanted, ...held]).filter(
    (value) => value >= least - reach && value <= most + reach,
  );
  const [low, high] = [near[0], near[near.length - 1]];
  const pad = PADDING * (high - low || fallback[1] - fallback[0]);
  // What is off the scale must be seen to stand clear of the rest.
  const room = (wild: boolean) => (wild ? WILD_ROOM * (high - low) : 0) + pad;
  return [low - room(lows[0] < low), high + room(highs[highs.length - 1] > high)];
}

/** The extremes of an episode, less one wild reading on each side. None if it has too few. */
export function bodyOf(line: Bucket[]): number[] {
  const read = line.filter(({ low }) => Number.isFinite(low));
  if (read.length < LEAST_BODY) return [];
  const lows = Float64Array.from(read, ({ low }) => low).sort();
  const highs = Float64Array.from(read, ({ high }) => high).sort();
  return [lows[1], highs[highs.length - 2]];
}

export function drawLine(ctx: Context, colour: string, line: Bucket[], y: Ruler, width = 1.2) {
  ctx.lineJoin = "round";
  const crowded = line.some(({ low, high }) => low < high);
  paint(ctx, { stroke: colour, width: crowded ? 0.9 : width }, () => {
    for (const { x, first, last, low, high, joined } of line) {
      if (Number.isNaN(low)) continue;
      if (joined) ctx.lineTo(x, y.at(first));
      else ctx.moveTo(x, y.at(first));
      if (low < high) for (const value of [low, high, last]) ctx.lineTo(x, y.at(value));
    }
  });
  const spread =
    line.length < 2 || line[line.length - 1].x - line[0].x >= DOTTED_FROM * line.length;
  paint(ctx, { fill: colour }, () => {
    line.forEach(({ x, first, joined }, at) => {
      const alone = !joined && !line[at + 1]?.joined;
      if (!Number.isNaN(first) && (spread || alone))
        circle(ctx, x, y.at(first), spread ? 1.8 : 1.1);
    });
  });
}

/** `lower` and `upper` are of the same run; `pixelOf` places one of their values. */
export function drawBand(
  ctx: Context,
  palette: Palette,
  [lower, upper]: Bucket[][],
  pixelOf: (value: number) => number,
) {
  paint(ctx, { fill: palette.band }, () => {
    let start = 0;
    for (let end = 1; end <= lower.length; end++) {
      if (lower[end]?.joined) continue;
      ctx.moveTo(lower[start].x, pixelOf(lower[start].low));
      for (let at = start; at < end; at++) ctx.lineTo(upper[at].x, pixelOf(upper[at].high));
      for (let at = end - 1; at >= start; at--) ctx.lineTo(lower[at].x, pixelOf(lower[at].low));
      start = end;
    }
  });
}

/** A tick on the line `bottom` at each pixel. */
export function drawTicks(ctx: Context, colour: string, pixels: Iterable<number>, bottom: number) {
  paint(ctx, { fill: colour, alpha: 0.6 }, () => {
    for (const pixel of pixels) ctx.rect(pixel, bottom - TICK_HEIGHT, 1, TICK_HEIGHT);
  });
}
