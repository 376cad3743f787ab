import { batch, computed, signal } from "@preact/signals";
import { type Judgement, type ReviewState, STATE_BITS, State } from "../protocol.ts";
import { itemsOf } from "./items.ts";
import { coalesce, type Link } from "./link.ts";
import type { Screened } from "./screened.ts";

/** Whoever walks the kernel's queue. */
interface Walker {
  lookahead(): number;
  follow(): void;
}

/** The kernel's record of verdicts. A state changes here only once the kernel has saved it. */
export class Verdicts {
  readonly review = signal<ReviewState | null>(null);
  readonly version = computed(() => this.review.value?.version);
  /** A `State` per item. */
  readonly states = signal<Uint8Array>(new Uint8Array(0));
  /** The items that have a state, in input order. */
  readonly marked = computed(() => itemsOf(this.maskWhere((state) => state !== State.none)));
  /** Verdicts sent and not yet confirmed. */
  readonly unsaved = signal<{ items: Uint32Array; wholeItem: boolean }[]>([]);
  readonly #link: Link;
  readonly #screened: Screened;
  readonly #walker: Walker;

  constructor(link: Link, screened: Screened, walker: Walker) {
    this.#link = link;
    this.#screened = screened;
    this.#walker = walker;
  }

  maskWhere(test: (state: number) => boolean): Uint8Array {
    const states = this.states.value;
    const passes = Uint8Array.from({ length: STATE_BITS + 1 }, (_, state) => Number(test(state)));
    const mask = new Uint8Array(states.length);
    for (let i = 0; i < states.length; i++) mask[i] = passes[states[i]];
    return mask;
  }

  /** Whether an item still needs a verdict and has none on its way. */
  isOpen(item: number): boolean {
    const state = this.states.value[item];
    if (state !== State.none && state !== State.stale) return false;
    return !this.unsaved.value.some(({ items, wholeItem }) => wholeItem && holds(items, item));
  }

  reset(): void {
    this.review.value = null;
    this.states.value = new Uint8Array(this.#screened.overview.size);
  }

  readonly refresh = coalesce(
    async () => this.#adopt(await this.#link.ask("review", this.#query())),
    (error) => this.#link.report(error),
  );

  /** `items` is ascending. Resolves to whether the verdict was saved. */
  async label(items: Uint32Array, judgement: Judgement): Promise<boolean> {
    const link = this.#link;
    const entry = { items, wholeItem: judgement.column === null };
    const settle = () => {
      this.unsaved.value = this.unsaved.value.filter((other) => other !== entry);
    };
    this.unsaved.value = [...this.unsaved.value, entry];
    try {
      const params = { ...this.#screened.itemSet(items), ...judgement, ...this.#query() };
      const review = await link.ask("label", params);
      batch(() => {
        settle();
        this.#adopt(review);
      });
      return true;
    } catch (error) {
      settle();
      link.report(`The verdict was not saved. ${(error as Error).message}`);
      return false;
    }
  }

  /** Undoes or redoes, and resolves to an item that this touched. */
  async step(kind: "undo" | "redo"): Promise<number | null> {
    const review = await this.#link.ask(kind, this.#query());
    this.#adopt(review);
    return review.touched;
  }

  setLearning(on: boolean): void {
    const link = this.#link;
    link.ask("learn", { on, ...this.#query() }).then((review) => this.#adopt(review), link.report);
  }

  #query() {
    return { since: this.version.peek() ?? null, ahead: this.#walker.lookahead() };
  }

  #adopt(review: ReviewState): void {
    const held = this.version.peek();
    if (held !== undefined && review.version < held) return;
    if (review.since !== null && review.since !== held) {
      this.refresh();
      return;
    }
    batch(() => {
      if (review.version !== held) {
        const old = this.states.peek();
        const states = review.since === null ? new Uint8Array(old.length) : old.slice();
        const { items } = review;
        for (let i = 0; i < items.length; i++) states[items[i]] = review.states[i] & STATE_BITS;
        this.states.value = states;
      }
      this.review.value = review;
      this.#walker.follow();
    });
  }
}

function holds(ascending: Uint32Array, item: number): boolean {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] < item) low = middle + 1;
    else high = middle;
  }
  return ascending[low] === item;
}
