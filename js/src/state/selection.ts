import { batch, computed, signal } from "@preact/signals";
import { type Combine, combine, itemsOf, maskOf, NO_ITEMS } from "./items.ts";

export type Origin = "plot" | "gallery" | "kernel";

/** The one selection that every view draws and edits. */
export class Selection {
  readonly #state = signal<{ mask: Uint8Array; items: Uint32Array } | null>(null);
  /** Null when nothing is selected. */
  readonly mask = computed(() => this.#state.value?.mask ?? null);
  readonly items = computed(() => this.#state.value?.items ?? NO_ITEMS);
  readonly origin = signal<Origin>("kernel");
  readonly #size: () => number;
  readonly #committed: (origin: Origin) => void;

  constructor(size: () => number, committed: (origin: Origin) => void) {
    this.#size = size;
    this.#committed = committed;
  }

  /** Shows a selection that is still being dragged out; the kernel does not hear of it. */
  preview(mask: Uint8Array | null, origin: Origin = "plot"): void {
    const items = mask ? itemsOf(mask) : NO_ITEMS;
    batch(() => {
      this.#state.value = mask && items.length ? { mask, items } : null;
      this.origin.value = origin;
    });
  }

  commit(): void {
    this.#committed(this.origin.peek());
  }

  choose(items: ArrayLike<number>, how: Combine = "replace", origin: Origin = "plot"): void {
    batch(() => {
      this.preview(combine(this.mask.peek(), maskOf(items, this.#size()), how), origin);
      this.commit();
    });
  }

  clear(): void {
    if (this.mask.peek()) this.choose([]);
  }
}
