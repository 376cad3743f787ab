import { type Card, type Ruling, State, type Verdict } from "../protocol.ts";
import { capitalised, number, percent, VERDICT_WORDS, whole } from "../text.ts";
import { Bar, Button } from "./controls.tsx";
import { Picture } from "./Picture.tsx";
import { FlagMark, ItemMark, SideMark, StateMark } from "./symbols.tsx";
import { useStore, useView } from "./view.ts";

/** The current item and why it is odd. */
export function ItemCard({ item, card }: { item: number; card: Card }) {
  const { overview, verdicts, flags, link, selection, readOnly } = useStore();
  const state = verdicts.states.value[item];
  const moreLikeThis = () =>
    link.ask("similar", { item }).then((items) => selection.choose(items), link.report);
  return (
    <div class="ow-card" data-item={item}>
      <div class="ow-card-head">
        <span class="ow-rank" title="Rank: 1 is the oddest">
          #{whole(card.rank)}
        </span>
        <b class="ow-id" title={card.id}>
          {card.id}
        </b>
        <FlagMark flag={flags.value[item]} worded />
        {state !== State.none && <ItemMark item={item} worded />}
        {!readOnly && <Button icon="similar" title="More like this" onClick={moreLikeThis} />}
      </div>
      {card.context.length > 0 && <div class="ow-muted">{card.context.join(" · ")}</div>}
      <p class="ow-reason">{card.reason || `Nothing stands out about this ${overview.noun}.`}</p>
      {card.verdicts.map((ruling) => (
        <RulingLine key={JSON.stringify(ruling)} ruling={ruling} />
      ))}
      {overview.pictures && <Pictures item={item} card={card} />}
      {card.shares.length > 0 && <Shares card={card} />}
      {card.methods.length > 0 && <div class="ow-muted">Flagged by {card.methods.join(", ")}</div>}
    </div>
  );
}

function Pictures({ item, card }: { item: number; card: Card }) {
  const { queue } = useStore();
  const share = (part: number) => `${100 * part}%`;
  return (
    <div class="ow-pictures">
      <Picture item={item} large>
        {card.boxes.map(({ item: box, label, corners: [left, top, right, bottom] }) => (
          <button
            type="button"
            key={box}
            class="ow-bounding-box"
            title={`Go to the box ${label}`}
            style={{ inset: [top, 1 - right, 1 - bottom, left].map(share).join(" ") }}
            onClick={() => queue.goTo(box)}
          >
            <span>{label}</span>
          </button>
        ))}
      </Picture>
      {card.typical.length > 0 && (
        <figure class="ow-typical">
          <figcaption>Typical</figcaption>
          {card.typical.map((other) => (
            <Picture key={other} item={other} />
          ))}
        </figure>
      )}
    </div>
  );
}

function Shares({ card }: { card: Card }) {
  const view = useView();
  const { overview, queue, readOnly } = view.store;
  const canRuleOnCells = overview.kind === "table" && !readOnly;
  // Shares sum to one with the negative ones, so the largest can be well above one.
  const blame = Math.max(
    1,
    card.shares.reduce((sum, { share }) => sum + Math.max(0, share || 0), 0),
  );
  const cellButton = (column: string, verdict: Verdict, words: string) => (
    <Button
      icon={verdict === "outlier" ? "cross" : "tick"}
      title={`${column}: ${words}`}
      pressed={card.verdicts.some(
        (ruling) =>
          ruling.mine && !ruling.stale && ruling.column === column && ruling.verdict === verdict,
      )}
      onClick={() => queue.ruleInPlace(verdict, column)}
    />
  );
  return (
    <table class="ow-shares">
      <thead>
        <tr>
          <th>{overview.kind === "table" ? "Column" : "Statistic"}</th>
          <th>Value</th>
          <th title="What the other values would lead one to expect">Expected</th>
          <th title="This column's share of the oddness">Share</th>
          {canRuleOnCells && <th title="Rule on one cell">Cell</th>}
        </tr>
      </thead>
      <tbody>
        {card.shares.map(({ column, value, expected, share, side }) => (
          <tr key={column}>
            <td>
              <Button look="link" title={column} onClick={() => view.toggle({ column })}>
                {column}
              </Button>
            </td>
            <td data-odd={side !== 0}>
              <SideMark side={side} />
              {number(value, view.store.digitsOf(column))}
            </td>
            <td class="ow-muted">{number(expected, view.store.digitsOf(column) - 1)}</td>
            <td title={`${percent(share)} of the oddness`}>
              <Bar share={share / blame} />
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

function RulingLine({ ruling }: { ruling: Ruling }) {
  const causes = useStore().verdicts.review.value?.causes;
  const { verdict, column, reviewer, time, note, stale } = ruling;
  const cause = causes?.find(({ name }) => name === ruling.cause)?.label;
  const words = column === null ? VERDICT_WORDS[verdict] : `${column}: ${VERDICT_WORDS[verdict]}`;
  return (
    <div class="ow-ruling" title={new Date(time).toLocaleString()}>
      <StateMark state={stale ? State.stale : State[verdict]} />
      <span>
        {words}
        <span class="ow-muted">
          {" "}
          by {reviewer}
          {stale && ", before its values changed"}
          {cause && ` · ${capitalised(cause)}`}
        </span>
        {note && <q>{note}</q>}
      </span>
    </div>
  );
}
