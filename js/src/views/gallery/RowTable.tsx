import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Field } from "../../protocol.ts";
import { capitalised, px } from "../../text.ts";
import { Shortened } from "../controls.tsx";
import { Scroller, type Viewport } from "../Scroller.tsx";
import { ItemMark } from "../symbols.tsx";
import { useSize, useStore } from "../view.ts";
import { Cell } from "./Cell.tsx";
import { edgesOf, pagesIn, widthFor } from "./columns.ts";
import type { Listing } from "./listing.ts";

const LINE_HEIGHT = 25;
const MARK_WIDTH = 26;
const REASON_WIDTH = 260;
const NO_COLUMNS: Field[] = [];

/** Items as a table of all the user's columns, each cell tinted by how unexpected it is. */
export function RowTable({ items, currentAt, resetKey, sorting, onSort, onPick }: Listing) {
  const store = useStore();
  const { overview, replies, queue } = store;
  const [ref, width] = useSize<HTMLDivElement>();
  const fields = replies.fields({});
  const columns = fields?.columns ?? NO_COLUMNS;
  const edges = useMemo(() => edgesOf(columns), [columns]);
  const leadWidth = Math.min(0.45 * width, MARK_WIDTH + widthFor(fields?.idLetters ?? 0));
  const cellsWidth = edges[columns.length];

  // The blamed column is brought into view, but never from under a pointer that just picked it.
  const clicked = useRef<number | null>(null);
  const current = queue.current.value;
  const blamed = store.blamed.value;
  useEffect(() => {
    const at = columns.findIndex(({ name }) => name === blamed);
    const scroller = ref.current?.firstElementChild;
    if (at < 0 || !scroller || clicked.current === current) return;
    // With its neighbour, if there is room, since cells often go wrong in pairs.
    const least = edges[Math.min(at + 2, columns.length)] - (scroller.clientWidth - leadWidth);
    const whole = edges.find((edge) => edge >= least) as number;
    const wanted = least <= 0 ? 0 : Math.max(whole, scroller.scrollLeft);
    scroller.scrollLeft = Math.min(edges[at], wanted);
  }, [blamed, current, edges]);

  const layout = ({ left, width }: Viewport) => {
    const [first, end] = pagesIn(edges, left, left + width - leadWidth);
    const shown = columns.slice(first, end);
    const own = shown.map((_, at) => edges[first + at + 1] - edges[first + at]);
    const widths = [leadWidth, edges[first], ...own, cellsWidth - edges[end]].map(px);
    return { shown, style: { gridTemplateColumns: `${widths.join(" ")} minmax(0, 1fr)` } };
  };
  const sortBy = (name: string) => {
    if (sorting?.name !== name) onSort({ name, descending: false });
    else onSort(sorting.descending ? null : { name, descending: true });
  };
  const header = (viewport: Viewport) => {
    const { shown, style } = layout(viewport);
    return (
      <div class="ow-line ow-line-head" role="row" style={style}>
        <span class="ow-lead" role="columnheader">
          <span />
          {capitalised(overview.noun)}
        </span>
        <i />
        {shown.map(({ name, numeric }) => {
          const way = sorting?.descending ? "descending" : "ascending";
          const sorted = sorting?.name === name ? way : undefined;
          return (
            <span key={name} role="columnheader" aria-sort={sorted}>
              <button
                type="button"
                class="ow-cell"
                data-numeric={numeric}
                onClick={() => sortBy(name)}
              >
                <Shortened text={name} />
                {sorted && (sorting?.descending ? "↓" : "↑")}
              </button>
            </span>
          );
        })}
        <i />
        <span class="ow-why" role="columnheader">
          Why
        </span>
      </div>
    );
  };
  const pick = (index: number, event: MouseEvent) => {
    clicked.current = items[index];
    onPick(index, event);
  };
  return (
    <div class="ow-fill" role="grid" aria-rowcount={items.length + 1} ref={ref}>
      <Scroller
        count={items.length}
        lineHeight={LINE_HEIGHT}
        reveal={currentAt}
        contentWidth={(width) => Math.max(width, leadWidth + cellsWidth + REASON_WIDTH)}
        {...{ header, resetKey }}
      >
        {(viewport) => (
          <Lines
            {...layout(viewport)}
            lines={viewport.lines}
            {...{ items, currentAt }}
            onPick={pick}
          />
        )}
      </Scroller>
    </div>
  );
}

interface LinesProps extends Pick<Listing, "items" | "currentAt" | "onPick"> {
  lines: number[];
  shown: Field[];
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
  const mask = selection.listed.value;
  return lines.map((index) => {
    const item = items[index];
    const [line, rulings] = [cache.get(item), replies.rulings.get(item)];
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents: the widget's own keys move between items
      <div
        key={item}
        class="ow-line"
        role="row"
        data-item={item}
        aria-selected={mask?.[item] === 1}
        aria-current={index === currentAt}
        style={style}
        onClick={(event) => onPick(index, event)}
      >
        <span class="ow-lead" role="rowheader" title={line?.reason}>
          <span>
            <ItemMark item={item} />
          </span>
          <Shortened text={line?.name || line?.id || ""} />
        </span>
        <i />
        {shown.map((field) => (
          <Cell key={field.name} {...{ item, line, rulings, field }} />
        ))}
        <i />
        <span class="ow-why ow-muted" role="gridcell" title={line?.reason}>
          {line?.reason}
        </span>
      </div>
    );
  });
}
