import { batch, computed, signal } from "@preact/signals";
import { type Combine, combine, itemsOf, maskOf, NO_ITEMS } from "./items.ts";

export type Origin = "plot" | "findings" | "gallery" | "kernel";

/** Laying out a list costs more than all the plots do, so it follows a drag only this often. */
const LISTED_EVERY_MS = 150;
/** This many items show a selection's distribution during a drag; on release all are counted. */
const COUNTED_WHILE_DRAGGING = 20_000;

/** The one selection that every view draws and edits. */
export class Selection {
  readonly #state = signal<{ mask: Uint8Array; items: Uint32Array } | null>(null);
  /** Null when nothing is selected. */
  readonly mask = computed(() => this.#state.value?.mask ?? null);
  readonly items = computed(() => this.#state.value?.items ?? NO_ITEMS);
  /** The mask that lists show, which lags a little behind a drag. */
  readonly listed = signal<Uint8Array | null>(null);
  #listing: ReturnType<typeof setTimeout> | undefined;
  readonly origin = signal<Origin>("kernel");
  /** Whether the selection is still being dragged out, so that views may cut corners. */
  readonly dragging = signal(false);
  /** One list serves every move of a drag, which spares the garbage collector. */
  #dragList: Uint32Array<ArrayBuffer> | null = null;
  readonly #size: () => number;
  readonly #committed: (origin: Origin) => void;

  constructor(size: () => number, committed: (origin: Origin) => void) {
    this.#size = size;
    this.#committed = committed;
  }

  /** Views count every so many of the selected items. */
  get countingStep(): number {
    return this.dragging.value ? Math.ceil(this.items.value.length / COUNTED_WHILE_DRAGGING) : 1;
  }

  /** Shows a selection without telling the kernel. */
  preview(mask: Uint8Array | null, origin: Origin = "plot"): void {
    this.#dragList = null;
    this.#show(mask, origin);
  }

  /** As `preview`, for each move of a brush. */
  drag(mask: Uint8Array): void {
    this.#dragList ??= new Uint32Array(mask.length + 1);
    this.#show(mask, "plot");
  }

  #show(mask: Uint8Array | null, origin: Origin): void {
    const items = mask ? itemsOf(mask, this.#dragList ?? undefined) : NO_ITEMS;
    batch(() => {
      this.#state.value = mask && items.length ? { mask, items } : null;
      this.origin.value = origin;
      this.dragging.value = this.#dragList !== null;
      if (!this.#dragList) this.#list();
      else this.#listing ??= setTimeout(() => this.#list(), LISTED_EVERY_MS);
    });
  }

  #list(): void {
    clearTimeout(this.#listing);
    this.#listing = undefined;
    this.listed.value = this.mask.peek();
  }

  commit(): void {
    this.#dragList = null;
    batch(() => {
      this.dragging.value = false;
      this.#list();
    });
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
