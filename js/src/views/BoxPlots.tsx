import { useState } from "preact/hooks";
import { counted, px, whole } from "../text.ts";
import { Boxes } from "./Boxes.tsx";
import { Empty, Panel, Search } from "./controls.tsx";
import { Scroller } from "./Scroller.tsx";
import { useView } from "./view.ts";

const SINGLE_HEIGHT = 35;
const LANE_HEIGHT = 16;
const MOST_LANES = 6;
const COUNT_WIDTH = 44;

/** Every screened column, worst first. */
export function BoxPlots() {
  const view = useView();
  const { overview, worstColumns, replies } = view.store;
  const [query, setQuery] = useState("");
  const columns = matching(worstColumns.value, query);
  const lanes = Math.min(overview.groups, MOST_LANES);
  const blockHeight = lanes > 1 ? lanes * LANE_HEIGHT + 12 : SINGLE_HEIGHT;
  const labels = lanes > 1 ? replies.groups({})?.labels : undefined;
  const longest = overview.columns.reduce((most, { name }) => Math.max(most, name.length), 5);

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
      {columns.length === 0 && <Empty>No screened column matches.</Empty>}
      <Scroller count={columns.length} lineHeight={blockHeight} resetKey={query}>
        {({ lines, width }) => {
          const nameWidth = Math.round(Math.min(width * 0.32, 22 + 7.6 * longest));
          const groupWidth = labels ? 56 : 0;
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
                    {name}
                  </button>
                  {labels && (
                    <div class="ow-lane-names" style={{ width: px(groupWidth) }}>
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
                    title={`${counted(outliers, "cell")} outside ${rule ? "its own" : "the"} fences`}
                  >
                    {shortCount(outliers)}
                    {rule && "*"}
                  </span>
                </div>
              ))}
              <div class="ow-over" style={{ left: px(nameWidth + groupWidth) }}>
                <Boxes
                  blocks={blocks}
                  width={Math.max(40, width - nameWidth - groupWidth - COUNT_WIDTH)}
                  blockHeight={blockHeight}
                  laneHeight={lanes > 1 ? LANE_HEIGHT : SINGLE_HEIGHT}
                />
              </div>
            </div>
          );
        }}
      </Scroller>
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

function shortCount(count: number): string {
  return count < 10_000 ? String(count) : `${Math.round(count / 1000)}k`;
}
