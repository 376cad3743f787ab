import { numberWithin } from "../text.ts";
import { type Context, crisp, paint, segment, widthOf, write } from "./marks.ts";
import type { Palette } from "./palette.ts";
import { GUTTER, LETTER_WIDTH, type Ruler, type Tick } from "./ruler.ts";

export const DOWN_SPACING = 42;
const ACROSS_SPACING = 64;
const LABEL_GAP = 6;
const LINE_HEIGHT = 11;

export interface Label extends Tick {
  colour?: string;
}

/** Writes labels in turn along a line, leaving out any that would touch an earlier one. */
export function writeInRow(
  ctx: Context,
  palette: Palette,
  labels: Label[],
  row: { y: number; left: number; right: number },
  size = 10,
): void {
  const taken: { x: number; half: number }[] = [];
  for (const { pixel, text, colour } of labels) {
    const half = widthOf(ctx, palette, text, size) / 2;
    const x = Math.max(row.left + half, Math.min(row.right - half, pixel));
    if (taken.some((other) => Math.abs(other.x - x) < other.half + half + LABEL_GAP)) continue;
    taken.push({ x, half });
    write(ctx, palette, text, { x, y: row.y }, { size, colour });
  }
}

/** Grid lines from `top` to `bottom`, with their values underneath unless `bare`. */
export function drawAcross(
  ctx: Context,
  palette: Palette,
  x: Ruler,
  [top, bottom]: [number, number],
  bare = false,
) {
  const fit = (some: Tick[]) =>
    some.slice(1).every(({ pixel, text }, at) => {
      const room = (widthOf(ctx, palette, text) + widthOf(ctx, palette, some[at].text)) / 2;
      return pixel - some[at].pixel >= room + 2 * LABEL_GAP;
    });
  const choices = [1, 1.5, 2.5].map((wider) => x.ticks(wider * ACROSS_SPACING));
  const ticks = choices.find(fit) ?? choices[0];
  const lines = x.axis.levels ? [] : ticks;
  paint(ctx, { stroke: palette.grid }, () => {
    for (const { pixel } of lines) segment(ctx, crisp(pixel), top, crisp(pixel), bottom);
  });
  const row = { y: bottom + 9, left: 0, right: ctx.canvas.width / ctx.getTransform().a };
  if (!bare) writeInRow(ctx, palette, ticks, row);
}

export function drawDown(
  ctx: Context,
  palette: Palette,
  y: Ruler,
  [left, right]: [number, number],
  spacing = DOWN_SPACING,
) {
  let last = Number.POSITIVE_INFINITY;
  for (const { pixel, text } of y.ticks(spacing)) {
    const line = () => segment(ctx, left, crisp(pixel), right, crisp(pixel));
    if (!y.axis.levels) paint(ctx, { stroke: palette.grid }, line);
    if (Math.abs(last - pixel) < LINE_HEIGHT) continue;
    write(ctx, palette, text, { x: left - 5, y: pixel }, { align: "right" });
    last = pixel;
  }
}

/** The room that the values of an upright axis take. */
export function roomFor(y: Ruler, spacing = DOWN_SPACING): number {
  return 8 + LETTER_WIDTH * Math.max(2, ...y.ticks(spacing).map(({ text }) => text.length));
}

export function drawTitles(ctx: Context, palette: Palette, x: Ruler, y: Ruler): void {
  const style = { size: 11 };
  const at = { x: (x.start + x.end) / 2, y: y.start + GUTTER + 23 };
  write(ctx, palette, titleOf(x), at, style);
  ctx.save();
  ctx.translate(11, (y.start + y.end) / 2);
  ctx.rotate(-Math.PI / 2);
  write(ctx, palette, titleOf(y), { x: 0, y: 0 }, style);
  ctx.restore();
}

export function titleOf({ axis: { label, scale } }: Ruler): string {
  return scale ? `${label} · ${scale.kind === "log" ? "log" : "root"} scale` : label;
}

/** A dashed fence with the side beyond it tinted. */
export function drawFence(
  ctx: Context,
  palette: Palette,
  line: [number, number, number, number],
  beyond: [number, number],
): void {
  const [x0, y0, x1, y1] = line;
  paint(ctx, { fill: palette.flag, alpha: 0.08 }, () => {
    ctx.rect(x0, y0, x1 - x0 + beyond[0], y1 - y0 + beyond[1]);
  });
  paint(ctx, { stroke: palette.flag, dash: [3, 2] }, () => segment(ctx, x0, y0, x1, y1));
}

/** A fence's value, to as many digits as its axis can tell apart. */
export function limitText(ruler: Ruler, value: number): string {
  const { scale } = ruler.axis;
  return numberWithin(value, scale ? value - scale.origin : ruler.high - ruler.low);
}
