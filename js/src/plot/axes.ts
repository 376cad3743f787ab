import { type Context, crisp, paint, segment, write } from "./marks.ts";
import type { Palette } from "./palette.ts";
import { GUTTER, type Ruler } from "./ruler.ts";

export const DOWN_SPACING = 42;

/** Grid lines from `top` to `bottom`, with their values underneath. */
export function drawAcross(ctx: Context, palette: Palette, x: Ruler, top: number, bottom: number) {
  let taken = Number.NEGATIVE_INFINITY;
  for (const { pixel, text } of x.ticks(75)) {
    paint(ctx, { stroke: palette.grid }, () => {
      segment(ctx, crisp(pixel), top, crisp(pixel), bottom);
    });
    const half = 3 * text.length;
    if (pixel - half < Math.max(0, taken) || pixel + half > x.end + GUTTER + 8) continue;
    write(ctx, palette, text, { x: pixel, y: bottom + 9 }, {});
    taken = pixel + half + 6;
  }
}

export function drawDown(ctx: Context, palette: Palette, y: Ruler, left: number, right: number) {
  for (const { pixel, text } of y.ticks(DOWN_SPACING)) {
    paint(ctx, { stroke: palette.grid }, () => {
      segment(ctx, left, crisp(pixel), right, crisp(pixel));
    });
    write(ctx, palette, text, { x: left - 5, y: pixel }, { align: "right" });
  }
}

export function drawTitles(ctx: Context, palette: Palette, x: Ruler, y: Ruler): void {
  const style = { size: 11 };
  write(ctx, palette, x.axis.label, { x: (x.start + x.end) / 2, y: y.start + GUTTER + 24 }, style);
  ctx.save();
  ctx.translate(12, (y.start + y.end) / 2);
  ctx.rotate(-Math.PI / 2);
  write(ctx, palette, y.axis.label, { x: 0, y: 0 }, style);
  ctx.restore();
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
