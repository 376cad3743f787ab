import { useMemo } from "preact/hooks";
import {
  type Cells,
  count,
  type Extremes,
  extremes,
  pickCells,
  placeInLanes,
} from "../plot/cells.ts";
import { drawLane, drawScale, drawSelection, type Lane, SCALE_HEIGHT } from "../plot/lanes.ts";
import { type Context, currentRing } from "../plot/marks.ts";
import { type Range, Ruler } from "../plot/ruler.ts";
import { layer } from "../plot/shades.ts";
import { boundsOf, fillLine, type Point } from "../plot/shapes.ts";
import type { Column, Groups } from "../protocol.ts";
import { NO_ITEMS, oddIn } from "../state/items.ts";
import { Plot } from "./Plot.tsx";
import { useView, zoomKey } from "./view.ts";

const HOVER_REACH = 6;

/** One column's box plots, a lane for each of the groups listed. */
export interface Block {
  name: string;
  /** Its place from the top; other things may lie between two blocks. */
  index: number;
  groups: number[];
}

interface Props {
  blocks: Block[];
  width: number;
  blockHeight: number;
  laneHeight: number;
  /** Whether each block has its values written under it. */
  scaled?: boolean;
}

interface Placement {
  key: string;
  grouping: Groups | null;
  ruler: Ruler<Column>;
  cells: Cells;
  ends: Extremes;
  selected?: { items: Uint32Array; step: number; counts: Uint32Array };
}

/** Box plots one under another on a single canvas. */
export function Boxes({ blocks, width, blockHeight, laneHeight, scaled }: Props) {
  const view = useView();
  const { overview, replies, selection, queue } = view.store;
  const placements = useMemo(() => new WeakMap<Column, Placement>(), []);
  const palette = view.palette.value;
  const selected = selection.items.value;
  const step = selection.countingStep;
  const current = queue.current.value;
  const odd = replies.oddCells({});
  const grouping = overview.groups > 1 ? replies.groups({}) : null;

  const shown = blocks.flatMap(({ name, index, groups }) => {
    const column = replies.columns.get(name);
    const fences = replies.fences.get(name);
    if (!column || grouping === undefined) return [];
    const zoom: Range | undefined = view.zooms.value[zoomKey("lane", column)];
    const key = JSON.stringify([width, zoom, groups]);
    let placement = placements.get(column);
    if (placement?.key !== key || placement.grouping !== grouping) {
      placement = {
        key,
        grouping,
        ...place(new Ruler(column, 0, width, zoom), width, groups, grouping),
      };
      placements.set(column, placement);
    }
    const { ruler, ends } = placement;
    const used = groups.length * laneHeight + (scaled ? SCALE_HEIGHT - 2 : 0);
    const top = index * blockHeight + (blockHeight - used) / 2;
    const lanes = groups.map(
      (group, lane): Lane => ({
        fences,
        group,
        ruler,
        extremes: {
          lowest: laneOf(ends.lowest, lane, width),
          highest: laneOf(ends.highest, lane, width),
        },
        middle: top + (lane + 0.5) * laneHeight,
        height: laneHeight,
      }),
    );
    return [{ name, index, placement, lanes }];
  });

  const [height, ratio] = [((blocks.at(-1)?.index ?? -1) + 1) * blockHeight, view.pixelRatio.value];
  const canvas = useMemo(() => document.createElement("canvas"), []);
  const still = useMemo(
    () =>
      layer(
        { width, height },
        ratio,
        (ctx) => {
          for (const { name, placement, lanes } of shown) {
            const fenced =
              overview.rule || overview.columns.find((each) => each.name === name)?.rule;
            const [blamed, flagged] = [
              oddIn(odd, name),
              fenced ? NO_ITEMS : overview.flaggedItems,
            ].map((items) => count(placement.cells, lanes.length * width, items));
            lanes.forEach((lane, at) => {
              const marks = {
                blamed: laneOf(blamed, at, width),
                flagged: laneOf(flagged, at, width),
              };
              drawLane(ctx, palette, { ...lane, ...marks });
            });
            if (scaled) drawScale(ctx, palette, lanes[lanes.length - 1]);
          }
        },
        canvas,
      ),
    [
      shown.length,
      height,
      laneHeight,
      width,
      ratio,
      palette,
      overview.flaggedItems,
      odd,
      ...shown.flatMap(({ index, placement, lanes }) => [index, placement, lanes[0]?.fences]),
    ],
  );

  function draw(ctx: Context) {
    if (height > 0) ctx.drawImage(still, 0, 0, width, height);
    for (const { placement, lanes } of shown) {
      const { cells } = placement;
      if (placement.selected?.items !== selected || placement.selected.step !== step) {
        const counts = count(cells, lanes.length * width, selected, step);
        placement.selected = { items: selected, step, counts };
      }
      const { counts } = placement.selected;
      lanes.forEach((lane, index) => {
        if (selected.length) drawSelection(ctx, palette, lane, laneOf(counts, index, width));
      });
      const lane = current === null ? undefined : lanes[Math.floor(cells[current] / width)];
      if (lane && current !== null) {
        currentRing(ctx, palette, lane.ruler.at(lane.ruler.axis.values[current]), lane.middle, 5.5);
      }
    }
  }

  function pick(outline: Point[]) {
    const picked = new Uint8Array(overview.size);
    const { top, bottom } = boundsOf(outline);
    for (const { placement, lanes } of shown) {
      const brushed = new Uint8Array(lanes.length * width + 1);
      lanes.forEach(({ middle }, index) => {
        const line = laneOf(brushed, index, width);
        // A level drag along a lane is a range of its values, though it encloses nothing.
        const level = Math.abs(outline[0].y - middle) <= laneHeight / 2;
        if (top <= middle && middle < bottom) fillLine(line, outline, middle);
        else if (level) fillRange(line, outline);
      });
      if (brushed.includes(1)) pickCells(placement.cells, brushed, picked);
    }
    return picked;
  }

  function itemAt({ x, y }: Point) {
    for (const { name, lanes } of shown) {
      const lane = lanes.find(({ middle }) => Math.abs(y - middle) <= HOVER_REACH + 1);
      for (let step = 0; lane && step <= 2 * HOVER_REACH; step++) {
        const pixel = Math.floor(x) + (step % 2 ? -1 : 1) * Math.ceil(step / 2);
        const [low, high] = [lane.extremes.lowest[pixel], lane.extremes.highest[pixel]];
        // Values are centred, so this is the one farther out.
        if (low >= 0) return { item: lane.ruler.axis.values[high] > 0 ? high : low, column: name };
      }
    }
    return null;
  }

  return (
    <Plot
      label={`Box plots of ${blocks.map(({ name }) => name).join(", ")}`}
      {...{ width, height, draw, pick, itemAt }}
      zoom={({ left, right }, anchor) => {
        const block = shown.find(({ index }) => index === Math.floor(anchor.y / blockHeight));
        const ruler = block?.placement.ruler;
        if (ruler) view.zoom({ [zoomKey("lane", ruler.axis)]: ruler.between(left, right) });
      }}
    />
  );
}

/** Sets the pixels between an outline's leftmost and rightmost points. */
export function fillRange(line: Uint8Array, outline: Point[]): void {
  const { left, right } = boundsOf(outline);
  line.fill(1, Math.max(0, Math.round(left)), Math.max(0, Math.round(right)));
}

function laneOf<T extends Uint8Array | Uint32Array | Int32Array>(
  cells: T,
  lane: number,
  width: number,
): T {
  return cells.subarray(lane * width, (lane + 1) * width) as T;
}

function place(ruler: Ruler<Column>, width: number, groups: number[], grouping: Groups | null) {
  const laneOfGroup = new Int32Array(grouping?.labels.length ?? 1).fill(-1);
  groups.forEach((group, lane) => {
    laneOfGroup[group] = lane;
  });
  const lanes = grouping ? { codes: grouping.codes, laneOf: laneOfGroup } : undefined;
  const cells = placeInLanes(ruler, width, groups.length, lanes);
  return { ruler, cells, ends: extremes(cells, groups.length * width, ruler.axis.values) };
}
