/** The layers of a scatter plot: symbols while they are few, and shades of density beyond. */
import { type Axis, State } from "../protocol.ts";
import { type Cells, count, type Tally, tally } from "./cells.ts";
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
import { shade } from "./shades.ts";

const MOST_SYMBOLS = 2500;
/** The crowd is drawn once, where the other layers follow the brush and the sliders. */
const MOST_CROWD_SYMBOLS = 10_000;
const ALWAYS_SHADED = 100_000;
/** More symbols of one kind than this are drawn smaller, lest they hide the crowd. */
const MANY = 150;
/** A few selected items get rings, by which they can be found in a crowd. */
const MOST_RINGED = 20;
const MOST_GLYPHS = 40;
/** Weakest first, which is the order of drawing. */
const VERDICTS = [State.normal, State.unsure, State.disputed, State.corrected, State.outlier];

export interface Plane {
  x: Ruler;
  y: Ruler<Axis>;
  width: number;
  height: number;
  cells: Cells;
  /** An item's value on `x`. */
  across(item: number): number;
}

/** The colour of each item, where a column gives them. */
export type Hue = (item: number) => string;

export function positionOf({ x, y, across }: Plane, item: number): [number, number] {
  return [x.at(across(item)), y.at(y.axis.values[item])];
}

export function tallyOf(plane: Plane, items?: Uint32Array): Tally {
  return tally(plane.cells, plane.width * plane.height, items);
}

/** Tints each gutter that holds items, so that they do not seem to lie on the scale. */
export function drawGutters(ctx: Context, plane: Plane, { counts }: Tally, palette: Palette): void {
  paint(ctx, { fill: palette.dot, alpha: 0.1 }, () => {
    for (const strip of usedGutters(plane, counts)) ctx.rect(...strip);
  });
}

function usedGutters({ x, y, width, height }: Plane, counts: Uint32Array) {
  const [left, top] = [x.start - GUTTER, y.end - GUTTER];
  const [across, down] = [x.end + GUTTER - left, y.start + GUTTER - top];
  const holds = (first: number, step: number, length: number) =>
    Array.from({ length }, (_, at) => counts[first + at * step]).some(Boolean);
  type Strip = [number, number, number, number];
  return [
    ...[left, x.end]
      .filter((edge) => holds(edge + GUTTER / 2, width, height))
      .map((edge): Strip => [edge, top, GUTTER, down]),
    ...[top, y.start]
      .filter((edge) => holds((edge + GUTTER / 2) * width, 1, width))
      .map((edge): Strip => [left, edge, across, GUTTER]),
  ];
}

export function drawCrowd(ctx: Context, plane: Plane, crowd: Tally, palette: Palette, hue?: Hue) {
  // Colours cannot be added up as shades can, so each pixel takes that of one of its items.
  const items = fewItems(crowd, hue ? Number.POSITIVE_INFINITY : MOST_CROWD_SYMBOLS);
  if (!items) return shade(ctx, plane, crowd.counts, palette.dot, 0.3);
  const { length } = items;
  const radius = length < 150 ? 3 : length < 2000 ? 2.25 : length < MOST_CROWD_SYMBOLS ? 1.5 : 1;
  const alpha = hue ? 0.8 : length < 2000 ? 0.55 : 0.35;
  symbols(ctx, plane, items, circle, radius, { fill: palette.dot, alpha }, hue);
}

export function drawSelected(
  ctx: Context,
  plane: Plane,
  selected: Uint32Array,
  palette: Palette,
  dragging: boolean,
) {
  if (selected.length > ALWAYS_SHADED) {
    const step = dragging ? Math.floor(selected.length / ALWAYS_SHADED) : 1;
    return shade(ctx, plane, countsOf(plane, selected, step), palette.select, 0.55);
  }
  const items = fewAmong(plane, selected);
  if (!items) shade(ctx, plane, countsOf(plane, selected), palette.select, 0.55);
  else if (items.length > MOST_RINGED)
    symbols(ctx, plane, items, circle, 2.25, { fill: palette.select });
  else {
    symbols(ctx, plane, items, circle, 6, { fill: palette.select, alpha: 0.2 });
    symbols(ctx, plane, items, circle, 2.75, { fill: palette.select });
    symbols(ctx, plane, items, circle, 6, { stroke: palette.select });
  }
}

/** Items that share a cause and are not strong stay in the background, as pale dots. */
export function drawPatterns(ctx: Context, plane: Plane, members: Uint32Array, palette: Palette) {
  const items = fewAmong(plane, members);
  if (!items) return shade(ctx, plane, countsOf(plane, members), palette.pattern, 0.6);
  const radius = items.length > MANY ? 1.7 : 2.6;
  symbols(ctx, plane, items, circle, radius, { fill: palette.pattern, alpha: 0.9 });
}

/** The other flagged items: solid diamonds if they are strong, and hollow otherwise. */
export function drawFlagged(
  ctx: Context,
  plane: Plane,
  list: Uint32Array,
  strong: boolean,
  palette: Palette,
  hue?: Hue,
): void {
  const items = fewAmong(plane, list);
  const colour = hue ? palette.text : strong ? palette.strong : palette.flag;
  if (!items) {
    shade(ctx, plane, countsOf(plane, list), colour, strong ? 0.9 : 0.5, "diamond");
    return;
  }
  const many = items.length > MANY;
  const radius = (strong ? 4.8 : 3.4) * (many ? 0.8 : 1);
  const solid = {
    fill: colour,
    stroke: hue ? colour : palette.surface,
    width: hue && !many ? 1.2 : 0.7,
  };
  const hollow = many
    ? { stroke: colour, alpha: 0.7 }
    : { fill: palette.surface, stroke: colour, width: 1.3 };
  symbols(ctx, plane, items, diamond, radius, strong ? solid : hollow, strong ? hue : undefined);
}

export function drawVerdicts(
  ctx: Context,
  plane: Plane,
  marked: Uint32Array,
  states: Uint8Array,
  palette: Palette,
): void {
  for (const state of VERDICTS) {
    const ruled = marked.filter((item) => states[item] === state);
    const items = fewAmong(plane, ruled);
    const colour = verdictColour(palette, state);
    if (!items) shade(ctx, plane, countsOf(plane, ruled), colour, 0.6);
    else if (items.length > MOST_GLYPHS) symbols(ctx, plane, items, circle, 2, { fill: colour });
    else {
      symbols(ctx, plane, items, circle, 5, { fill: palette.surface });
      paint(ctx, { stroke: colour, width: 1.8 }, () => {
        for (const item of items) verdictGlyph(ctx, state, ...positionOf(plane, item));
      });
    }
  }
}

/** An item for each occupied cell, or null if that is too many to draw one by one. */
function fewItems({ counts, items }: Tally, most: number): number[] | null {
  const few = [];
  for (let cell = 0; cell < counts.length; cell++) {
    if (counts[cell] && few.push(items[cell]) > most) return null;
  }
  return few;
}

/** As `fewItems` for some items, with no pass over the plane. The first in a cell stands for it. */
function fewAmong({ cells, width, height }: Plane, list: Uint32Array): number[] | null {
  const [few, taken] = [[] as number[], new Set([width * height])];
  for (const item of list) {
    if (taken.has(cells[item])) continue;
    taken.add(cells[item]);
    if (few.push(item) > MOST_SYMBOLS) return null;
  }
  return few;
}

export function countsOf(
  { cells, width, height }: Plane,
  items: Uint32Array,
  step = 1,
): Uint32Array {
  return count(cells, width * height, items, step);
}

function symbols(
  ctx: Context,
  plane: Plane,
  items: number[],
  shape: typeof circle,
  radius: number,
  style: Paint,
  hue?: Hue,
): void {
  const { x, y } = plane;
  for (const item of items) {
    const beyond = { x: x.side(plane.across(item)), y: -y.side(y.axis.values[item]) };
    const [across, down] = positionOf(plane, item);
    paint(ctx, hue ? { ...style, fill: hue(item) } : style, () =>
      beyond.x || beyond.y
        ? pointer(ctx, across, down, radius + 0.5, beyond)
        : shape(ctx, across, down, radius),
    );
  }
}
