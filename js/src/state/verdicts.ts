import { batch, computed, signal } from "@preact/signals";
import { firstFrom } from "../plot/series.ts";
import {
  MINE,
  type Params,
  type ReviewState,
  type Rulings,
  STATE_BITS,
  State,
} from "../protocol.ts";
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
  readonly unsaved = signal<{ items: Uint32Array; closes: boolean }[]>([]);
  readonly #mine = signal<Uint8Array>(new Uint8Array(0));
  /** The last ruling that failed, whose message goes when a later one makes it good. */
  #failed: { item: number; words: string } | null = null;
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

  /** Whether anyone's verdict on the item is in force. */
  isRuled(item: number): boolean {
    const state = this.states.value[item];
    return state !== State.none && state !== State.stale;
  }

  /** Whether this reviewer's is. */
  isMine(item: number): boolean {
    return this.#mine.value[item] === 1;
  }

  /** Whether an item still needs a verdict and has none on its way. */
  isOpen(item: number): boolean {
    if (this.review.value?.secondOpinion ? this.isMine(item) : this.isRuled(item)) return false;
    return !this.unsaved.value.some(({ items, closes }) => closes && holds(items, item));
  }

  reset(): void {
    this.review.value = null;
    this.states.value = new Uint8Array(this.#screened.overview.size);
    this.#mine.value = this.states.peek();
  }

  readonly refresh = coalesce(
    async () => this.#adopt(await this.#link.ask("review", this.#query())),
    (error) => this.#link.report(error),
  );

  /** Resolves to whether the change was saved. */
  async save<K extends keyof Rulings>(
    kind: K,
    items: Uint32Array,
    ruling: Rulings[K],
  ): Promise<boolean> {
    const onWholeItems = kind === "label" && (ruling as Rulings["label"]).column === null;
    const entry = { items: items.toSorted(), closes: onWholeItems || kind === "correct" };
    const settle = () => {
      this.unsaved.value = this.unsaved.value.filter((other) => other !== entry);
    };
    this.unsaved.value = [...this.unsaved.value, entry];
    try {
      const params = { ...this.#screened.itemSet(entry.items), ...ruling, ...this.#query() };
      const review = await this.#link.ask(kind, params as Params<K>);
      batch(() => {
        settle();
        this.#adopt(review);
        this.#dropFailure(entry.items);
      });
      return true;
    } catch (error) {
      settle();
      const what = {
        label: "verdict",
        correct: "correction",
        annotate: "note",
        withdraw: "removal",
      };
      const words = `The ${what[kind]} was not saved. ${(error as Error).message}`;
      this.#failed = { item: items[0], words };
      this.#link.report(words);
      return false;
    }
  }

  /** Undoes or redoes, and resolves to an item that this touched. */
  async step(kind: "undo" | "redo") {
    const review = await this.#link.ask(kind, this.#query());
    this.#adopt(review);
    return review.touched;
  }

  confirmStale(): void {
    this.#link.ask("confirmStale", this.#query()).then((r) => this.#adopt(r), this.#link.report);
  }

  set(option: "learn" | "secondOpinion", on: boolean): void {
    this.#link.ask(option, { on, ...this.#query() }).then((r) => this.#adopt(r), this.#link.report);
  }

  #dropFailure(saved: Uint32Array): void {
    if (!this.#failed || !holds(saved, this.#failed.item)) return;
    if (this.#link.error.peek()?.words === this.#failed.words) this.#link.error.value = null;
    this.#failed = null;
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
        const [states, mine] = [this.states.peek(), this.#mine.peek()].map((old) =>
          review.since === null ? new Uint8Array(old.length) : old.slice(),
        );
        review.items.forEach((item, place) => {
          states[item] = review.states[place] & STATE_BITS;
          mine[item] = Number(review.states[place] >= MINE);
        });
        this.states.value = states;
        this.#mine.value = mine;
      }
      this.review.value = review;
      this.#walker.follow();
    });
  }
}

function holds(ascending: Uint32Array, item: number): boolean {
  return ascending[firstFrom(ascending, [0, ascending.length], item)] === item;
}
