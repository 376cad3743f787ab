import { scaleLinear } from "d3-scale";
import type { Progress } from "../../protocol.ts";
import { counted, number, percent, whole } from "../../text.ts";
import { Bar, Empty } from "../controls.tsx";
import { useSize, useStore } from "../view.ts";
import { Table } from "./Table.tsx";

const HEIGHT = 190;

/** How fast true outliers are still turning up, which tells a reviewer when to stop. */
export function ReviewProgress() {
  const progress = useStore().replies.progress({});
  if (!progress?.found.length) return <Empty>The chart begins with the first verdict.</Empty>;
  const agreement = progress.agreement.map(({ first, second, shared, share, kappa }) => [
    `${first} and ${second}`,
    shared,
    percent(share),
    number(kappa, 2),
  ]);
  return (
    <div class="ow-drawer-body ow-halves">
      <Curve {...progress} />
      <div class="ow-stack">
        <table class="ow-table">
          <thead>
            <tr>
              <th>Flagged by</th>
              <th>True of ruled</th>
              <th>Precision</th>
            </tr>
          </thead>
          <tbody>
            {progress.precision.map(({ label, outliers, ruled }) => (
              <tr key={label}>
                <td>{label}</td>
                <td>
                  {whole(outliers)} of {whole(ruled)}
                </td>
                <td>
                  <span class="ow-share">
                    <Bar share={outliers / ruled} />
                    {ruled ? percent(outliers / ruled) : "–"}
                  </span>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {agreement.length > 0 && (
          <Table
            grid={{ columns: ["Reviewers", "Both ruled", "Agreed", "Kappa"], lines: agreement }}
          />
        )}
      </div>
    </div>
  );
}

function Curve({ reviewed, found }: Progress) {
  const [ref, width] = useSize<HTMLDivElement>();
  const [total, hits] = [reviewed[reviewed.length - 1], found[found.length - 1]];
  const x = scaleLinear([0, Math.max(total, 5)], [40, width - 16]).nice();
  const y = scaleLinear([0, Math.max(hits, 4)], [HEIGHT - 34, 8]).nice();
  const points = [[0, 0], ...Array.from(reviewed, (count, index) => [count, found[index]])]
    .map(([across, up]) => `${x(across)},${y(up)}`)
    .join(" ");
  const dry = total - (hits ? reviewed[found.indexOf(hits)] : 0);
  const words = `${counted(hits, "true outlier")} in ${counted(total, "review")}`;
  return (
    <div ref={ref} class="ow-stack">
      <span>
        <b>{words}</b>
        {dry > 1 && <span class="ow-muted"> · none in the last {whole(dry)}</span>}
      </span>
      <svg class="ow-curve" height={HEIGHT} role="img" aria-label={words}>
        {y
          .ticks(4)
          .filter(Number.isInteger)
          .map((tick) => (
            <g key={tick} transform={`translate(0 ${y(tick)})`}>
              <line x1={x(0)} x2={width - 16} />
              <text x={x(0) - 6} y={3} text-anchor="end">
                {whole(tick)}
              </text>
            </g>
          ))}
        {x
          .ticks(width / 90)
          .filter(Number.isInteger)
          .map((tick) => (
            <text key={tick} x={x(tick)} y={y(0) + 14} text-anchor="middle">
              {whole(tick)}
            </text>
          ))}
        <text x={width / 2} y={HEIGHT - 3} text-anchor="middle">
          Reviewed
        </text>
        <polygon points={`${points} ${x(total)},${y(0)}`} />
        <polyline points={points} />
        <circle cx={x(total)} cy={y(hits)} r={3.5} />
      </svg>
    </div>
  );
}
