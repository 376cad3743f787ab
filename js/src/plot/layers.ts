/** The layers of a scatter plot: symbols while they are few, and shades of density beyond. */
import { State } from "../protocol.ts";
import { type Cells, count, largest, type Tally, tally } from "./cells.ts";
import {
  type Context,
  circle,
  diamond,
  type Paint,
  paint,
  pointer,
  verdictColour,
  verdictGlyph,
} from "./marks.ts";
import type { Palette } from "./palette.ts";
import { GUTTER, type Ruler } from "./ruler.ts";

const MOST_SYMBOLS = 2500;
/** The crowd is drawn once, where the other layers follow the brush and the sliders. */
const MOST_CROWD_SYMBOLS = 10_000;
const ALWAYS_SHADED = 100_000;
const SHADES = 256;

export interface Plane {
  x: Ruler;
  y: Ruler;
  width: number;
  height: number;
  cells: Cells;
}

export function positionOf({ x, y }: Plane, item: number): [number, number] {
  return [x.at(x.axis.values[item]), y.at(y.axis.values[item])];
}

export function tallyOf(plane: Plane, items?: Uint32Array): Tally {
  return tally(plane.cells, plane.width * plane.height, items);
}

/** A canvas of its own for a layer that changes less often than the plot is drawn. */
export function layer(
  plane: { width: number; height: number },
  ratio: number,
  draw: (ctx: Context) => void,
) {
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(plane.width * ratio);
  canvas.height = Math.round(plane.height * ratio);
  const ctx = canvas.getContext("2d") as Context;
  ctx.scale(ratio, ratio);
  draw(ctx);
  return canvas;
}

/** Tints each gutter that holds items, so that they do not seem to lie on the scale. */
export function drawGutters(ctx: Context, plane: Plane, { counts }: Tally, palette: Palette): void {
  const { x, y, width, height } = plane;
  const [left, top] = [x.start - GUTTER, y.end - GUTTER];
  const [across, down] = [x.end + GUTTER - left, y.start + GUTTER - top];
  const holds = (first: number, step: number, length: number) =>
    Array.from({ length }, (_, at) => counts[first + at * step]).some(Boolean);
  paint(ctx, { fill: palette.dot, alpha: 0.1 }, () => {
    for (const edge of [left, x.end]) {
      if (holds(edge + GUTTER / 2, width, height)) ctx.rect(edge, top, GUTTER, down);
    }
    for (const edge of [top, y.start]) {
      if (holds((edge + GUTTER / 2) * width, 1, width)) ctx.rect(left, edge, across, GUTTER);
    }
  });
}

export function drawCrowd(ctx: Context, plane: Plane, crowd: Tally, palette: Palette): void {
  const items = fewItems(crowd, MOST_CROWD_SYMBOLS);
  if (!items) shade(ctx, plane, crowd.counts, palette.dot, 0.55);
  else {
    const radius = items.length < 150 ? 3 : items.length < 2000 ? 2.25 : 1.6;
    symbols(ctx, plane, items, circle, radius, { fill: palette.dot, alpha: 0.6 });
  }
}

export function drawSelected(ctx: Context, plane: Plane, selected: Uint32Array, palette: Palette) {
  if (!selected.length) return;
  if (selected.length > ALWAYS_SHADED) {
    const counts = count(plane.cells, plane.width * plane.height, selected);
    return shade(ctx, plane, counts, palette.select, 0.55);
  }
  const chosen = tallyOf(plane, selected);
  const items = fewItems(chosen);
  if (!items) shade(ctx, plane, chosen.counts, palette.select, 0.55);
  else if (items.length > 60) symbols(ctx, plane, items, circle, 2.75, { fill: palette.select });
  else {
    symbols(ctx, plane, items, circle, 6, { fill: palette.select, alpha: 0.2 });
    symbols(ctx, plane, items, circle, 2.75, { fill: palette.select });
    symbols(ctx, plane, items, circle, 6, { stroke: palette.select });
  }
}

/** Draws the strong items, or the others that are flagged. `many` speaks of both together. */
export function drawFlagged(
  ctx: Context,
  plane: Plane,
  list: Uint32Array,
  { strong, many }: { strong: boolean; many: boolean },
  palette: Palette,
): void {
  if (!list.length) return;
  // Many filled symbols would hide the crowd.
  const hollow = many
    ? { stroke: palette.flag, alpha: 0.7 }
    : { fill: palette.surface, stroke: palette.flag, width: 1.3 };
  const solid = { fill: palette.flag, stroke: palette.surface, width: 0.6 };
  const counted = tallyOf(plane, list);
  const items = fewItems(counted);
  const radius = (strong ? 4.6 : 3.4) * (many ? 0.75 : 1);
  if (items) symbols(ctx, plane, items, diamond, radius, strong ? solid : hollow);
  else shade(ctx, plane, counted.counts, palette.flag, strong ? 0.9 : 0.5, "diamond");
}

export function drawVerdicts(
  ctx: Context,
  plane: Plane,
  marked: Uint32Array,
  states: Uint8Array,
  palette: Palette,
): void {
  for (const state of [
    State.normal,
    State.unsure,
    State.disputed,
    State.corrected,
    State.outlier,
  ]) {
    const ruled = marked.filter((item) => states[item] === state);
    if (!ruled.length) continue;
    const counted = tallyOf(plane, ruled);
    const items = fewItems(counted);
    const colour = verdictColour(palette, state);
    if (!items) {
      shade(ctx, plane, counted.counts, colour, 0.6);
      continue;
    }
    symbols(ctx, plane, items, circle, 5, { fill: palette.surface });
    paint(ctx, { stroke: colour, width: 1.8 }, () => {
      for (const item of items) verdictGlyph(ctx, state, ...positionOf(plane, item));
    });
  }
}

/** An item for each occupied cell, or null if that is too many to draw one by one. */
function fewItems({ counts, items }: Tally, most = MOST_SYMBOLS): number[] | null {
  const few = [];
  for (let cell = 0; cell < counts.length; cell++) {
    if (counts[cell] && few.push(items[cell]) > most) return null;
  }
  return few;
}

function symbols(
  ctx: Context,
  plane: Plane,
  items: number[],
  shape: typeof circle,
  radius: number,
  style: Paint,
): void {
  const { x, y } = plane;
  for (const item of items) {
    const beyond = { x: x.side(x.axis.values[item]), y: -y.side(y.axis.values[item]) };
    const [across, down] = positionOf(plane, item);
    paint(ctx, style, () =>
      beyond.x || beyond.y
        ? pointer(ctx, across, down, radius + 0.5, beyond)
        : shape(ctx, across, down, radius),
    );
  }
}

/** Dots two pixels wide or diamonds three, more opaque where more items share them. */
function shade(
  ctx: Context,
  plane: Plane,
  counts: Uint32Array,
  colour: string,
  faintest: number,
  shape: "dot" | "diamond" = "dot",
) {
  const { width, height } = plane;
  const top = Math.log(Math.min(SHADES, 4 * largest(counts)));
  const opacity = Uint8ClampedArray.from({ length: SHADES }, (_, count) =>
    count ? 255 * (faintest + ((1 - faintest) * Math.log(count)) / top) : 0,
  );
  const image = new ImageData(width, height);
  const { data } = image;
  const isDot = shape === "dot";
  for (let cell = counts.length - width - 2; cell >= width; cell--) {
    const rest = isDot ? counts[cell + width + 1] : counts[cell - 1] + counts[cell - width];
    const count = counts[cell] + counts[cell + 1] + counts[cell + width] + rest;
    if (count) data[4 * cell + 3] = opacity[count < SHADES ? count : SHADES - 1];
  }
  const tinted = layer(plane, 1, (tint) => {
    tint.putImageData(image, 0, 0);
    tint.globalCompositeOperation = "source-in";
    tint.fillStyle = colour;
    tint.fillRect(0, 0, width, height);
  });
  ctx.drawImage(tinted, isDot ? 0.5 : 0, isDot ? 0.5 : 0, width, height);
}
