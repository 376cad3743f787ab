import { type Ruling, State } from "../../protocol.ts";
import { capitalised, correctionText, VERDICT_WORDS } from "../../text.ts";
import { Button } from "../controls.tsx";
import { StateMark } from "../symbols.tsx";
import { useStore } from "../view.ts";

interface Props {
  item?: number;
  rulings: Ruling[];
  /** Whether a correction's value may be that of only one of the items that it stands for. */
  eachItsOwn?(ruling: Ruling): boolean;
}

/** The verdicts that stand on an item. The reviewer's own can be removed, if `item` is given. */
export function Rulings({ item, rulings, eachItsOwn }: Props) {
  const { verdicts, decisions, overview, readOnly } = useStore();
  const causes = verdicts.review.value?.causes;
  return rulings.map((ruling) => {
    const { verdict, column, value, reviewer, time, note, stale, mine } = ruling;
    const cause = causes?.find(({ name }) => name === ruling.cause)?.label;
    const numeric = overview.columns.some(({ name }) => name === column);
    const right = value && correctionText(value, numeric);
    const to = right && eachItsOwn?.(ruling) ? "" : ` to ${right || "a blank"}`;
    const said = right === null ? VERDICT_WORDS[verdict] : `corrected${to}`;
    const state = stale ? State.stale : value === null ? State[verdict] : State.corrected;
    return (
      <div key={JSON.stringify(ruling)} class="ow-ruling" title={new Date(time).toLocaleString()}>
        <StateMark state={state} />
        <span>
          {column === null ? said : `${column}: ${said}`}
          <span class="ow-muted">
            {" "}
            by {reviewer}
            {stale && ", before its values changed"}
            {cause && ` · ${capitalised(cause)}`}
          </span>
          {note && <q>{note}</q>}
        </span>
        {mine && !readOnly && item !== undefined && (
          <Button look="link" once onClick={() => decisions.withdraw(item, column)}>
            Remove
          </Button>
        )}
      </div>
    );
  });
}
