import { useMemo } from "preact/hooks";
import { pickCells, type Tally } from "../plot/cells.ts";
import {
  drawFlagged,
  drawPatterns,
  drawSelected,
  drawVerdicts,
  type Hue,
  type Plane,
  positionOf,
  tallyOf,
} from "../plot/layers.ts";
import { type Context, currentRing } from "../plot/marks.ts";
import { layer } from "../plot/shades.ts";
import { fillLine, type Point } from "../plot/shapes.ts";
import { Plot, type Scene } from "./Plot.tsx";
import { useView } from "./view.ts";

const HOVER_REACH = 7;

interface Props extends Pick<Scene, "label" | "zoom" | "unzoom"> {
  plane: Plane;
  /** The axes; then the crowd, which a selection dims. */
  ground: HTMLCanvasElement;
  crowdLayer: HTMLCanvasElement;
  /** `ring` is where the current item is marked. */
  over(ctx: Context, ring?: Point): void;
  /** The flagged items to mark, by how they are drawn. */
  flagged: { members: Uint32Array; weak: Uint32Array; strong: Uint32Array };
  hue?: Hue;
  /** The column whose value the hover details show. */
  column?: string;
  /** Adds what an outline means but cannot enclose. */
  pickMore?(outline: Point[], picked: Uint8Array): Uint8Array;
}

/** A layer of a plane, drawn again only when the plane, the theme or one of `inputs` changes. */
export function useLayer(plane: Plane, draw: (ctx: Context) => void, inputs: unknown[]) {
  const view = useView();
  const [palette, ratio] = [view.palette.value, view.pixelRatio.value];
  const canvas = useMemo(() => document.createElement("canvas"), []);
  return useMemo(() => layer(plane, ratio, draw, canvas), [plane, palette, ratio, ...inputs]);
}

/** The flags, verdicts and selection of the items in a plane, over what its owner has drawn. */
export function Points(props: Props) {
  const { plane, ground, crowdLayer, over, hue, column, pickMore } = props;
  const { members, weak, strong } = props.flagged;
  const { width, height } = plane;
  const view = useView();
  const { selection, verdicts, queue } = view.store;
  const palette = view.palette.value;

  const flagLayer = useLayer(
    plane,
    (ctx) => {
      if (!hue) drawPatterns(ctx, plane, members, palette);
      drawFlagged(ctx, plane, weak, false, palette, hue);
      drawFlagged(ctx, plane, strong, true, palette, hue);
    },
    [members, weak, strong, hue],
  );
  const [marked, states] = [verdicts.marked.value, verdicts.states.value];
  const verdictLayer = useLayer(plane, (ctx) => drawVerdicts(ctx, plane, marked, states, palette), [
    marked,
    states,
  ]);
  const selected = selection.items.value;
  const dragging = selection.dragging.value;
  const selectionLayer = useLayer(
    plane,
    (ctx) => drawSelected(ctx, plane, selected, palette, dragging),
    [selected, dragging],
  );
  const current = queue.current.value;
  // Only a hover needs these, so the first one counts them.
  const hoverable = useMemo(() => [] as Tally[], [plane, weak, strong]);

  function draw(ctx: Context) {
    const put = (canvas: HTMLCanvasElement, dimmed = 1) => {
      ctx.globalAlpha = selected.length ? dimmed : 1;
      ctx.drawImage(canvas, 0, 0, width, height);
      ctx.globalAlpha = 1;
    };
    put(ground);
    put(crowdLayer, hue ? 0.3 : 0.75);
    put(flagLayer, 0.7);
    if (selected.length) put(selectionLayer);
    if (marked.length) put(verdictLayer);
    if (current === null || plane.cells[current] >= width * height) return over(ctx);
    const [x, y] = positionOf(plane, current);
    over(ctx, { x, y });
    currentRing(ctx, palette, x, y);
  }

  function pick(outline: Point[]) {
    const brushed = new Uint8Array(width * height + 1);
    for (let line = 0; line < height; line++) {
      fillLine(brushed.subarray(line * width, (line + 1) * width), outline, line + 0.5);
    }
    const picked = pickCells(plane.cells, brushed, new Uint8Array(plane.cells.length));
    return pickMore?.(outline, picked) ?? picked;
  }

  function itemAt(point: Point) {
    if (!hoverable.length)
      hoverable.push(...[strong, weak, undefined].map((some) => tallyOf(plane, some)));
    const item =
      nearest(plane, hoverable[0], point, HOVER_REACH - 2) ??
      nearest(plane, hoverable[1], point, HOVER_REACH / 2) ??
      nearest(plane, hoverable[2], point, HOVER_REACH);
    return item === null ? null : { item, column };
  }

  const { label, zoom, unzoom } = props;
  return <Plot {...{ label, width, height, draw, pick, itemAt, zoom, unzoom }} />;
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
