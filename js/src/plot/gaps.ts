/** Items that have a time but no reading in the plotted column. */
import type { Plane } from "./layers.ts";
import { type Context, paint } from "./marks.ts";
import { GUTTER } from "./ruler.ts";
import type { Box } from "./shapes.ts";

const TICK = 4;
/** A brush that holds this share of a stretch's readings is meant for the stretch itself. */
const NEARLY_ALL = 0.9;
/** So is one that is no taller than a level drag leaves it. */
const LEVEL = 6;

/** A tick on the lower edge for each. */
export function drawGaps(ctx: Context, plane: Plane, colour: string, only?: Uint32Array): void {
  const [times, readings] = [plane.x.axis.values, plane.y.axis.values];
  const ticked = new Uint8Array(plane.width);
  for (let i = 0; i < (only ?? times).length; i++) {
    const item = only ? only[i] : i;
    if (Number.isNaN(readings[item])) ticked[Math.floor(plane.x.at(times[item]))] = 1;
  }
  paint(ctx, { fill: colour }, () => {
    ticked.forEach((tick, pixel) => {
      if (tick) ctx.rect(pixel, plane.y.start + GUTTER - TICK, 1, TICK);
    });
  });
}

/** Adds to `picked` what a brush over a stretch of time means, but cannot enclose. */
export function pickStretch({ x, y }: Plane, box: Box, picked: Uint8Array): Uint8Array {
  const [times, readings] = [x.axis.values, y.axis.values];
  const [left, right] = [Math.round(box.left), Math.round(box.right)];
  const level = box.bottom - box.top <= LEVEL;
  const gaps: number[] = [];
  let [drawn, taken] = [0, 0];
  for (let item = 0; item < times.length; item++) {
    const across = x.at(times[item]);
    if (!(across >= left && across < right)) continue;
    if (level) picked[item] = 1;
    else if (Number.isNaN(readings[item])) gaps.push(item);
    else {
      drawn += 1;
      taken += picked[item];
    }
  }
  const onTicks = box.bottom >= y.start + GUTTER - TICK && box.top <= y.start + GUTTER;
  if (onTicks || taken >= NEARLY_ALL * drawn) for (const item of gaps) picked[item] = 1;
  return picked;
}
