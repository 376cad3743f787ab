import type { Biplot } from "../protocol.ts";
import type { Plane } from "./layers.ts";
import { type Context, paint, pointer, segment, write } from "./marks.ts";
import type { Palette } from "./palette.ts";
import type { Box } from "./shapes.ts";

const LONGEST_NAME = 22;
const ALL_NAMED = 12;
const SAME_WAY = Math.cos(Math.PI / 10);

/** Arrows from the origin, scaled together to fit. A name is left out if it would cover another. */
export function drawLoadings(ctx: Context, plane: Plane, biplot: Biplot, palette: Palette): void {
  const { x, y } = plane;
  if (!x.shows(0) || !y.shows(0)) return;
  const origin = { x: x.held(0), y: y.held(0) };
  const pixelsPerUnit = {
    x: (x.end - x.start) / (x.high - x.low),
    y: (y.end - y.start) / (y.high - y.low),
  };
  const arrows = biplot.loadings
    .map((loading) => ({
      name: shortened(loading.name),
      x: loading.x * pixelsPerUnit.x,
      y: loading.y * pixelsPerUnit.y,
    }))
    .filter((arrow) => arrow.x || arrow.y);
  const room = (along: number, from: number, ruler: typeof x) =>
    Math.max((ruler.start - from) / along, (ruler.end - from) / along);
  const scale =
    0.78 * Math.min(...arrows.flatMap((a) => [room(a.x, origin.x, x), room(a.y, origin.y, y)]));

  const longest = Math.max(...arrows.map((arrow) => Math.hypot(arrow.x, arrow.y)));
  const named: { box: Box; angle: number }[] = [];
  ctx.font = `10px ${palette.font}`;
  const placed = arrows.map((arrow) => {
    const tip = { x: origin.x + arrow.x * scale, y: origin.y + arrow.y * scale };
    const width = ctx.measureText(arrow.name).width;
    const wanted = tip.x + (arrow.x < 0 ? -width - 5 : 5);
    const left = Math.max(x.start - 12, Math.min(x.end + 12 - width, wanted));
    const angle = Math.atan2(arrow.y, arrow.x);
    // Of many arrows, the longest in each direction speaks for those beside it.
    const minor = Math.hypot(arrow.x, arrow.y) < longest / 2;
    const spokenFor =
      arrows.length > ALL_NAMED &&
      (minor || named.some((other) => Math.cos(other.angle - angle) > SAME_WAY));
    const box = (spokenFor ? [] : [0, 6, -6, 11, -11])
      .map((shift) => tip.y + Math.sign(arrow.y) * 6 + shift)
      .map((middle) => ({ left, right: left + width, top: middle - 5.5, bottom: middle + 5.5 }))
      .find((place) => !named.some((other) => overlap(place, other.box)));
    if (box) named.push({ box, angle });
    return { arrow, tip, box };
  });

  for (const { arrow, tip, box } of placed) {
    paint(ctx, { stroke: palette.arrow, alpha: box ? 0.6 : 0.16 }, () => {
      segment(ctx, origin.x, origin.y, tip.x, tip.y);
    });
    paint(ctx, { fill: palette.arrow, alpha: box ? 1 : 0.3 }, () => {
      pointer(ctx, tip.x, tip.y, box ? 3 : 2.2, arrow);
    });
  }
  const style = { colour: palette.arrow, align: "left", halo: true } as const;
  for (const { arrow, box } of placed) {
    if (box) write(ctx, palette, arrow.name, { x: box.left, y: (box.top + box.bottom) / 2 }, style);
  }
}

function shortened(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right + 3 && b.left < a.right + 3 && a.top < b.bottom && b.top < a.bottom;
}
