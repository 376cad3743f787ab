import { useMemo } from "preact/hooks";
import { drawAcross, drawDown, drawFence, titleOf } from "../../plot/axes.ts";
import { drawCrowd, type Plane, positionOf, tallyOf } from "../../plot/layers.ts";
import { type Context, circle, crisp, paint, segment, write } from "../../plot/marks.ts";
import { type Range, Ruler } from "../../plot/ruler.ts";
import { buckets, placesOf, type Run, runOf, within } from "../../plot/series.ts";
import { boundsOf, type Point } from "../../plot/shapes.ts";
import { bodyOf, drawBand, drawLine, drawTicks, rangeOf, TICK_HEIGHT } from "../../plot/traces.ts";
import type { Column, Timeline } from "../../protocol.ts";
import { maskOf, NO_ITEMS, oddIn } from "../../state/items.ts";
import { number } from "../../text.ts";
import { Points, useLayer } from "../Points.tsx";
import { useView } from "../view.ts";
import type { Focus, Shown } from "./focus.ts";
import { endsOf, useShading } from "./shading.ts";

export const MARGIN = { left: 46, right: 10, top: 15, times: 17 };
const GUTTER = 7;
const DOWN_SPACING = 30;
/** A brush that holds this share of a stretch's readings, or of its height, is meant for the stretch itself. */
const NEARLY_ALL = 0.9;
/** So is one that is no taller than a level drag leaves it. */
const LEVEL = 6;

interface Props {
  timeline: Timeline;
  column: Column;
  shown: Shown;
  focus: Focus | null;
  x: Ruler;
  width: number;
  height: number;
  /** Whether the times are written under it. */
  last: boolean;
  zoom(range?: Range): void;
}

export function timeRuler(timeline: Timeline, width: number, window?: Range): Ruler {
  return new Ruler(timeline, MARGIN.left, width - MARGIN.right, window, window ? 0 : GUTTER);
}

/** One column over a window of time. */
export function Pane({ timeline, column, shown, focus, x, width, height, last, zoom }: Props) {
  const view = useView();
  const { replies, overview, screened, selection } = view.store;
  const [palette, name] = [view.palette.value, column.label];
  const band = shown.joined ? replies.bands.get(name) : null;
  // Time stands in for the fences, unless the user set them.
  const fences = replies.fences.get(name);
  const expected = focus?.evidence?.columns[0] === name ? focus.evidence.expected : undefined;
  const [top, bottom] = [MARGIN.top, height - (last ? MARGIN.times : 2)];
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const places = placesOf(timeline, overview.size);

  const [began, ended] = focus?.episode ? focus.found : [Number.NaN, Number.NaN];

  const { plane, lines, bands, runs, gaps } = useMemo(() => {
    const window: Range = [x.low, x.high];
    const zoomed = Number.isNaN(x.below);
    const drawn = shown.runs.map((run) => within(timeline, run, window, Number(zoomed)));
    const bucketed = (values: Float32Array) =>
      drawn.map((run) => buckets(timeline, run, values, x));
    const lines = bucketed(column.values);
    const bands = band ? [bucketed(band.lower), bucketed(band.upper)] : null;
    const units = new Ruler(column, 0, 1);
    // A band may dip below a floor that no reading crosses, which is not worth the room.
    const tops = bands?.[1].flat().map(({ high }) => high + (band?.centre ?? 0)) ?? [];
    const wanted = [...(expected?.values ?? []), ...tops].map((value) => units.centred(value));
    const [from, to] = [Math.max(x.low, began), Math.min(x.high, ended)];
    const own = from < to && within(timeline, runOf(timeline, focus?.series ?? 0), [from, to]);
    const held = own ? bodyOf(buckets(timeline, own, column.values, x)) : [];
    const domain = rangeOf(lines.flat(), wanted, column.bulk, held);
    const y = new Ruler({ ...column, domain }, bottom, top, undefined, GUTTER);
    const runs = shown.runs.map((run) => (zoomed ? within(timeline, run, window) : run));
    return { ...placed(timeline, runs, x, y, width, height), lines, bands, runs };
  }, [timeline, column, band, shown, x, height, last, expected, began, ended]);
  const { y } = plane;

  const clipped = (ctx: Context, draw: () => void, [from, to] = [left, right]) => {
    ctx.save();
    ctx.beginPath();
    ctx.rect(Math.max(left, from), top, Math.min(right, to) - Math.max(left, from), bottom - top);
    ctx.clip();
    draw();
    ctx.restore();
  };
  const shading = useShading(timeline, shown, name);
  const span = focus?.episode && focus.span;
  const ground = useLayer(
    plane,
    (ctx) => {
      drawAcross(ctx, palette, x, [top, bottom], !last);
      drawDown(ctx, palette, y, [left, right], DOWN_SPACING);
      clipped(ctx, () => {
        const pixelOf = (value: number) => y.at(y.centred(value + (band?.centre ?? 0)));
        bands?.[0].forEach((lower, run) => {
          drawBand(ctx, palette, [lower, bands[1][run]], pixelOf);
        });
        shading.draw(ctx, x, [top, bottom], 0.1, focus?.episode?.pattern);
        if (span) {
          const [from, to] = endsOf(timeline, x, span);
          paint(ctx, { fill: palette.flag, alpha: 0.16 }, () =>
            ctx.rect(from, top, to - from, bottom),
          );
        }
        if (band === null || overview.ownFences) drawFences(ctx);
      });
      paint(ctx, { stroke: palette.line }, () =>
        segment(ctx, left, crisp(bottom), right, crisp(bottom)),
      );
      const title = titleOf(y) + (shown.only === null ? "" : ` · ${timeline.names[shown.only]}`);
      write(
        ctx,
        palette,
        title,
        { x: left, y: 8 },
        { align: "left", size: 11, colour: palette.text },
      );
    },
    [...shading.inputs, fences, span?.[0], span?.[1]],
  );
  const crowdLayer = useLayer(
    plane,
    (ctx) => {
      if (!shown.joined) drawCrowd(ctx, plane, tallyOf(plane), palette);
      else {
        const trace = (colour: string) => () => lines.map((line) => drawLine(ctx, colour, line, y));
        clipped(ctx, trace(palette.muted));
        if (span) clipped(ctx, trace(palette.strong), endsOf(timeline, x, span));
      }
      drawTicks(ctx, palette.dot, ticksOf(gaps), bottom);
    },
    [span?.[0], span?.[1]],
  );

  function ticksOf(items: number[]) {
    return new Set(items.map((item) => Math.floor(x.at(timeline.times[places[item]]))));
  }

  function drawFences(ctx: Context) {
    const alone = fences?.lower.length === 1;
    const codes = alone ? undefined : replies.groups({})?.codes;
    // Fences that differ by group can be drawn only along each group's own line.
    for (const [from, to] of alone ? [runs[0]] : shown.joined ? runs : []) {
      if (!fences || (!alone && (from === to || !codes))) continue;
      const group = codes?.[timeline.items[from]] ?? 0;
      const [a, b] = alone ? [left, right] : [from, to - 1].map((at) => x.held(timeline.times[at]));
      for (const [value, edge] of [
        [fences.lower[group], bottom],
        [fences.upper[group], top],
      ]) {
        const at = crisp(y.held(value));
        if (y.shows(value)) drawFence(ctx, palette, [a, at, b, at], [0, edge - at]);
      }
    }
  }

  /** The current reading in figures, if it is beyond the scale. */
  function drawOffScale(ctx: Context) {
    if (current === null || plane.cells[current] === width * height) return;
    if (!y.side(column.values[current])) return;
    const [across, down] = positionOf(plane, current);
    const leftwards = across > (left + 2 * right) / 3;
    const align = leftwards ? "right" : "left";
    const at = { x: across + (leftwards ? -11 : 11), y: down };
    const text = number(y.inUnits(column.values[current]));
    write(ctx, palette, text, at, { align, halo: true, colour: palette["flag-text"] });
  }

  const [mask, current] = [selection.mask.value, view.store.queue.current.value];
  function over(ctx: Context) {
    if (mask) drawTicks(ctx, palette.select, ticksOf(gaps.filter((item) => mask[item])), bottom);
    drawOffScale(ctx);
    if (!expected) return;
    const points = [...expected.items]
      .map((item, at) => [x.at(timeline.times[places[item]]), y.held(expected.values[at])])
      .filter(([across]) => !Number.isNaN(across))
      .sort(([a], [b]) => a - b);
    const style = { stroke: palette.arrow, width: 1.5, dash: points.length > 1 ? [4, 2] : [] };
    paint(ctx, style, () => {
      if (points.length === 1) circle(ctx, points[0][0], points[0][1], 3.5);
      else for (const [across, down] of points) ctx.lineTo(across, down);
    });
  }

  /** A brush over a stretch of time also means its items that have no reading. */
  function pickMore(outline: Point[], picked: Uint8Array) {
    const box = boundsOf(outline);
    const covered = (pixel: number) =>
      pixel >= Math.round(box.left) && pixel < Math.round(box.right);
    const covers = (Math.min(bottom, box.bottom) - Math.max(top, box.top)) / (bottom - top);
    const whole = box.bottom - box.top <= LEVEL || covers >= NEARLY_ALL;
    const missing: number[] = [];
    let [drawn, taken] = [0, 0];
    for (const [from, to] of runs) {
      for (let place = from; place < to; place++) {
        if (!covered(x.at(timeline.times[place]))) continue;
        const item = timeline.items[place];
        if (whole) picked[item] = 1;
        else if (Number.isNaN(column.values[item])) missing.push(item);
        else {
          drawn += 1;
          taken += picked[item];
        }
      }
    }
    const onTicks = box.bottom >= bottom - TICK_HEIGHT && box.top <= bottom;
    if (onTicks || taken >= NEARLY_ALL * drawn) for (const item of missing) picked[item] = 1;
    return picked;
  }

  const all = screened.flaggedByLook.value;
  const [cells, episodes] = [replies.oddCells({}), replies.episodes({})];
  // An item that is flagged for its cells is marked only in their columns.
  const flagged = useMemo(() => {
    const elsewhere = maskOf(cells?.items ?? NO_ITEMS, overview.size);
    for (const item of oddIn(cells, name)) elsewhere[item] = 0;
    const here = (items: Uint32Array) => items.filter((item) => !elsewhere[item]);
    // An episode is shaded, and dots on it would only hide its line.
    const shaded = new Set(shown.joined ? episodes?.map(({ pattern }) => pattern) : []);
    const patternOf = screened.patternOf.peek();
    const marked = (items: Uint32Array) =>
      here(items).filter((item) => !shaded.has(patternOf[item]));
    return { members: marked(all.members), weak: here(all.weak), strong: marked(all.strong) };
  }, [all, cells, name, episodes, shown.joined]);

  return (
    <Points
      label={`${name} against ${timeline.label}`}
      column={name}
      {...{ plane, ground, crowdLayer, over, flagged, pickMore }}
      zoom={(box) => zoom([x.valueAt(box.left), x.valueAt(box.right)])}
      unzoom={() => zoom()}
    />
  );
}

/** The plane of some runs' readings, and their items that have none. */
function placed(
  timeline: Timeline,
  runs: Run[],
  x: Ruler,
  y: Plane["y"],
  width: number,
  height: number,
) {
  const { times, items } = timeline;
  const { values } = y.axis;
  const cells = new Uint32Array(values.length).fill(width * height);
  const gaps: number[] = [];
  for (const [from, to] of runs) {
    for (let place = from; place < to; place++) {
      const item = items[place];
      const down = y.at(values[item]);
      if (down >= 0) cells[item] = (down | 0) * width + (x.at(times[place]) | 0);
      else gaps.push(item);
    }
  }
  const places = placesOf(timeline, values.length);
  const plane: Plane = { x, y, width, height, cells, across: (item) => times[places[item]] };
  return { plane, gaps };
}
