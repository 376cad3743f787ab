import { useMemo } from "preact/hooks";
import { type Cells, count, pickCells, placeInLanes, type Tally, tally } from "../plot/cells.ts";
import { drawLane, drawSelection, type Lane } from "../plot/lanes.ts";
import { layer } from "../plot/layers.ts";
import { type Context, currentRing } from "../plot/marks.ts";
import { type Range, Ruler } from "../plot/ruler.ts";
import { boundsOf, fillLine, type Point } from "../plot/shapes.ts";
import type { Column, Groups } from "../protocol.ts";
import { Plot } from "./Plot.tsx";
import { useView } from "./view.ts";

const HOVER_REACH = 6;
/** This many items show a selection's distribution during a drag; on release all are counted. */
const COUNTED_WHILE_DRAGGING = 50_000;

/** One column's box plots, a lane for each of the groups listed. */
export interface Block {
  name: string;
  groups: number[];
}

interface Props {
  blocks: Block[];
  width: number;
  blockHeight: number;
  laneHeight: number;
}

interface Placement {
  key: string;
  grouping: Groups | null;
  ruler: Ruler;
  cells: Cells;
  all: Tally;
  selected?: { items: Uint32Array; step: number; counts: Uint32Array };
}

export const zoomKey = (column: string) => `column ${column}`;

/** Box plots one under another on a single canvas. */
export function Boxes({ blocks, width, blockHeight, laneHeight }: Props) {
  const view = useView();
  const { overview, replies, selection, queue } = view.store;
  const placements = useMemo(() => new WeakMap<Column, Placement>(), []);
  const palette = view.palette.value;
  const selected = selection.items.value;
  const step = selection.dragging.value ? Math.ceil(selected.length / COUNTED_WHILE_DRAGGING) : 1;
  const current = queue.current.value;
  const grouping = overview.groups > 1 ? replies.groups({}) : null;

  const shown = blocks.flatMap(({ name, groups }, index) => {
    const column = replies.columns.get(name);
    const fences = replies.fences.get(name);
    if (!column || grouping === undefined) return [];
    const zoom: Range | undefined = view.zooms.value[zoomKey(name)];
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
    const { ruler, all } = placement;
    const top = index * blockHeight + (blockHeight - groups.length * laneHeight) / 2;
    const fenced = overview.rule || overview.columns.find((each) => each.name === name)?.rule;
    const flagged = fenced
      ? null
      : count(placement.cells, all.counts.length, overview.flaggedItems);
    const lanes = groups.map((group, lane): Lane => {
      const [counts, items] = [all.counts, all.items].map((cells) => laneOf(cells, lane, width));
      const middle = top + (lane + 0.5) * laneHeight;
      return {
        column,
        fences,
        group,
        ruler,
        all: { counts, items },
        middle,
        height: laneHeight,
        flagged: flagged ? laneOf(flagged, lane, width) : undefined,
      };
    });
    return [{ name, index, placement, lanes }];
  });

  const [height, ratio] = [blocks.length * blockHeight, view.pixelRatio.value];
  const still = useMemo(
    () =>
      layer({ width, height }, ratio, (ctx) => {
        for (const lane of shown.flatMap(({ lanes }) => lanes)) drawLane(ctx, palette, lane);
      }),
    [
      shown.length,
      height,
      laneHeight,
      width,
      ratio,
      palette,
      overview.flaggedItems,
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
        currentRing(ctx, palette, lane.ruler.at(lane.column.values[current]), lane.middle);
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
        if (lane.all.counts[pixel]) return { item: lane.all.items[pixel], column: name };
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
        if (block) view.zoom({ [zoomKey(block.name)]: block.placement.ruler.between(left, right) });
      }}
    />
  );
}

/** Sets the pixels between an outline's leftmost and rightmost points. */
export function fillRange(line: Uint8Array, outline: Point[]): void {
  const { left, right } = boundsOf(outline);
  line.fill(1, Math.max(0, Math.round(left)), Math.max(0, Math.round(right)));
}

function laneOf<T extends Uint8Array | Uint32Array>(cells: T, lane: number, width: number): T {
  return cells.subarray(lane * width, (lane + 1) * width) as T;
}

function place(ruler: Ruler, width: number, groups: number[], grouping: Groups | null) {
  const laneOfGroup = new Int32Array(grouping?.labels.length ?? 1).fill(-1);
  groups.forEach((group, lane) => {
    laneOfGroup[group] = lane;
  });
  const lanes = grouping ? { codes: grouping.codes, laneOf: laneOfGroup } : undefined;
  const cells = placeInLanes(ruler, width, groups.length, lanes);
  return { ruler, cells, all: tally(cells, groups.length * width) };
}
