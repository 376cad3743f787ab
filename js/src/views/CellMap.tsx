import { type Context, paint } from "../plot/marks.ts";
import { boundsOf, type Point } from "../plot/shapes.ts";
import type { OddCells } from "../protocol.ts";
import { Flag } from "../state/screened.ts";
import { capitalised, px } from "../text.ts";
import { Empty, Panel, Shortened, type Tabbed } from "./controls.tsx";
import { Plot } from "./Plot.tsx";
import { Scroller } from "./Scroller.tsx";
import { useSize, useView } from "./view.ts";

const [THINNEST, THICKEST] = [16, 28];
const MARK_WIDTH = 3;
const [WEAK, STRONG, SELECTED] = [1, 2, 3];
const EDGE = 8;
const HOVER_REACH = 4;

/** Every column as a line and every item along it, to show where the odd cells lie. */
export function CellMap({ heading }: Tabbed) {
  const { replies, overview } = useView().store;
  const [ref, , height] = useSize<HTMLDivElement>();
  const cells = replies.oddCells({});
  const names = cells?.names ?? [];
  const lineHeight = Math.max(THINNEST, Math.min(THICKEST, Math.floor(height / names.length)));
  const longest = names.reduce((most, { length }) => Math.max(most, length), 4);
  const legend = (
    <div class="ow-legend">
      <span>{capitalised(overview.noun)}s in order →</span>
      <span class="ow-mark">
        <i class="ow-swatch" data-look="strong" /> Strong
      </span>
      <span class="ow-mark">
        <i class="ow-swatch" data-look="flagged" /> Flagged
      </span>
      <span class="ow-mark">
        <i class="ow-swatch" /> Empty
      </span>
    </div>
  );
  return (
    <Panel title="Cells" area="cells" heading={heading} footer={legend}>
      <div class="ow-fill" ref={ref}>
        {!cells && <Empty>Working…</Empty>}
        {cells && (
          <Scroller count={names.length} lineHeight={lineHeight}>
            {({ lines, width }) => {
              const nameWidth = Math.round(Math.min(0.4 * width, 20 + 6.4 * longest));
              return (
                <div class="ow-map">
                  <div style={{ width: px(nameWidth), lineHeight: px(lineHeight) }}>
                    {lines.map((line) => (
                      <Shortened key={line} text={names[line]} />
                    ))}
                  </div>
                  <Marks {...{ cells, lines, lineHeight }} width={width - nameWidth} />
                </div>
              );
            }}
          </Scroller>
        )}
      </div>
    </Panel>
  );
}

interface Props {
  cells: OddCells;
  lines: number[];
  lineHeight: number;
  width: number;
}

function Marks({ cells, lines, lineHeight, width }: Props) {
  const view = useView();
  const { overview, selection, queue, replies } = view.store;
  const [palette, mask, current] = [view.palette.value, selection.mask.value, queue.current.value];
  const { names, starts, items } = cells;
  const gaps = new Map(lines.map((line) => [line, replies.gaps.get(names[line])]));
  const flags = view.store.flags.value;
  const [from, to] = view.zooms.value.cells ?? [0, overview.size];
  const span = width - 2 * EDGE;
  const across = (item: number) => EDGE + ((item + 0.5 - from) * span) / (to - from);
  const itemOf = (pixel: number) => from + ((pixel - EDGE) * (to - from)) / span;
  const markWidth = Math.max(MARK_WIDTH, span / (to - from) - 1);
  const each = (line: number, visit: (cell: number) => void) => {
    for (let cell = starts[line]; cell < starts[line + 1]; cell++) visit(cell);
  };

  function drawStrip(ctx: Context, line: number, top: number) {
    const height = lineHeight - 3;
    paint(ctx, { fill: palette.grid }, () => ctx.roundRect(EDGE, top, span, height, 2));
    ctx.fillStyle = palette.dot;
    gaps.get(line)?.forEach((share, at, { length: stretches }) => {
      const [left, right] = [at, at + 1].map((end) =>
        across((end * overview.size) / stretches - 0.5),
      );
      const [start, end] = [
        Math.max(EDGE, Math.round(left)),
        Math.min(EDGE + span, Math.round(right)),
      ];
      ctx.globalAlpha = share && 0.15 + (0.35 * share) / 255;
      if (share && end > start) ctx.fillRect(start, top, end - start, height);
    });
    // A pixel shows the most pressing of its cells.
    const looks = new Uint8Array(width);
    each(line, (cell) => {
      const [item, pixel] = [items[cell], Math.round(across(items[cell]))];
      const strong = flags[item] === Flag.strong;
      looks[pixel] = Math.max(looks[pixel], mask?.[item] ? SELECTED : strong ? STRONG : WEAK);
    });
    for (const look of [WEAK, STRONG, SELECTED]) {
      ctx.fillStyle = look === SELECTED ? palette.select : palette.flag;
      ctx.globalAlpha = look === SELECTED ? 1 : (look === WEAK ? 0.35 : 1) * (mask ? 0.6 : 1);
      // One path, so that marks that overlap do not darken.
      ctx.beginPath();
      looks.forEach((here, pixel) => {
        if (here === look) ctx.rect(pixel - markWidth / 2, top, markWidth, height);
      });
      ctx.fill();
    }
    ctx.globalAlpha = 1;
  }

  function pick(outline: Point[]) {
    const { left, right, top, bottom } = boundsOf(outline);
    const picked = new Uint8Array(overview.size);
    for (const line of lines.slice(Math.max(0, top / lineHeight), bottom / lineHeight + 1)) {
      each(line, (cell) => {
        const pixel = across(items[cell]);
        if (pixel >= left && pixel <= right) picked[items[cell]] = 1;
      });
    }
    return picked;
  }

  function itemAt({ x, y }: Point) {
    const line = lines[Math.floor(y / lineHeight)];
    let [best, least] = [-1, HOVER_REACH + markWidth / 2];
    each(line, (cell) => {
      const distance = Math.abs(across(items[cell]) - x);
      if (distance < least) [best, least] = [items[cell], distance];
    });
    return best < 0 ? null : { item: best, column: names[line] };
  }

  return (
    <Plot
      label="The odd cells of each column"
      height={lines.length * lineHeight}
      {...{ width, pick, itemAt }}
      draw={(ctx) => {
        for (const [place, line] of lines.entries()) drawStrip(ctx, line, place * lineHeight + 1.5);
        ctx.fillStyle = palette.text;
        if (current !== null) ctx.fillRect(Math.round(across(current)), 0, 1, ctx.canvas.height);
      }}
      zoom={({ left, right }) => {
        const first = Math.max(0, Math.floor(itemOf(left)));
        view.zoom({ cells: [first, Math.min(overview.size, Math.max(first + 2, itemOf(right)))] });
      }}
    />
  );
}
