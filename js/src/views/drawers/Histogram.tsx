import { scaleLinear } from "d3-scale";
import { useMemo } from "preact/hooks";
import { drawAcross, drawFence, limitText } from "../../plot/axes.ts";
import { count, largest, pickCells, placeInLanes, tally } from "../../plot/cells.ts";
import { type Context, crisp, paint, segment, write } from "../../plot/marks.ts";
import type { Palette } from "../../plot/palette.ts";
import { GUTTER, Ruler } from "../../plot/ruler.ts";
import type { Column } from "../../protocol.ts";
import { whole } from "../../text.ts";
import { fillRange } from "../Boxes.tsx";
import { Plot } from "../Plot.tsx";
import { useView, zoomKey } from "../view.ts";

const HEIGHT = 210;
const BASE = HEIGHT - 20;
const TOP = 28;
/** The groups' own fences are drawn up to this many; more would be a thicket. */
const MOST_LIMITS = 8;

export function Histogram({
  name,
  column,
  width,
}: {
  name: string;
  column: Column;
  width: number;
}) {
  const view = useView();
  const { replies, selection } = view.store;
  const zoom = view.zooms.value[zoomKey("lane", column)];
  const ruler = useMemo(() => new Ruler(column, 0, width, zoom), [column, width, zoom]);
  const cells = useMemo(() => placeInLanes(ruler, width, 1), [ruler, width]);
  // A report rounds its sample to a thousandth of the axis.
  const rounding = (column.domain[1] - column.domain[0]) * (view.store.readOnly ? 5.1e-4 : 1e-6);
  const { edges, bins } = useMemo(() => binned(ruler, rounding), [ruler, rounding]);
  const all = useMemo(() => tally(bins, edges.length - 1).counts, [bins, edges]);
  const chosen = count(bins, edges.length - 1, selection.items.value);
  const fences = replies.fences.get(name);
  const palette = view.palette.value;

  function draw(ctx: Context) {
    drawAcross(ctx, palette, ruler, [0, BASE]);
    const most = largest(all);
    const bars = (counts: Uint32Array) => () =>
      counts.forEach((inBin, bin) => {
        // A lone outlier must show beside a bar of a million.
        const height = Math.max(3, ((BASE - TOP) * inBin) / most);
        const across = Math.max(1, edges[bin + 1] - edges[bin] - 1);
        if (inBin) ctx.roundRect(edges[bin] + 0.5, BASE - height, across, height, [2, 2, 0, 0]);
      });
    paint(ctx, { fill: palette.dot, alpha: 0.6 }, bars(all));
    paint(ctx, { fill: palette.select }, bars(chosen));
    paint(ctx, { stroke: palette.line }, () => segment(ctx, 0, BASE + 0.5, width, BASE + 0.5));
    const peak = all.indexOf(most);
    write(ctx, palette, whole(most), { x: (edges[peak] + edges[peak + 1]) / 2, y: TOP - 7 }, {});
    if (!fences) return;
    drawLimits(ctx, palette, ruler, fences.lower, 0);
    drawLimits(ctx, palette, ruler, fences.upper, width);
  }

  return (
    <Plot
      label={`Histogram of ${name}`}
      {...{ width, draw }}
      height={HEIGHT}
      pick={(outline) => {
        const brushed = new Uint8Array(width + 1);
        fillRange(brushed.subarray(0, width), outline);
        return pickCells(cells, brushed, new Uint8Array(cells.length));
      }}
      itemAt={() => null}
      zoom={({ left, right }) =>
        view.zoom({ [zoomKey("lane", column)]: ruler.between(left, right) })
      }
    />
  );
}

/** The fences on one side. One that is off the scale is named at the edge. */
function drawLimits(ctx: Context, palette: Palette, ruler: Ruler, all: Float64Array, edge: number) {
  const limits = [...new Set(all)].filter(Number.isFinite);
  if (limits.length > MOST_LIMITS) return;
  for (const limit of limits) {
    const side = ruler.side(ruler.centred(limit));
    const at = crisp(ruler.held(limit) + (side * GUTTER) / 2);
    const alone = limits.length === 1;
    if (alone || !side) drawFence(ctx, palette, [at, 0, at, BASE], [alone ? edge - at : 0, 0]);
    if (!alone) continue;
    const text = `${side < 0 ? "◂ " : ""}${limitText(ruler, limit)}${side > 0 ? " ▸" : ""}`;
    const leftwards = at > (ruler.start + ruler.end) / 2;
    const style = { colour: palette["flag-text"], align: leftwards ? "right" : "left" } as const;
    write(ctx, palette, text, { x: at + (leftwards ? -4 : 4), y: 7 }, style);
  }
}

/** Bins of one width as drawn, a round one, with one more in each gutter; `edges` are in pixels. */
function binned(ruler: Ruler<Column>, rounding: number): { edges: number[]; bins: Uint16Array } {
  const { values, centre } = ruler.axis;
  const wanted = Math.min((ruler.end - ruler.start) / 9, 12 + 3 * Math.sqrt(values.length));
  const ticks = scaleLinear()
    .domain([ruler.low + centre, ruler.high + centre])
    .ticks(wanted);
  const step = ticks[1] - ticks[0];
  const nudge = Math.min(rounding, step / 10);
  const inner = ticks.map((tick) => ruler.start + (tick - centre - ruler.low) * ruler.slope);
  const edges = [1, ruler.start, ...inner, ruler.end, ruler.end + GUTTER - 1];
  const bins = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const side = ruler.side(values[i]);
    // The nudge keeps a round value in the bin that it opens, however it was rounded.
    const bin = 2 + Math.floor((values[i] + nudge + centre - ticks[0]) / step);
    if (Number.isNaN(ruler.at(values[i]))) bins[i] = edges.length - 1;
    else bins[i] = side < 0 ? 0 : side > 0 ? edges.length - 2 : Math.min(bin, edges.length - 3);
  }
  return { edges, bins };
}
