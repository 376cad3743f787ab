import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Verdict } from "../protocol.ts";
import type { Link } from "./link.ts";
import type { Screened } from "./screened.ts";
import type { Selection } from "./selection.ts";
import type { Verdicts } from "./verdicts.ts";

const SHOWN_AHEAD = 8;
const FETCHED_AHEAD = 40;
const TRAIL_LENGTH = 500;

interface Parts {
  link: Link;
  screened: Screened;
  verdicts: Verdicts;
  selection: Selection;
  rankedSelection: ReadonlySignal<Uint32Array>;
  readOnly: boolean;
}

/**
 * The item under the reviewer's hand. It walks the selection when there is one and the kernel's
 * queue otherwise, and a new order from the learner changes only what comes after it.
 */
export class Queue {
  readonly current = signal<number | null>(null);
  /** The cause and note that will go with the next verdict. */
  readonly cause = signal<string | null>(null);
  readonly note = signal("");
  /** Whether the next verdict overrules the other reviewers'. */
  readonly settle = signal(false);
  /** Whether the reviewer chose to go on past the last flagged item. */
  readonly #beyondFlagged = signal(false);
  readonly #trail = signal<number[]>([]);
  /** Items stepped back from, the nearest last. */
  readonly #retraced = signal<number[]>([]);
  readonly #parts: Parts;
  /** Until the reviewer acts, the current item follows the head of the queue. */
  #touched = false;
  #shownVersion = -1;

  /** What comes after the current item. */
  readonly next = computed(() => {
    const seen = new Set([this.current.value, ...this.#trail.value]);
    return this.#open(SHOWN_AHEAD, seen);
  });

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get canGoBack(): boolean {
    return this.#trail.value.length > 0;
  }

  /** How much of the kernel's queue is needed to see past the items that were skipped. */
  lookahead(): number {
    return FETCHED_AHEAD + this.#trail.peek().filter((i) => this.#parts.verdicts.isOpen(i)).length;
  }

  reset(): void {
    this.#trail.value = [];
    this.#retraced.value = [];
    this.#touched = false;
    this.#show(null);
  }

  /** Called when the verdicts or the kernel's order have changed. */
  follow(): void {
    const { verdicts, screened } = this.#parts;
    const { overview } = screened;
    const current = this.current.peek();
    const newSettings = this.#shownVersion !== overview.version;
    this.#shownVersion = overview.version;
    const drafting = this.note.peek() !== "" || this.cause.peek() !== null;
    const outdated = current === null || (newSettings && !drafting) || !verdicts.isOpen(current);
    if (current === null || (!this.#touched && outdated)) this.#show(this.#head());
  }

  /** Called when the selection has changed. */
  restart(): void {
    const selected = this.#parts.rankedSelection.peek();
    const first = selected.find((item) => this.#parts.verdicts.isOpen(item)) ?? selected[0];
    batch(() => {
      // Skipped items rejoin the queue.
      this.#trail.value = this.#trail.value.filter((i) => !this.#parts.verdicts.isOpen(i));
      this.#retraced.value = [];
      this.#touched = first !== undefined;
      this.#show(first ?? this.#head());
    });
  }

  goTo(item: number | null): void {
    const current = this.current.peek();
    this.#touched = true;
    if (item === current) return;
    batch(() => {
      const trail = this.#trail.value.filter((seen) => seen !== item);
      this.#trail.value = current === null ? trail : [...trail, current].slice(-TRAIL_LENGTH);
      this.#retraced.value = this.#retraced.value.filter((seen) => seen !== item);
      this.#show(item);
    });
  }

  forward(): void {
    const item = this.#retraced.peek().at(-1) ?? this.next.peek()[0];
    if (item !== undefined) this.goTo(item);
    if (this.next.peek().length < SHOWN_AHEAD) this.#parts.verdicts.refresh();
  }

  back(): void {
    const item = this.#trail.peek().at(-1);
    const current = this.current.peek();
    if (item === undefined) return;
    batch(() => {
      this.#trail.value = this.#trail.value.slice(0, -1);
      if (current !== null) this.#retraced.value = [...this.#retraced.value, current];
      this.#show(item);
    });
  }

  goBeyondFlagged(): void {
    this.#beyondFlagged.value = true;
    this.follow();
  }

  /** Rules on the current item and moves on without waiting for the kernel. */
  rule(verdict: Verdict): void {
    const item = this.current.peek();
    if (item !== null) this.#ruleAndAdvance(Uint32Array.of(item), verdict);
  }

  ruleOnSelection(verdict: Verdict): void {
    this.#ruleAndAdvance(this.#parts.selection.items.peek(), verdict);
  }

  /** Rules on the current item, or on one of its cells, and stays on it. */
  ruleInPlace(verdict: Verdict, column: string | null): void {
    const item = this.current.peek();
    this.#touched = true;
    if (item === null || !this.#canRule()) return;
    this.#parts.verdicts.label(Uint32Array.of(item), this.#judgement(verdict, column));
  }

  step(kind: "undo" | "redo"): void {
    if (!this.#canRule()) return;
    const { verdicts, link } = this.#parts;
    verdicts.step(kind).then((item) => {
      if (item === null) return;
      const current = this.current.peek();
      if (kind === "undo") this.#returnTo(item);
      else if (current !== null && !verdicts.isOpen(current)) this.#advance();
    }, link.report);
  }

  async #ruleAndAdvance(items: Uint32Array, verdict: Verdict): Promise<void> {
    if (!this.#canRule()) return;
    const current = this.current.peek();
    const judgement = this.#judgement(verdict, null);
    const saving = this.#parts.verdicts.label(items, judgement);
    this.#advance();
    if ((await saving) || current === null) return;
    this.#returnTo(current);
    this.cause.value = judgement.cause;
    this.note.value = judgement.note ?? "";
  }

  #advance(): void {
    this.#retraced.value = [];
    this.goTo(this.next.peek()[0] ?? this.#head());
  }

  /** Goes back to an item without counting the current one as skipped. */
  #returnTo(item: number): void {
    batch(() => {
      this.#touched = true;
      this.#trail.value = this.#trail.value.filter((seen) => seen !== item);
      this.#retraced.value = [];
      this.#show(item);
    });
  }

  #canRule(): boolean {
    return !this.#parts.readOnly && !this.#parts.link.gone;
  }

  #judgement(verdict: Verdict, column: string | null) {
    return {
      verdict,
      column,
      settle: this.settle.peek(),
      cause: this.cause.peek(),
      note: this.note.peek().trim() || null,
    };
  }

  #show(item: number | null): void {
    if (item === this.current.peek()) return;
    batch(() => {
      this.current.value = item;
      this.cause.value = null;
      this.note.value = "";
      this.settle.value = false;
    });
  }

  #head(): number | null {
    return this.#open(1, new Set())[0] ?? null;
  }

  /** The first `count` items still to rule on; a report lists the flagged ones instead. */
  #open(count: number, except: Set<number | null>): number[] {
    const { verdicts, rankedSelection, screened, readOnly } = this.#parts;
    const found = new Set<number>();
    const take = (items: Iterable<number>) => {
      for (const item of items) {
        if (found.size === count) return;
        if (!except.has(item) && (readOnly || verdicts.isOpen(item))) found.add(item);
      }
    };
    take(rankedSelection.value);
    if (found.size > 0) return [...found];
    if (readOnly) take(screened.overview.flaggedItems);
    else if (!this.#flaggedAreDone()) take(verdicts.review.value?.upcoming ?? []);
    return [...found];
  }

  #flaggedAreDone(): boolean {
    const { verdicts, screened } = this.#parts;
    const { overview } = screened;
    if (this.#beyondFlagged.value || overview.flaggedItems.length === 0) return false;
    return !overview.flaggedItems.some((item) => verdicts.isOpen(item));
  }
}
