import type { Biplot } from "../protocol.ts";
import type { Plane } from "./layers.ts";
import { type Context, paint, pointer, segment, write } from "./marks.ts";
import type { Palette } from "./palette.ts";
import type { Box } from "./shapes.ts";

const LONGEST_NAME = 16;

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
    .filter((arrow) => arrow.x || arrow.y)
    .slice(0, plane.width < 360 ? 6 : 10);
  const room = (along: number, from: number, ruler: typeof x) =>
    Math.max((ruler.start - from) / along, (ruler.end - from) / along);
  const scale =
    0.78 * Math.min(...arrows.flatMap((a) => [room(a.x, origin.x, x), room(a.y, origin.y, y)]));
  const tips = arrows.map((a) => ({ x: origin.x + a.x * scale, y: origin.y + a.y * scale }));
  tips.forEach((tip, index) => {
    paint(ctx, { stroke: palette.arrow, alpha: 0.55 }, () => {
      segment(ctx, origin.x, origin.y, tip.x, tip.y);
    });
    paint(ctx, { fill: palette.arrow }, () => pointer(ctx, tip.x, tip.y, 3, arrows[index]));
  });

  const taken: Box[] = [];
  ctx.font = `10px ${palette.font}`;
  arrows.forEach((arrow, index) => {
    const width = ctx.measureText(arrow.name).width;
    const wanted = tips[index].x + (arrow.x < 0 ? -width - 5 : 5);
    const left = Math.max(x.start - 8, Math.min(x.end + 8 - width, wanted));
    const box = [0, 6, -6]
      .map((shift) => tips[index].y + Math.sign(arrow.y) * 4 + shift)
      .map((middle) => ({ left, right: left + width, top: middle - 5.5, bottom: middle + 5.5 }))
      .find((place) => !taken.some((other) => overlap(place, other)));
    if (!box) return;
    taken.push(box);
    const style = { colour: palette.arrow, align: "left", halo: true } as const;
    write(ctx, palette, arrow.name, { x: left, y: (box.top + box.bottom) / 2 }, style);
  });
}

function shortened(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right + 3 && b.left < a.right + 3 && a.top < b.bottom && b.top < a.bottom;
}
