import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import { NO_ITEMS } from "./items.ts";
import type { Screened } from "./screened.ts";
import type { Selection } from "./selection.ts";
import type { Verdicts } from "./verdicts.ts";

const SHOWN_AHEAD = 8;
const FETCHED_AHEAD = 40;
const TRAIL_LENGTH = 500;

/** A place where the queue stops: an item by itself, or the whole pattern that it is in. */
interface Stop {
  item: number;
  whole: boolean;
}

interface Parts {
  screened: Screened;
  verdicts: Verdicts;
  selection: Selection;
  rankedSelection: ReadonlySignal<Uint32Array>;
  readOnly: boolean;
  /** Called while the stop that is about to be left is still the current one. */
  leaving(): void;
}

/**
 * The stop under the reviewer's hand. It walks the selection when there is one and the kernel's
 * queue otherwise, and a new order from the learner changes only what comes after it.
 */
export class Queue {
  readonly #stop = signal<Stop | null>(null);
  /** Whether the reviewer chose to go on past the last flagged item. */
  readonly #beyondFlagged = signal(false);
  readonly #trail = signal<Stop[]>([]);
  /** Stops stepped back from, the nearest last. */
  readonly #retraced = signal<Stop[]>([]);
  readonly #parts: Parts;
  /** Until the reviewer acts, the current stop follows the head of the queue. */
  #touched = false;
  #shownVersion = -1;

  readonly current = computed(() => this.#stop.value?.item ?? null);
  /** The pattern that is up for one decision, or -1. */
  readonly pattern = computed(() => this.#patternAt(this.#stop.value));
  /** The items between an episode's ends, once the reviewer has moved one. */
  readonly stretch = signal<Uint32Array | null>(null);
  /** The current item, or its whole pattern. */
  readonly items = computed(() => {
    if (this.stretch.value) return this.stretch.value;
    if (this.pattern.value >= 0) return this.#parts.screened.members(this.pattern.value);
    return this.current.value === null ? NO_ITEMS : Uint32Array.of(this.current.value);
  });
  /** An item of each of the stops that come after the current one. */
  readonly next = computed(() => this.#ahead.value.map(({ item }) => item));
  readonly #ahead = computed(() => {
    const here = this.#stop.value;
    return this.#open(SHOWN_AHEAD, here ? [here, ...this.#trail.value] : this.#trail.value);
  });

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get canGoBack(): boolean {
    return this.#trail.value.length > 0;
  }

  /** How much of the kernel's queue is needed to see past the stops that were skipped. */
  lookahead(): number {
    const { verdicts } = this.#parts;
    return FETCHED_AHEAD + this.#trail.peek().filter(({ item }) => verdicts.isOpen(item)).length;
  }

  reset(): void {
    this.#trail.value = [];
    this.#retraced.value = [];
    this.#touched = false;
    this.stretch.value = null;
    this.#stop.value = null;
  }

  /** Keeps the current stop where it is, whatever the kernel says next. */
  hold(): void {
    this.#touched = true;
  }

  /** Called when the verdicts or the kernel's order have changed. */
  follow(): void {
    const { verdicts, screened } = this.#parts;
    const current = this.current.peek();
    const newSettings = this.#shownVersion !== screened.overview.version;
    this.#shownVersion = screened.overview.version;
    const outdated = current === null || newSettings || !verdicts.isOpen(current);
    // A pattern that new settings have dissolved must not turn into its one item unseen.
    const dissolved = this.#stop.peek()?.whole && this.pattern.peek() < 0;
    if (current === null || dissolved || (!this.#touched && outdated)) this.#show(this.#head());
  }

  /** Called when the selection has changed. */
  restart(): void {
    const { rankedSelection, verdicts, readOnly } = this.#parts;
    const selected = rankedSelection.peek();
    const first = selected.find((item) => readOnly || verdicts.isOpen(item)) ?? selected[0];
    batch(() => {
      // Skipped stops rejoin the queue.
      this.#trail.value = this.#trail.value.filter(({ item }) => !verdicts.isOpen(item));
      this.#retraced.value = [];
      this.#touched = first !== undefined;
      this.#show(first === undefined ? this.#head() : this.#stopAt(first));
    });
  }

  /** Shows one item by itself, or with `whole` the pattern that it is in. */
  goTo(item: number, whole = false): void {
    this.#visit({ item, whole: whole && this.#parts.screened.patternOf.peek()[item] >= 0 });
  }

  forward(): void {
    const stop = this.#retraced.peek().at(-1) ?? this.#ahead.peek()[0];
    if (stop) this.#visit(stop);
    if (this.#ahead.peek().length < SHOWN_AHEAD) this.#parts.verdicts.refresh();
  }

  back(): void {
    const [stop, here] = [this.#trail.peek().at(-1), this.#stop.peek()];
    if (!stop) return;
    batch(() => {
      this.#trail.value = this.#trail.value.slice(0, -1);
      if (here) this.#retraced.value = [...this.#retraced.value, here];
      this.#show(stop);
    });
  }

  /** Moves on after a decision. Once nothing else is left, the skipped stops come round again. */
  advance(): void {
    this.#retraced.value = [];
    this.#visit(this.#ahead.peek()[0] ?? this.#head());
  }

  /** Goes back to a stop without counting the current one as skipped. */
  returnTo(item: number, whole: boolean): void {
    const stop = { item, whole: whole && this.#parts.screened.patternOf.peek()[item] >= 0 };
    batch(() => {
      this.#touched = true;
      this.#trail.value = this.#without(this.#trail.value, stop);
      this.#retraced.value = [];
      this.#show(stop);
    });
  }

  goBeyondFlagged(): void {
    const { verdicts } = this.#parts;
    if (verdicts.review.peek()?.secondOpinion) verdicts.set("secondOpinion", false);
    this.#beyondFlagged.value = true;
    this.follow();
  }

  #visit(stop: Stop | null): void {
    const here = this.#stop.peek();
    this.#touched = true;
    if (this.#keyOf(stop) === this.#keyOf(here)) return;
    batch(() => {
      const trail = this.#without(this.#trail.value, stop);
      this.#trail.value = here ? [...trail, here].slice(-TRAIL_LENGTH) : trail;
      this.#retraced.value = this.#without(this.#retraced.value, stop);
      this.#show(stop);
    });
  }

  #show(stop: Stop | null): void {
    const here = this.#stop.peek();
    if (stop?.item === here?.item && stop?.whole === here?.whole) return;
    this.#parts.leaving();
    this.stretch.value = null;
    this.#stop.value = stop;
  }

  #patternAt(stop: Stop | null): number {
    return stop?.whole ? this.#parts.screened.patternOf.value[stop.item] : -1;
  }

  /** The same for two stops that ask for the same decision. */
  #keyOf(stop: Stop | null): number | undefined {
    const pattern = this.#patternAt(stop);
    return pattern < 0 ? stop?.item : -1 - pattern;
  }

  #without(stops: Stop[], stop: Stop | null): Stop[] {
    return stops.filter((other) => this.#keyOf(other) !== this.#keyOf(stop));
  }

  /** Items that the reviewer picked out are taken one by one. */
  #stopAt(item: number): Stop {
    const { screened, selection } = this.#parts;
    const picked = selection.listed.value?.[item] === 1 && selection.origin.value !== "findings";
    return { item, whole: !picked && screened.patternOf.value[item] >= 0 };
  }

  #head(): Stop | null {
    return this.#open(1, [])[0] ?? null;
  }

  /** The first `count` stops still to rule on; a report lists the flagged ones instead. */
  #open(count: number, except: Stop[]): Stop[] {
    const { verdicts, rankedSelection, screened, readOnly } = this.#parts;
    const seen = new Set(except.map((stop) => this.#keyOf(stop)));
    const found: Stop[] = [];
    const take = (items: Iterable<number>) => {
      for (const item of items) {
        if (found.length === count) return;
        if (!readOnly && !verdicts.isOpen(item)) continue;
        const stop = this.#stopAt(item);
        if (seen.has(this.#keyOf(stop))) continue;
        seen.add(this.#keyOf(stop));
        found.push(stop);
      }
    };
    take(rankedSelection.value);
    if (found.length > 0) return found;
    const [flags, { flaggedItems }] = [screened.flags.value, screened.overview];
    const upcoming = verdicts.review.value?.upcoming ?? [];
    const anyItem = this.#beyondFlagged.value || flaggedItems.length === 0;
    take(upcoming.filter((item) => anyItem || flags[item] || verdicts.isRuled(item)));
    // The kernel's list is short, and may lag behind the keys.
    take(flaggedItems);
    return found;
  }
}
