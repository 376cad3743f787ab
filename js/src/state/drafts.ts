import { signal } from "@preact/signals";
import type { Remarks } from "../protocol.ts";

/** What has been typed or chosen for an item. A field that is left out was not touched. */
export interface Draft {
  cause?: string;
  note?: string;
  value?: string;
  /** Whether it was written for the item's whole pattern. */
  whole?: boolean;
}

export function remarksOf({ cause, note }: Draft): Remarks {
  return { cause: cause ?? null, note: note?.trim() ?? null };
}

/** Each item's draft stays with it, wherever the reviewer goes, until the kernel has saved it. */
export class Drafts {
  readonly #drafts = signal(new Map<number, Draft>());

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
    this.#drafts.value = new Map(this.#drafts.peek()).set(item, { ...this.of(item), ...fields });
  }

  /** Forgets a draft that has been saved, unless it was edited meanwhile. */
  saved(item: number, draft: Draft): void {
    const drafts = new Map(this.#drafts.peek());
    if (drafts.get(item) === draft && drafts.delete(item)) this.#drafts.value = drafts;
  }

  clear(): void {
    this.#drafts.value = new Map();
  }
}
