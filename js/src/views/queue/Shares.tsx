import type { Ruling, Share, Verdict } from "../../protocol.ts";
import { capitalised, percent, signed } from "../../text.ts";
import { Bar, Button, Shortened } from "../controls.tsx";
import { SideMark } from "../symbols.tsx";
import { useView } from "../view.ts";

/** A shorter bar would be only a speck. */
const FAINTEST_SHARE = 0.03;

interface Props {
  item: number;
  shares: Share[];
  rulings: Ruling[];
}

/** The columns most to blame, each of which can be ruled on by itself. */
export function Shares({ item, shares, rulings }: Props) {
  const view = useView();
  const { overview, decisions, readOnly } = view.store;
  const canRuleOnCells =
    !readOnly && shares.every(({ column }) => overview.editable.includes(column));
  // Shares sum to one with the negative ones, so the largest can be well above one.
  const blame = Math.max(
    1,
    shares.reduce((sum, { share }) => sum + Math.max(0, share || 0), 0),
  );
  const cellButton = (column: string, verdict: Verdict, words: string) => {
    const pressed = rulings.some(
      (r) => r.mine && !r.stale && r.column === column && r.verdict === verdict,
    );
    return (
      <Button
        icon={verdict === "outlier" ? "cross" : "tick"}
        title={`${column}: ${words}`}
        pressed={pressed}
        once
        onClick={() =>
          pressed ? decisions.withdraw(item, column) : decisions.ruleOnCell(item, column, verdict)
        }
      />
    );
  };
  return (
    <table class="ow-shares">
      <thead>
        <tr>
          <th title="The bar is its share of the oddness">{capitalised(overview.columnNoun)}</th>
          <th>Value</th>
          <th title="What the other values would lead one to expect">Expected</th>
          {canRuleOnCells && <th title="Rule on one cell">Cell</th>}
        </tr>
      </thead>
      <tbody>
        {shares.map(({ column, value, expected, share, side, odd }) => (
          <tr key={column}>
            <td title={`${percent(share)} of the oddness`}>
              <Button
                look="link"
                disabled={!overview.columns.some(({ name }) => name === column)}
                onClick={() => view.toggle({ column })}
              >
                {column}
              </Button>
              <Bar share={share / blame < FAINTEST_SHARE ? 0 : share / blame} />
            </td>
            <td data-odd={odd || side !== 0}>
              <SideMark side={side} />
              <Shortened text={signed(value)} />
            </td>
            <td class="ow-muted">
              <Shortened text={signed(expected)} />
            </td>
            {canRuleOnCells && (
              <td>
                {cellButton(column, "outlier", "this cell is bad")}
                {cellButton(column, "normal", "this cell is fine")}
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
