import type { Grid } from "../../protocol.ts";
import { number } from "../../text.ts";

export function Table({ grid }: { grid: Grid }) {
  return (
    <table class="ow-table">
      <thead>
        <tr>
          {grid.columns.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {grid.lines.map((line) => (
          <tr key={line.join()}>
            {line.map((cell, index) => (
              <td key={grid.columns[index]}>
                {typeof cell === "string" ? cell : number(cell ?? Number.NaN)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
