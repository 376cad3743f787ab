import { useMemo, useState } from "preact/hooks";
import { drawFence } from "../plot/axes.ts";
import { type Plane, positionOf } from "../plot/layers.ts";
import { type Context, crisp, paint } from "../plot/marks.ts";
import { GUTTER } from "../plot/ruler.ts";
import type { Axis, Groups } from "../protocol.ts";
import { Panel, Select, type Tabbed } from "./controls.tsx";
import { Scatter } from "./Scatter.tsx";
import { useSize, useView } from "./view.ts";

const MOST_JOINED = 1500;
const FOLLOW = "";

/** One column against time, with its fences. */
export function RunChart({ heading }: Tabbed) {
  const view = useView();
  const { overview, replies, queue, worstColumns } = view.store;
  const [ref, width, height] = useSize<HTMLDivElement>();
  const [chosen, setChosen] = useState(FOLLOW);
  const names = worstColumns.value.map((column) => column.name);
  const current = queue.current.value;
  const oddest = current === null ? undefined : replies.cards.get(current)?.shares[0]?.column;
  const name =
    [chosen.slice(1), view.openColumn.value?.name, oddest].find((n) => n && names.includes(n)) ??
    names[0];
  const [x, y, fences] = [replies.times({}), replies.columns.get(name), replies.fences.get(name)];
  const groups = overview.groups > 1 ? replies.groups({}) : undefined;
  const spans = useMemo(() => x && groups && spansOf(x, groups), [x, groups]);
  const inOrder = useMemo(
    () => (x && overview.groups === 1 ? inTimeOrder(x) : []),
    [x, overview.groups],
  );
  const palette = view.palette.value;

  function under(ctx: Context, plane: Plane) {
    paint(ctx, { stroke: palette.dot, alpha: 0.35 }, () => {
      let joined = false;
      for (const item of inOrder) {
        const [across, down] = positionOf(plane, item);
        if (joined) ctx.lineTo(across, down);
        else ctx.moveTo(across, down);
        joined = !Number.isNaN(across + down);
      }
    });
    if (!fences) return;
    const whole = [plane.x.start - GUTTER, plane.x.end + GUTTER];
    fences.lower.forEach((lower, group) => {
      const [left, right] = spans?.[group].map((time) => plane.x.held(time)) ?? whole;
      for (const [value, edge] of [
        [lower, plane.y.start + GUTTER],
        [fences.upper[group], plane.y.end - GUTTER],
      ]) {
        if (!plane.y.shows(value)) continue;
        const at = crisp(plane.y.held(value));
        // Groups may share a stretch of time, and their tints would then pile up.
        drawFence(ctx, palette, [left, at, right, at], [0, spans ? 0 : edge - at]);
      }
    });
  }

  const choices = [
    { name: FOLLOW, label: `Follow: ${name}` },
    ...names.map((each) => ({ name: `:${each}`, label: each })),
  ];
  return (
    <Panel
      title="Run chart"
      area="run"
      heading={heading}
      tools={
        <Select label="Run chart column" value={chosen} choices={choices} onChange={setChosen} />
      }
    >
      <div class="ow-fill" ref={ref}>
        {x && y && width > 0 && (
          <Scatter name="run" column={name} keepsGaps {...{ x, y, width, height, under }} />
        )}
      </div>
    </Panel>
  );
}

function inTimeOrder({ values }: Axis): number[] {
  if (values.length > MOST_JOINED) return [];
  const timed = [...values.keys()].filter((item) => !Number.isNaN(values[item]));
  return timed.sort((a, b) => values[a] - values[b]);
}

/** Each group's first and last time. */
function spansOf({ values, centre }: Axis, { codes, labels }: Groups): number[][] {
  const spans = labels.map(() => [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]);
  for (let i = 0; i < values.length; i++) {
    const span = spans[codes[i]];
    if (values[i] + centre < span[0]) span[0] = values[i] + centre;
    if (values[i] + centre > span[1]) span[1] = values[i] + centre;
  }
  return spans;
}
