import type { Fix } from "../../protocol.ts";
import type { Store } from "../../state/store.ts";
import { correctionText } from "../../text.ts";

/** The corrections on offer at the current stop; cells that have one already come last. */
export function fixesOf({ queue, replies }: Store): (Fix & { made: boolean })[] {
  const item = queue.current.value;
  const card = item === null ? undefined : replies.cards.get(item);
  if (item === null || !card) return [];
  const rulings = replies.rulings.get(item);
  const made = (fix: Fix) =>
    rulings?.findLast((r) => r.column === fix.column && r.value !== null && !r.stale);
  const whole = queue.pattern.value >= 0;
  const fixes = whole ? (card.pattern?.fixes ?? []) : card.fixes;
  const again = (fix: Fix) =>
    whole
      ? fix
      : {
          ...fix,
          value: correctionText(made(fix)?.value ?? "", !fix.choices.length),
          suggested: false,
        };
  return [
    ...fixes.filter((fix) => !made(fix)).map((fix) => ({ ...fix, made: false })),
    ...fixes.filter(made).map((fix) => ({ ...again(fix), made: true })),
  ];
}

/** Takes the typed value or else the suggested one, and moves on unless another cell has one. */
export function acceptFix(store: Store): void {
  const [fix, another] = fixesOf(store);
  const typed = store.decisions.draft.value?.trim();
  if (!fix || (typed === undefined ? !fix.suggested : !typed)) return;
  store.decisions.correct(fix.column, typed ?? fix.value, another?.suggested && !another.made);
}

/** A class, unlike a cell, cannot be left empty. */
export const canBlank = ({ overview }: Store) =>
  overview.repairs.some(({ name }) => name === "blank");

export function blankCell(store: Store): void {
  const [fix, another] = fixesOf(store);
  if (fix && canBlank(store))
    store.decisions.correct(fix.column, "", another?.suggested && !another.made);
}
