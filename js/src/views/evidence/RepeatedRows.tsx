import type { Rows } from "../../protocol.ts";
import { Shortened } from "../controls.tsx";

export function RepeatedRows({ evidence: { ids, lines } }: { evidence: Rows }) {
  return (
    <table class="ow-repeated">
      <thead>
        <tr>
          <td />
          {ids.map((id, place) => (
            <th key={place}>
              <small>{place ? "Copy" : "Keep"}</small>
              <Shortened text={id} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {lines.map(([name, ...cells]) => (
          <tr key={name} data-odd={new Set(cells).size > 1}>
            {[name, ...cells].map((text, place) => (
              <td key={place}>
                <Shortened text={text} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
