import { useMemo } from "preact/hooks";
import { DOWN_SPACING, drawAcross, drawDown, drawTitles } from "../plot/axes.ts";
import { pickCells, placeInPlane, type Tally } from "../plot/cells.ts";
import { drawGaps, pickStretch } from "../plot/gaps.ts";
import {
  drawCrowd,
  drawFlagged,
  drawGutters,
  drawSelected,
  drawVerdicts,
  layer,
  type Plane,
  positionOf,
  tallyOf,
} from "../plot/layers.ts";
import { type Context, currentRing, paint } from "../plot/marks.ts";
import { GUTTER, Ruler } from "../plot/ruler.ts";
import { boundsOf, fillLine, type Point } from "../plot/shapes.ts";
import type { Axis } from "../protocol.ts";
import { Plot } from "./Plot.tsx";
import { useView } from "./view.ts";

const MARGIN = { top: 4, right: 10, bottom: 34 };
const HOVER_REACH = 7;
const FEW_MARKS = 60;
const MANY_FLAGS = 300;

interface Props {
  name: string;
  x: Axis;
  y: Axis;
  width: number;
  height: number;
  /** The column whose value the hover details show. */
  column?: string;
  /** Whether an item with no `y` still belongs to its stretch of `x`, as it does in time. */
  keepsGaps?: boolean;
  under?(ctx: Context, plane: Plane): void;
  over?(ctx: Context, plane: Plane): void;
}

/** All items against two axes, with flags, verdicts and the selection. */
export function Scatter(props: Props) {
  const { name, x, y, width, height, column, keepsGaps, under, over } = props;
  const view = useView();
  const { overview, selection, verdicts, queue } = view.store;
  const [palette, ratio] = [view.palette.value, view.pixelRatio.value];
  const [xKey, yKey] = [`${name} x ${x.label}`, `${name} y ${y.label}`];
  const { [xKey]: xZoom, [yKey]: yZoom } = view.zooms.value;

  const plane = useMemo((): Plane => {
    const down = new Ruler(y, height - MARGIN.bottom, MARGIN.top, yZoom);
    const letters = Math.max(2, ...down.ticks(DOWN_SPACING).map(({ text }) => text.length));
    const across = new Ruler(x, 28 + 6 * letters, width - MARGIN.right, xZoom);
    return { x: across, y: down, width, height, cells: placeInPlane(across, down, width, height) };
  }, [x, y, width, height, xZoom, yZoom]);
  const crowd = useMemo(() => tallyOf(plane), [plane]);
  const crowdLayer = useMemo(
    () =>
      layer(plane, ratio, (ctx) => {
        drawGutters(ctx, plane, crowd, palette);
        drawCrowd(ctx, plane, crowd, palette);
        if (keepsGaps) drawGaps(ctx, plane, palette.dot);
      }),
    [plane, crowd, palette, ratio],
  );
  const { flaggedItems, strongItems } = overview;
  const many = flaggedItems.length > MANY_FLAGS;
  const layerOfFlags = (items: Uint32Array, strong: boolean) =>
    layer(plane, ratio, (ctx) => drawFlagged(ctx, plane, items, { strong, many }, palette));
  // The sliders leave the strong items as they are, and those lead the flagged ones.
  const strongLayer = useMemo(
    () => layerOfFlags(strongItems, true),
    [plane, strongItems, many, palette, ratio],
  );
  const flagLayer = useMemo(
    () => layerOfFlags(flaggedItems.subarray(strongItems.length), false),
    [plane, flaggedItems, strongItems, palette, ratio],
  );
  const flagged = useMemo(() => tallyOf(plane, flaggedItems), [plane, flaggedItems]);
  const [marked, states] = [verdicts.marked.value, verdicts.states.value];
  const verdictLayer = useMemo(
    () => layer(plane, ratio, (ctx) => drawVerdicts(ctx, plane, marked, states, palette)),
    [plane, marked, states, palette, ratio],
  );
  const selected = selection.items.value;
  const selectionLayer = useMemo(
    () =>
      layer(plane, ratio, (ctx) => {
        drawSelected(ctx, plane, selected, palette);
        if (keepsGaps) drawGaps(ctx, plane, palette.select, selected);
      }),
    [plane, selected, palette, ratio],
  );
  const current = queue.current.value;

  function draw(ctx: Context) {
    const [left, right] = [plane.x.start - GUTTER, plane.x.end + GUTTER];
    const [top, bottom] = [plane.y.end - GUTTER, plane.y.start + GUTTER];
    const put = (canvas: HTMLCanvasElement, alpha = 1) => {
      ctx.globalAlpha = alpha;
      ctx.drawImage(canvas, 0, 0, width, height);
      ctx.globalAlpha = 1;
    };
    drawAcross(ctx, palette, plane.x, top, bottom);
    drawDown(ctx, palette, plane.y, left, right);
    drawTitles(ctx, palette, plane.x, plane.y);
    paint(ctx, { stroke: palette.line }, () => {
      ctx.roundRect(left + 0.5, top + 0.5, right - left - 1, bottom - top - 1, 3);
    });
    under?.(ctx, plane);
    put(crowdLayer, selected.length ? 0.75 : 1);
    // Lettering gives way to a few marks, but would be lost under many.
    const crowded = flaggedItems.length + selected.length > FEW_MARKS;
    if (!crowded) over?.(ctx, plane);
    for (const flags of [flagLayer, strongLayer]) put(flags, selected.length ? 0.7 : 1);
    put(selectionLayer);
    put(verdictLayer);
    if (crowded) over?.(ctx, plane);
    if (current !== null) currentRing(ctx, palette, ...positionOf(plane, current));
  }

  function pick(outline: Point[]) {
    const brushed = new Uint8Array(width * height + 1);
    for (let line = 0; line < height; line++) {
      fillLine(brushed.subarray(line * width, (line + 1) * width), outline, line + 0.5);
    }
    const picked = pickCells(plane.cells, brushed, new Uint8Array(plane.cells.length));
    return keepsGaps ? pickStretch(plane, boundsOf(outline), picked) : picked;
  }

  function itemAt(point: Point) {
    const item =
      nearest(plane, flagged, point, HOVER_REACH / 2) ?? nearest(plane, crowd, point, HOVER_REACH);
    return item === null ? null : { item, column };
  }

  return (
    <Plot
      label={`${y.label} against ${x.label}`}
      {...{ width, height, draw, pick, itemAt }}
      zoom={(box) =>
        view.zoom({
          [xKey]: plane.x.between(box.left, box.right),
          [yKey]: plane.y.between(box.top, box.bottom),
        })
      }
    />
  );
}

function nearest({ width }: Plane, { counts, items }: Tally, point: Point, reach: number) {
  let best: number | null = null;
  let least = reach;
  for (let y = Math.floor(point.y - reach); y <= point.y + reach; y++) {
    for (let x = Math.floor(point.x - reach); x <= point.x + reach; x++) {
      const distance = Math.hypot(x + 0.5 - point.x, y + 0.5 - point.y);
      if (!counts[y * width + x] || distance >= least) continue;
      [best, least] = [items[y * width + x], distance];
    }
  }
  return best;
}
