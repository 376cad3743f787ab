import { useState } from "preact/hooks";
import type { Overview, Rule } from "../protocol.ts";
import { counted, px, whole } from "../text.ts";
import { Boxes } from "./Boxes.tsx";
import { Empty, Panel, Search } from "./controls.tsx";
import { Scroller } from "./Scroller.tsx";
import { useSize, useView } from "./view.ts";

const GAP = 12;
const MOST_LANES = 10;
/** Of more groups than that, the worst few are shown. */
const WORST_LANES = 6;

/** Every screened column, worst first. */
export function BoxPlots() {
  const view = useView();
  const { overview, worstColumns, replies } = view.store;
  const [query, setQuery] = useState("");
  const columns = matching(worstColumns.value, query);
  const lanes = overview.groups > MOST_LANES ? WORST_LANES : overview.groups;
  const [ref, , height] = useSize<HTMLDivElement>();
  // A few columns spread out to fill the panel.
  const room = Math.floor(height / Math.max(1, overview.columns.length));
  const within = (least: number, most: number, wanted: number) =>
    Math.max(least, Math.min(most, Math.floor(wanted)));
  const laneHeight = lanes > 1 ? within(16, 32, (room - GAP) / lanes) : within(32, 44, room);
  const blockHeight = lanes > 1 ? lanes * laneHeight + GAP : within(32, 72, room);
  const labels = lanes > 1 ? replies.groups({})?.labels : undefined;
  const longest = overview.columns.reduce((most, { name }) => Math.max(most, name.length), 5);

  const countWidth = overview.size < 10_000 ? 40 : 48;

  const groupsOf = (name: string) => {
    const groups = Array.from({ length: overview.groups }, (_, group) => group);
    return overview.groups > lanes
      ? worstFirst(groups, replies.fences.get(name)?.counts).slice(0, lanes)
      : groups;
  };

  return (
    <Panel
      title="Box plots"
      area="boxes"
      tools={<Search label="Find a column" value={query} onInput={setQuery} />}
      footer={
        overview.groups > lanes &&
        `The worst ${lanes} of ${whole(overview.groups)} groups; open a column for all.`
      }
    >
      <div class="ow-fill" ref={ref}>
        {columns.length === 0 && (
          <Empty>{query ? "No screened column matches." : "No numeric column is screened."}</Empty>
        )}
        <Scroller count={columns.length} lineHeight={blockHeight} resetKey={query}>
          {({ lines, width }) => {
            const nameWidth = Math.round(Math.min(width * 0.35, 22 + 7.6 * longest));
            const groupWidth = labels
              ? Math.min(
                  72,
                  12 + 6 * labels.reduce((most, { length }) => Math.max(most, length), 0),
                )
              : 0;
            const blocks = lines.map((line) => {
              const column = columns[line];
              return { ...column, groups: groupsOf(column.name) };
            });
            return (
              <div class="ow-box-list">
                {blocks.map(({ name, outliers, rule, groups }) => (
                  <div
                    class="ow-box-line"
                    key={name}
                    data-open={view.openColumn.value?.name === name}
                    style={{ height: px(blockHeight) }}
                  >
                    <button
                      type="button"
                      class="ow-column-name"
                      style={{ width: px(nameWidth) }}
                      title={`${name}: open its histogram, quantiles and threshold`}
                      onClick={() => view.toggle({ column: name })}
                    >
                      <span>{name}</span>
                    </button>
                    {labels && (
                      <div
                        class="ow-lane-names"
                        style={{ width: px(groupWidth), lineHeight: px(laneHeight) }}
                      >
                        {groups.map((group) => (
                          <div key={group} title={labels[group]}>
                            {labels[group]}
                          </div>
                        ))}
                      </div>
                    )}
                    <span
                      class="ow-count"
                      data-zero={outliers === 0}
                      title={troubleWords(overview, outliers, rule)}
                    >
                      {shortCount(outliers)}
                      {rule && "*"}
                    </span>
                  </div>
                ))}
                <div class="ow-over" style={{ left: px(nameWidth + groupWidth) }}>
                  <Boxes
                    blocks={blocks}
                    width={Math.max(40, width - nameWidth - groupWidth - countWidth)}
                    blockHeight={blockHeight}
                    laneHeight={laneHeight}
                  />
                </div>
              </div>
            );
          }}
        </Scroller>
      </div>
    </Panel>
  );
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

function shortCount(count: number): string {
  return count < 10_000 ? String(count) : `${Math.round(count / 1000)}k`;
}
