import { useState } from "preact/hooks";
import { whole } from "../../text.ts";
import { Button, Empty, Select } from "../controls.tsx";
import { useStore } from "../view.ts";
import { Table } from "./Table.tsx";

/** Which items the methods agree on, and what leaving out each set does to the data. */
export function MethodComparison() {
  const { replies, link, selection, overview } = useStore();
  const [wanted, setWithout] = useState("");
  const comparison = replies.comparison({});
  if (!comparison) return <Empty>Running the methods…</Empty>;
  const { methods, overlaps } = comparison;
  const names = methods.map(({ name }) => name);
  const select = (chosen: string[], every: boolean) =>
    link
      .ask("overlap", { methods: chosen, every })
      .then((items) => selection.choose(items), link.report);
  const tables = [
    { name: "", label: "Variance without each set of outliers" },
    ...comparison.sets.map(({ name, label }, index) => ({
      name,
      label: index ? `Each column without the flags of: ${label}` : "Each column as it is",
    })),
  ];
  // Ticking a method changes which sets there are.
  const without = tables.some(({ name }) => name === wanted) ? wanted : "";
  const grid = without ? replies.statistics({ without }) : comparison.variance;
  const most = Math.max(1, ...methods.map(({ count }) => count));
  return (
    <div class="ow-drawer-body ow-halves">
      <div class="ow-stack">
        <span class="ow-muted">
          Flagged by both methods. Click a count to select its {overview.noun}s.
        </span>
        <div class="ow-scrolling">
          <table class="ow-overlaps">
            <thead>
              <tr>
                <td />
                {methods.map(({ name, label }, place) => (
                  <th key={name} title={label}>
                    {place + 1}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {methods.map((first, line) => (
                <tr key={first.name}>
                  <th>
                    {line + 1} {first.label}
                  </th>
                  {methods.slice(0, line + 1).map((second, place) => (
                    <td key={second.name}>
                      <button
                        type="button"
                        aria-label={
                          place === line ? first.label : `${first.label} and ${second.label}`
                        }
                        data-own={place === line}
                        style={{ "--weight": `${5 + (45 * overlaps[line][place]) / most}%` }}
                        onClick={() => select([first.name, second.name], true)}
                      >
                        {whole(overlaps[line][place])}
                      </button>
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
        <div class="ow-spread">
          <Button look="outlined" onClick={() => select(names, false)}>
            Any method: {whole(comparison.union)}
          </Button>
          <Button look="outlined" onClick={() => select(names, true)}>
            Every method: {whole(comparison.intersection)}
          </Button>
        </div>
      </div>
      <div class="ow-stack">
        <Select label="Statistics to show" value={without} choices={tables} onChange={setWithout} />
        <div class="ow-scrolling">{grid && <Table grid={grid} />}</div>
        {comparison.skipped.map((why) => (
          <span key={why} class="ow-muted">
            {why}
          </span>
        ))}
      </div>
    </div>
  );
}
