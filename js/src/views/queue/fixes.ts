import type { Fix } from "../../protocol.ts";
import type { Store } from "../../state/store.ts";

/** The corrections on offer at the current stop; cells that have one already come last. */
export function fixesOf({ queue, replies, overview }: Store): Fix[] {
  const item = queue.current.value;
  const card = item === null ? undefined : replies.cards.get(item);
  if (!card) return [];
  if (queue.pattern.value >= 0) return card.pattern?.fix ? [card.pattern.fix] : [];
  const made = (fix: Fix) =>
    card.verdicts.findLast((r) => r.column === fix.column && r.value !== null && !r.stale);
  const editable = card.fixes.filter(({ column }) => overview.editable.includes(column));
  return [
    ...editable.filter((fix) => !made(fix)),
    ...editable
      .filter(made)
      .map((fix) => ({ ...fix, value: made(fix)?.value ?? null, suggested: false })),
  ];
}

/** Takes the typed value or else the suggested one, and moves on unless another cell has one. */
export function acceptFix(store: Store): void {
  const [fix, another] = fixesOf(store);
  const typed = store.decisions.draft.value?.trim();
  if (!fix || (typed === undefined ? !fix.suggested : !typed)) return;
  store.decisions.correct(fix.column, typed ?? fix.value, another?.suggested);
}
