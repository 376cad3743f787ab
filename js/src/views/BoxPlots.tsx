import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { SCALE_HEIGHT } from "../plot/lanes.ts";
import type { Overview, Rule } from "../protocol.ts";
import { oddIn, placesOfOdd } from "../state/items.ts";
import { counted, px, whole } from "../text.ts";
import { Boxes } from "./Boxes.tsx";
import { Empty, Panel, Search, Shortened } from "./controls.tsx";
import { Levels } from "./Levels.tsx";
import { Scroller } from "./Scroller.tsx";
import { useSize, useView } from "./view.ts";

const MOST_LANES = 10;
/** Of more groups than that, the worst few are shown. */
const WORST_LANES = 6;
const MOST_NAMED = 3;

type Numbers = Overview["columns"][number];

/** Every screened column, worst first, with the one that the current item is about in view. */
export function BoxPlots() {
  const view = useView();
  const { overview, worstColumns, replies, queue } = view.store;
  const [query, setQuery] = useState("");
  const cells = replies.oddCells({});
  const odd = placesOfOdd(cells);
  const place = ({ name }: { name: string }) => odd.get(name) ?? odd.size;
  const categories = overview.categories.map((name) => ({ name }));
  const all = [...worstColumns.value, ...categories].sort((a, b) => place(a) - place(b));
  // Until their order is known they would only be drawn to be moved.
  const columns = cells ? matching<Numbers | { name: string }>(all, query) : [];
  // A brush here moves the queue, and the plots must not then move from under the pointer.
  const chosenHere = useRef<number | null>(null);
  const blamed = view.store.blamed.value;
  const follows = chosenHere.current !== queue.current.value;
  const names = [...overview.columns.map(({ name }) => name), ...overview.categories];
  const grouped = overview.groups > 1 && overview.columns.length > 0;
  const lanes = grouped ? (overview.groups > MOST_LANES ? WORST_LANES : overview.groups) : 1;
  const [ref, , height] = useSize<HTMLDivElement>();
  // A few columns spread out to fill the panel.
  const room = Math.floor(height / Math.max(1, names.length));
  const within = (least: number, most: number, wanted: number) =>
    Math.max(least, Math.min(most, Math.floor(wanted)));
  const laneHeight = within(grouped ? 16 : 22, 32, (room - SCALE_HEIGHT - 2) / lanes);
  const blockHeight = grouped ? lanes * laneHeight + SCALE_HEIGHT + 4 : within(35, 72, room);
  const labels = grouped ? replies.groups({})?.labels : undefined;
  const longestOf = (texts: string[]) =>
    texts.reduce((most, { length }) => Math.max(most, length), 0);
  const countWidth = overview.size < 10_000 ? 40 : 48;

  const groupsOf = (name: string) => {
    const groups = Array.from({ length: overview.groups }, (_, group) => group);
    return overview.groups > lanes
      ? worstFirst(groups, replies.fences.get(name)?.counts).slice(0, lanes)
      : groups;
  };
  const notes = [
    transformWords(overview),
    grouped &&
      overview.groups > lanes &&
      `The worst ${lanes} of ${whole(overview.groups)} groups; open a ${overview.columnNoun} for all.`,
  ].filter(Boolean);

  return (
    <Panel
      title="Box plots"
      area="boxes"
      tools={<Search label={`Find a ${overview.columnNoun}`} value={query} onInput={setQuery} />}
      footer={
        notes.length > 0 && <span title={overview.transformed.join(", ")}>{notes.join(" ")}</span>
      }
    >
      {/* biome-ignore lint/a11y: it only notes what a click on a plot inside has done */}
      <div
        class="ow-fill"
        ref={ref}
        onClick={() => {
          chosenHere.current = queue.current.peek();
        }}
      >
        {cells && columns.length === 0 && (
          <Empty>
            {query ? `No screened ${overview.columnNoun} matches.` : "Nothing to plot."}
          </Empty>
        )}
        <Scroller
          count={columns.length}
          reveal={follows ? columns.findIndex(({ name }) => name === blamed) : undefined}
          lineHeight={blockHeight}
          resetKey={query}
        >
          {({ lines, width }) => {
            const nameWidth = Math.round(
              Math.min(width * (grouped ? 0.28 : 0.4), 22 + 7 * Math.max(5, longestOf(names))),
            );
            const groupWidth = labels ? Math.min(72, 14 + 7 * longestOf(labels)) : 0;
            const inView = lines.map((line) => columns[line]);
            const blocks = inView.flatMap((column, index) =>
              "outliers" in column
                ? { name: column.name, index, groups: groupsOf(column.name) }
                : [],
            );
            return (
              <div class="ow-box-list">
                {inView.map((column, index) => (
                  <Line key={column.name} {...{ column, nameWidth }} height={blockHeight}>
                    {labels && (
                      <div
                        class="ow-lane-names"
                        style={{ width: px(groupWidth), lineHeight: px(laneHeight) }}
                      >
                        {blocks
                          .find((block) => block.index === index)
                          ?.groups.map((group) => (
                            <Shortened key={group} text={labels[group]} />
                          ))}
                      </div>
                    )}
                  </Line>
                ))}
                {blocks.length > 0 && (
                  <div class="ow-over" style={{ left: px(nameWidth + groupWidth) }}>
                    <Boxes
                      scaled
                      {...{ blocks, blockHeight, laneHeight }}
                      width={Math.max(40, width - nameWidth - groupWidth - countWidth)}
                    />
                  </div>
                )}
              </div>
            );
          }}
        </Scroller>
      </div>
    </Panel>
  );
}

interface LineProps {
  column: Numbers | { name: string };
  nameWidth: number;
  height: number;
  /** The names of its lanes. */
  children: ComponentChildren;
}

/** A column's name and count, and its bar if it holds categories. Boxes are drawn over it. */
function Line({ column, nameWidth, height, children }: LineProps) {
  const view = useView();
  const [{ name }, style] = [column, { width: px(nameWidth) }];
  const cells = view.store.replies.oddCells({});
  const numbers = "outliers" in column ? column : undefined;
  return (
    <div
      class="ow-box-line"
      data-open={view.openColumn.value?.name === name}
      aria-current={name === view.store.blamed.value}
      style={{ height: px(height) }}
    >
      {numbers ? (
        <button
          type="button"
          class="ow-column-name"
          style={style}
          aria-label={name}
          title={`${name}: open its histogram, quantiles and threshold`}
          onClick={() => view.toggle({ column: name })}
        >
          <Shortened text={name} />
          <ScaleTag name={name} />
        </button>
      ) : (
        <span class="ow-column-name" style={style}>
          <Shortened text={name} />
        </span>
      )}
      {numbers ? children : <Levels name={name} odd={oddIn(cells, name)} />}
      <Count column={numbers} inside={cells?.inside[cells.names.indexOf(name)] ?? 0} />
    </div>
  );
}

/** A column's odd cells: its outliers if it holds numbers, and those with another finding. */
function Count({ column, inside }: { column?: Numbers; inside: number }) {
  const count = (column?.outliers ?? 0) + inside;
  const { overview } = useView().store;
  const outside = column && troubleWords(overview, column.outliers, column.rule);
  const title = outside
    ? outside + (inside ? `, and ${whole(inside)} flagged for another reason` : "")
    : `${counted(inside, "cell")} flagged`;
  return (
    <span class="ow-count" data-zero={count === 0} title={title}>
      {count < 10_000 ? count : `${Math.round(count / 1000)}k`}
      {column?.rule && "*"}
    </span>
  );
}

/** Says that a column is not drawn on a linear scale, and whether it is screened so as well. */
function ScaleTag({ name }: { name: string }) {
  const { overview, replies } = useView().store;
  const scale = replies.columns.get(name)?.scale;
  if (!scale) return null;
  const [screened, kind] = [
    overview.transformed.includes(name),
    scale.kind === "log" ? "log" : "root",
  ];
  const title = screened
    ? `Screened on a ${kind} scale`
    : "Its tails are long, so it is drawn on a log scale";
  return (
    <small class="ow-scale-tag" data-screened={screened} title={title}>
      {screened ? `${kind} scale` : "log axis"}
    </small>
  );
}

/** Which columns the choice of scale has changed. */
function transformWords({ transform, transforms, transformed, columns }: Overview): string {
  const choice = transforms.find(({ name }) => name === transform)?.label;
  if (transform === "none" || !choice) return "";
  const lead = transform === "custom" ? "Another scale" : choice;
  if (!transformed.length) return `${lead} changed nothing: no column is skewed.`;
  const rest = transformed.length - MOST_NAMED;
  const named = transformed.slice(0, MOST_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
  return `${lead} changed ${transformed.length} of ${counted(columns.length, "column")}: ${named}.`;
}

export function matching<T extends { name: string }>(columns: T[], query: string): T[] {
  const wanted = query.trim().toLowerCase();
  return columns.filter(({ name }) => name.toLowerCase().includes(wanted));
}

export function worstFirst(groups: number[], counts: Uint32Array | undefined): number[] {
  return counts ? groups.toSorted((a, b) => counts[b] - counts[a]) : groups;
}

export function troubleWords(overview: Overview, count: number, own: Rule | null): string {
  if (own) return `${counted(count, "cell")} outside its own fences`;
  if (overview.rule) return `${counted(count, "cell")} outside the fences`;
  return `${counted(count, `flagged ${overview.noun}`)} beyond the whiskers`;
}
