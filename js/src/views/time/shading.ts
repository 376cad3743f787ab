import { type Context, paint, verdictColour } from "../../plot/marks.ts";
import type { Range, Ruler } from "../../plot/ruler.ts";
import { placesOf, seriesAt } from "../../plot/series.ts";
import { State, type Timeline } from "../../protocol.ts";
import { useView } from "../view.ts";
import type { Shown } from "./focus.ts";

const NARROWEST = 3;

/** The pixels of a stretch's ends, which lie half a step beyond its first and last readings. */
export function endsOf({ step }: Timeline, x: Ruler, [from, to]: Range): Range {
  const half = Math.max((step * x.slope) / 2, NARROWEST / 2);
  const pixel = (time: number) => x.start + (time - x.low) * x.slope;
  return [pixel(from) - half, pixel(to) + half];
}

/** Shades the episodes of some series, each in the colour of its verdict, and of a column if named. */
export function useShading(timeline: Timeline, { only }: Shown, column?: string) {
  const view = useView();
  const { replies, verdicts, overview } = view.store;
  const [episodes, states, palette] = [
    replies.episodes({}),
    verdicts.states.value,
    view.palette.value,
  ];
  const places = placesOf(timeline, overview.size);
  const draw = (ctx: Context, x: Ruler, [top, bottom]: Range, alpha: number, skip = -1) => {
    for (const { pattern, from, to, item, columns } of episodes ?? []) {
      if (pattern === skip || to < x.low || from > x.high) continue;
      if (only !== null && seriesAt(timeline, places[item]) !== only) continue;
      if (column !== undefined && columns.length && !columns.includes(column)) continue;
      const fill =
        states[item] === State.none ? palette.flag : verdictColour(palette, states[item]);
      const [left, right] = endsOf(timeline, x, [from, to]);
      paint(ctx, { fill, alpha }, () => ctx.rect(left, top, right - left, bottom - top));
    }
  };
  return { draw, inputs: [episodes, states] };
}
