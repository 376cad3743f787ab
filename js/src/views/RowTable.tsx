import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { type Overview, State } from "../protocol.ts";
import type { Line } from "../state/replies.ts";
import { capitalised, number, px, whole } from "../text.ts";
import type { Listing } from "./listing.ts";
import { Scroller, type Viewport } from "./Scroller.tsx";
import { ItemMark, SideMark, StateMark } from "./symbols.tsx";
import { useStore } from "./view.ts";

const LINE_HEIGHT = 26;
/** Of the mark and the id; the rank between them takes what it needs. */
const NAME_WIDTH = 156;
/** Columns are fetched in pages, so that scrolling sideways seldom needs the kernel. */
const PAGE = 12;

/** Items as a table, with the cells outside their fences marked. */
export function RowTable({ items, currentAt, resetKey, onPick }: Listing) {
  const { overview, worstColumns } = useStore();
  const columns = worstColumns.value;
  const letters = columns.reduce(
    (most, { name, digits }) => Math.max(most, name.length, 1.5 * digits),
    0,
  );
  const cellWidth = Math.round(Math.max(92, Math.min(126, 16 + 6.9 * letters)));
  const rankWidth = 4 + 7 * whole(overview.total).length;
  const leadWidth = NAME_WIDTH + rankWidth;
  const fixedWidth = leadWidth + columns.length * cellWidth;
  const contentWidth = (width: number) => Math.max(width, fixedWidth + (width < 800 ? 190 : 400));
  const layout = ({ left, width }: Viewport) => {
    const reasonWidth = contentWidth(width) - fixedWidth;
    const pageAt = (x: number) => Math.max(0, Math.floor((x - reasonWidth) / cellWidth / PAGE));
    const first = pageAt(left) * PAGE;
    const shown = columns.slice(first, (pageAt(left + width - leadWidth) + 1) * PAGE);
    const widths = [leadWidth, reasonWidth, first * cellWidth].map(px).join(" ");
    return {
      shown,
      style: {
        gridTemplateColumns: widths,
        gridAutoColumns: px(cellWidth),
        "--rank-width": px(rankWidth),
      },
    };
  };
  const header = (viewport: Viewport) => {
    const { shown, style } = layout(viewport);
    return (
      <div class="ow-line ow-line-head" style={style}>
        <span class="ow-lead">
          <span />
          <span>#</span>
          <span>{capitalised(overview.noun)}</span>
        </span>
        <span>Why</span>
        <i />
        {shown.map(({ name }) => (
          <span key={name} class="ow-cell" title={name}>
            {name}
          </span>
        ))}
      </div>
    );
  };
  return (
    <Scroller
      count={items.length}
      lineHeight={LINE_HEIGHT}
      reveal={currentAt}
      {...{ header, resetKey, contentWidth }}
    >
      {(viewport) => (
        <Lines {...layout(viewport)} lines={viewport.lines} {...{ items, currentAt, onPick }} />
      )}
    </Scroller>
  );
}

interface LinesProps extends Omit<Listing, "resetKey"> {
  lines: number[];
  shown: Overview["columns"];
  style: Record<string, string>;
}

function Lines({ items, currentAt, onPick, lines, shown, style }: LinesProps) {
  const { replies, selection } = useStore();
  const wanted = shown.map(({ name }) => name).sort();
  const names = useSignal(wanted);
  const cache = useMemo(() => replies.lines(() => names.value), [replies, names]);
  const key = JSON.stringify(wanted);
  useLayoutEffect(() => {
    names.value = JSON.parse(key);
  }, [key]);
  const mask = selection.mask.value;
  return lines.map((index) => {
    const item = items[index];
    const line = cache.get(item);
    return (
      <button
        type="button"
        key={item}
        class="ow-line"
        tabIndex={-1}
        data-item={item}
        aria-pressed={mask?.[item] === 1}
        aria-current={index === currentAt}
        style={style}
        onClick={(event) => onPick(index, event)}
      >
        <span class="ow-lead">
          <span>
            <ItemMark item={item} />
          </span>
          <span class="ow-muted">{line && whole(line.rank)}</span>
          <span title={line?.id}>{line?.id}</span>
        </span>
        <span class="ow-muted" title={line?.reason}>
          {line?.reason}
        </span>
        <i />
        {shown.map(({ name, digits }) => (
          <Cell key={name} {...{ line, name, digits }} />
        ))}
      </button>
    );
  });
}

function Cell({ line, name, digits }: { line?: Line; name: string; digits: number }) {
  const at = line?.names.indexOf(name) ?? -1;
  if (!line || at < 0) return <span class="ow-cell" />;
  const [value, side] = [line.values[at], line.sides[at]];
  const ruled = line.cellVerdicts.find(({ column }) => column === name);
  return (
    <span
      class="ow-cell"
      data-odd={side !== 0}
      title={Number.isNaN(value) ? "Missing" : `${value}`}
    >
      {ruled ? <StateMark state={State[ruled.verdict]} /> : <SideMark side={side} />}
      {number(value, digits)}
    </span>
  );
}
