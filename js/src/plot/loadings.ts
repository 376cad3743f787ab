/** A biplot's arrows. Their names go where they hide least, on a thread if that is far off. */
import type { Biplot } from "../protocol.ts";
import { elided } from "../text.ts";
import type { Plane } from "./layers.ts";
import { type Context, paint, pointer, segment, widthOf, write } from "./marks.ts";
import type { Palette } from "./palette.ts";
import { GUTTER, type Ruler } from "./ruler.ts";
import type { Box, Point } from "./shapes.ts";

const LONGEST_NAME = 20;
const NAME_HEIGHT = 13;
/** A plot has room for one name in this many square pixels; more arrows then share names. */
const AREA_A_NAME = 4200;
const FEWEST_NAMES = 6;
/** The longest arrow goes this far to the edge. */
const REACH = 0.72;
/** What a name's place costs, in pixels of distance from its arrow. */
const COST = { crowdPixel: 0.25, oddItem: 14, backwards: 14, shaftPixel: 0.5, tip: 40 };
const THREAD_FROM = 9;
const STEPS = [3, 10, 18, 28, 40, 54, 70, 90, 115];
const TURNS = 16;
const RING_CLEARANCE = 10;

interface Arrow extends Point {
  name: string;
}

/** What a name would hide, by pixel. */
export interface Ground {
  crowd: Uint32Array;
  odd: Uint32Array;
}

/** Draws the arrows. The result writes their names, clear of the ring round the current item. */
export function drawLoadings(
  ctx: Context,
  plane: Plane,
  biplot: Biplot,
  ground: Ground,
  palette: Palette,
): (ctx: Context, ring?: Point) => void {
  const { x, y } = plane;
  if (!x.shows(0) || !y.shows(0)) return () => {};
  const origin = { x: x.held(0), y: y.held(0) };
  // On a log scale, an arrow points as it does where the scale is still linear.
  const pixelsPerUnit = (ruler: Ruler) => ruler.slope / (ruler.axis.scale?.knee || 1);
  const unscaled = biplot.loadings
    .map((each) => ({ ...each, x: each.x * pixelsPerUnit(x), y: each.y * pixelsPerUnit(y) }))
    .filter((arrow) => arrow.x || arrow.y);
  const room = (along: number, from: number, ruler: Ruler) =>
    Math.max((ruler.start - from) / along, (ruler.end - from) / along);
  const scale =
    REACH * Math.min(...unscaled.flatMap((a) => [room(a.x, origin.x, x), room(a.y, origin.y, y)]));
  const arrows = unscaled.map((arrow) => ({ ...arrow, x: arrow.x * scale, y: arrow.y * scale }));
  const frame = {
    left: x.start - GUTTER + 2,
    right: x.end + GUTTER - 2,
    top: y.end - GUTTER + 2,
    bottom: y.start + GUTTER - 2,
  };
  const area = (frame.right - frame.left) * (frame.bottom - frame.top);
  const named = bundled(arrows, Math.max(FEWEST_NAMES, Math.floor(area / AREA_A_NAME)));
  const tipOf = (arrow: Point) => ({ x: origin.x + arrow.x, y: origin.y + arrow.y });

  const shafts = (some: Arrow[]) => () => {
    for (const tip of some.map(tipOf)) segment(ctx, origin.x, origin.y, tip.x, tip.y);
  };
  if (named.length < arrows.length) {
    paint(ctx, { stroke: palette.arrow, alpha: 0.2 }, shafts(arrows));
  }
  paint(ctx, { stroke: palette.surface, width: 2.6, alpha: 0.55 }, shafts(named));
  paint(ctx, { stroke: palette.arrow, width: 1.1 }, shafts(named));
  paint(ctx, { fill: palette.arrow }, () => {
    for (const arrow of named) pointer(ctx, tipOf(arrow).x, tipOf(arrow).y, 3.2, arrow);
  });

  const tips = named.map(tipOf);
  const hidden = costOfHiding(ground, plane, origin, tips);
  const widths = named.map(({ name }) => widthOf(ctx, palette, name) + 6);
  const placed = (index: number, others: Box[], ring?: Point) =>
    bestPlace(tips[index], named[index], widths[index], frame, (box) =>
      others.some((other) => overlap(box, other)) || isUnder(box, ring)
        ? Number.POSITIVE_INFINITY
        : hidden(box),
    );
  const usual: Box[] = [];
  for (const index of named.keys()) usual.push(placed(index, usual));
  return (ctx, ring) => {
    const boxes = [...usual];
    for (const [index, box] of usual.entries()) {
      if (isUnder(box, ring)) boxes[index] = placed(index, boxes.toSpliced(index, 1), ring);
    }
    paint(ctx, { stroke: palette.arrow, alpha: 0.6, dash: [1.5, 2] }, () => {
      boxes.forEach((box, index) => {
        const [tip, end] = [tips[index], nearestIn(box, tips[index])];
        if (distance(tip, box) > THREAD_FROM) segment(ctx, tip.x, tip.y, end.x, end.y);
      });
    });
    boxes.forEach(({ left, top, right }, index) => {
      paint(ctx, { fill: palette.surface, alpha: 0.86 }, () => {
        ctx.roundRect(left, top, right - left, NAME_HEIGHT, 3);
      });
      const middle = { x: (left + right) / 2, y: top + NAME_HEIGHT / 2 + 0.5 };
      write(ctx, palette, named[index].name, middle, { colour: palette.arrow });
    });
  };
}

const isUnder = (box: Box, ring?: Point) => !!ring && distance(ring, box) < RING_CLEARANCE;

/** All arrows if they are few. Of more, the longest in each direction speaks for those beside it. */
export function bundled(arrows: Arrow[], most: number): Arrow[] {
  const apart = (a: Point, b: Point) => Math.acos(Math.cos(angleOf(a) - angleOf(b)));
  const within = arrows.length > most ? (2 * Math.PI) / most : -1;
  const bundles: Arrow[][] = [];
  for (const arrow of arrows.toSorted((a, b) => Math.hypot(b.x, b.y) - Math.hypot(a.x, a.y))) {
    const [nearest] = bundles.toSorted(([a], [b]) => apart(a, arrow) - apart(b, arrow));
    if (nearest && apart(nearest[0], arrow) <= within) nearest.push(arrow);
    else bundles.push([arrow]);
  }
  return bundles.map(([lead, ...rest]) => ({
    ...lead,
    name: elided(lead.name, LONGEST_NAME) + (rest.length ? ` +${rest.length}` : ""),
  }));
}

function bestPlace(tip: Point, way: Point, width: number, frame: Box, cost: (box: Box) => number) {
  const places = STEPS.flatMap((step) =>
    Array.from({ length: TURNS }, (_, turn) => {
      const swing = (2 * Math.PI * turn) / TURNS;
      const [dx, dy] = [Math.cos(angleOf(way) + swing), Math.sin(angleOf(way) + swing)];
      const wanted = {
        left: tip.x + dx * step + ((Math.max(-1, Math.min(1, 3 * dx)) - 1) * width) / 2,
        top: tip.y + dy * step + ((dy - 1) * NAME_HEIGHT) / 2,
      };
      const left = Math.max(frame.left, Math.min(frame.right - width, wanted.left));
      const top = Math.max(frame.top, Math.min(frame.bottom - NAME_HEIGHT, wanted.top));
      const box = { left, top, right: left + width, bottom: top + NAME_HEIGHT };
      return { box, cost: cost(box) + distance(tip, box) + COST.backwards * (1 - Math.cos(swing)) };
    }),
  );
  return places.reduce((best, place) => (place.cost < best.cost ? place : best)).box;
}

/** Sums over any box in constant time, from the sums over all that lies above and to the left. */
function costOfHiding({ crowd, odd }: Ground, plane: Plane, origin: Point, tips: Point[]) {
  const { width, height } = plane;
  const [sums, arrows] = [(width + 1) * (height + 1), width * height].map(
    (n) => new Float32Array(n),
  );
  for (const tip of tips) {
    const steps = Math.ceil(Math.hypot(tip.x - origin.x, tip.y - origin.y));
    for (let step = 1; step <= steps; step++) {
      const along = (side: "x" | "y") =>
        Math.floor(origin[side] + ((tip[side] - origin[side]) * step) / steps);
      arrows[along("y") * width + along("x")] += step < steps ? COST.shaftPixel : COST.tip;
    }
  }
  for (let y = 0; y < height; y++) {
    let line = 0;
    for (let x = 0; x < width; x++) {
      const cell = y * width + x;
      line += arrows[cell] + (odd[cell] ? COST.oddItem : crowd[cell] ? COST.crowdPixel : 0);
      sums[(y + 1) * (width + 1) + x + 1] = sums[y * (width + 1) + x + 1] + line;
    }
  }
  const at = (x: number, y: number) => sums[Math.round(y) * (width + 1) + Math.round(x)];
  return ({ left, top, right, bottom }: Box) =>
    at(right + 2, bottom + 2) -
    at(left - 2, bottom + 2) -
    at(right + 2, top - 2) +
    at(left - 2, top - 2);
}

const angleOf = ({ x, y }: Point) => Math.atan2(y, x);

function nearestIn({ left, top, right, bottom }: Box, { x, y }: Point): Point {
  return { x: Math.max(left, Math.min(right, x)), y: Math.max(top, Math.min(bottom, y)) };
}

function distance(point: Point, box: Box): number {
  const { x, y } = nearestIn(box, point);
  return Math.hypot(x - point.x, y - point.y);
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right + 2 && b.left < a.right + 2 && a.top < b.bottom && b.top < a.bottom;
}
