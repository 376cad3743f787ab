import { signal } from "@preact/signals";
import type { Draft, Remarks } from "../protocol.ts";

export function remarksOf({ cause, note }: Draft): Remarks {
  return { cause: cause ?? null, note: note?.trim() ?? null };
}

/** Each item's draft stays with it, wherever the reviewer goes, until the kernel has saved it. */
export class Drafts {
  readonly #drafts = signal(new Map<number, Draft>());
  readonly #keep: (item: number, draft: Draft | null) => void;

  /** `keep` hears of each change, so that a draft can outlast the page. */
  constructor(keep: (item: number, draft: Draft | null) => void) {
    this.#keep = keep;
  }

  of(item: number | null): Draft {
    return this.#drafts.value.get(item ?? -1) ?? {};
  }

  /** The items whose value, note or cause is not saved. */
  get waiting(): number[] {
    return [...this.#drafts.value]
      .filter(([, d]) => d.note?.trim() || d.cause || d.value)
      .map(([i]) => i);
  }

  edit(item: number, fields: Draft): void {
    const draft = { ...this.of(item), ...fields };
    this.#drafts.value = new Map(this.#drafts.peek()).set(item, draft);
    this.#keep(item, draft);
  }

  /** Takes up an earlier page's drafts. What was typed here meanwhile is newer. */
  restore(kept: { item: number; draft: Draft }[]): void {
    const earlier = kept.map(({ item, draft }) => [item, draft] as const);
    this.#drafts.value = new Map([...earlier, ...this.#drafts.peek()]);
  }

  /** Forgets a draft that has been saved, unless it was edited meanwhile. */
  saved(item: number, draft: Draft): void {
    const drafts = new Map(this.#drafts.peek());
    if (drafts.get(item) !== draft) return;
    drafts.delete(item);
    this.#drafts.value = drafts;
    this.#keep(item, null);
  }

  clear(): void {
    this.#drafts.value = new Map();
  }
}
