import { type Card, type Ruling, State } from "../../protocol.ts";
import { Flag } from "../../state/screened.ts";
import { capitalised, counted, whole } from "../../text.ts";
import { Button } from "../controls.tsx";
import { EvidencePlot } from "../evidence/EvidencePlot.tsx";
import { Icon } from "../icons.tsx";
import { CardPictures } from "../pictures/CardPictures.tsx";
import { FlagMark, ItemMark } from "../symbols.tsx";
import { useStore } from "../view.ts";
import { Rulings } from "./Rulings.tsx";
import { Shares } from "./Shares.tsx";

interface Props {
  item: number;
  card: Card;
  rulings: Ruling[];
}

/** The current item, why it is odd, and what shows it. */
export function ItemCard({ item, card, rulings }: Props) {
  const { overview, verdicts, flags, link, selection, queue, readOnly } = useStore();
  const [state, flag] = [verdicts.states.value[item], flags.value[item]];
  const moreLikeThis = () =>
    link.ask("similar", { item }).then((items) => selection.choose(items), link.report);
  const facts = [card.kind && capitalised(card.kind), `Rank ${whole(card.rank)}`, ...card.context];
  return (
    <div class="ow-card" data-item={item}>
      <div class="ow-card-head">
        <span class="ow-card-title">
          {card.name && <b>{card.name} </b>}
          <b class="ow-id">{card.id}</b>
        </span>
        {state === State.none && <FlagMark flag={flag} worded />}
        {state !== State.none && <ItemMark item={item} worded />}
        {flag === Flag.none && <span class="ow-mark">Not flagged</span>}
        {!readOnly && <Button icon="similar" title="More like this" onClick={moreLikeThis} />}
      </div>
      <div class="ow-facts">{facts.filter(Boolean).join(" · ")}</div>
      <p class="ow-reason">{card.reason || `Nothing stands out about this ${overview.noun}.`}</p>
      <Rulings {...{ item, rulings }} />
      {overview.pictures && card.evidence?.kind !== "copies" && (
        <CardPictures item={item} card={card} />
      )}
      {card.evidence && <EvidencePlot evidence={card.evidence} />}
      {card.pattern && (
        <button type="button" class="ow-part-of" onClick={() => queue.goTo(item, true)}>
          <Icon name="pattern" />
          <span>
            Part of a pattern
            {card.pattern.description === card.reason
              ? ` of ${counted(card.pattern.count, overview.noun)}`
              : `: ${card.pattern.description}`}
          </span>
        </button>
      )}
      {card.shares.length > 0 && card.evidence?.kind !== "classes" && (
        <Shares {...{ item, rulings }} shares={card.shares} />
      )}
      {card.also.map((reason) => (
        <div key={reason} class="ow-facts">
          Also: {reason}
        </div>
      ))}
      {card.methods.length > 0 && <div class="ow-facts">Flagged by {card.methods.join(", ")}</div>}
    </div>
  );
}
