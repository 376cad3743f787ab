import { computed, signal } from "@preact/signals";
import type { Draft, Remarks, Scope, Verdict } from "../protocol.ts";
import { type Drafts, remarksOf } from "./drafts.ts";
import type { Link } from "./link.ts";
import type { Queue } from "./queue.ts";
import type { Verdicts } from "./verdicts.ts";

const NO_REMARKS: Remarks = { cause: null, note: null };

/** What the reviewer does at the queue's current stop. The queue moves on without waiting. */
export class Decisions {
  readonly drafts: Drafts;
  /** Whether the next decision on the current stop overrules the other reviewers'. */
  readonly settle = signal(false);
  readonly #link: Link;
  readonly #verdicts: Verdicts;
  readonly #queue: Queue;
  readonly #readOnly: boolean;
  /** The drafts that are on their way to the kernel. */
  readonly #sent = new WeakSet<Draft>();

  /** What a decision applies to. Members that were ruled on singly keep their own verdicts. */
  readonly targets = computed(() => {
    const items = this.#queue.items.value;
    const open = items.filter((item) => this.#verdicts.isOpen(item));
    return open.length ? open : items;
  });

  constructor(link: Link, verdicts: Verdicts, queue: Queue, drafts: Drafts, readOnly: boolean) {
    this.drafts = drafts;
    this.#link = link;
    this.#verdicts = verdicts;
    this.#queue = queue;
    this.#readOnly = readOnly;
  }

  get draft(): Draft {
    return this.drafts.of(this.#queue.current.value);
  }

  edit(fields: Draft): void {
    const item = this.#queue.current.peek();
    this.#queue.hold();
    if (item !== null)
      this.drafts.edit(item, { ...fields, whole: this.#queue.pattern.peek() >= 0 });
  }

  rule(verdict: Verdict): void {
    const [items, scope, settle] = [this.targets.peek(), this.#scope, this.settle.peek()];
    const onlyOpen = scope === "pattern" && this.#verdicts.isOpen(items[0]);
    const ruling = { verdict, column: null, scope, settle, onlyOpen };
    this.#decide(items, (remarks) =>
      this.#verdicts.save("label", items, { ...remarks, ...ruling }),
    );
  }

  /** Never settles: that takes a look at each dispute. */
  ruleOn(items: Uint32Array, verdict: Verdict, onlyOpen: boolean): void {
    const ruling = { verdict, column: null, scope: "selection", settle: false, onlyOpen } as const;
    const send = (remarks: Remarks) =>
      this.#verdicts.save("label", items, { ...remarks, ...ruling });
    if (items.includes(this.#queue.current.peek() ?? -1)) this.#decide(items, send);
    else if (this.#able && items.length) send(NO_REMARKS);
  }

  /** A null value takes what is expected of each item. With `stay` the queue does not move. */
  correct(column: string, value: string | null, stay = false): void {
    const items = this.targets.peek();
    const ruling = { column, value, scope: this.#scope, settle: this.settle.peek() };
    const send = (remarks: Remarks) =>
      this.#verdicts.save("correct", items, { ...remarks, ...ruling });
    this.#decide(items, send, stay);
  }

  /** Corrects a cell of any item, as the gallery does. */
  correctCell(item: number, column: string, value: string): void {
    this.#queue.hold();
    const ruling = { ...NO_REMARKS, column, value, scope: "item", settle: false } as const;
    if (this.#able) this.#verdicts.save("correct", Uint32Array.of(item), ruling);
  }

  ruleOnCell(item: number, column: string, verdict: Verdict): void {
    this.#queue.hold();
    const how = { scope: "item", settle: this.settle.peek(), onlyOpen: false } as const;
    const ruling = { ...NO_REMARKS, ...how, column, verdict };
    if (this.#able) this.#verdicts.save("label", Uint32Array.of(item), ruling);
  }

  /** Removes this reviewer's verdict on an item, or on one of its cells. */
  withdraw(item: number, column: string | null): void {
    this.#queue.hold();
    if (this.#able) this.#verdicts.save("withdraw", Uint32Array.of(item), { column });
  }

  /** Saves the draft's cause and note with the verdict that stands. Without one, they wait. */
  async annotate(): Promise<void> {
    const [item, draft] = [this.#queue.current.peek(), this.draft];
    const untouched = draft.cause === undefined && draft.note === undefined;
    if (item === null || untouched || this.#sent.has(draft) || !this.#able) return;
    const items = this.targets.peek().filter((each) => this.#verdicts.isMine(each));
    if (!items.length) return;
    await this.#sending(item, draft, (remarks) => this.#verdicts.save("annotate", items, remarks));
    // A value that is being typed is no part of a note.
    const { value, whole } = draft;
    if (value && this.drafts.of(item).value === undefined) this.drafts.edit(item, { value, whole });
  }

  /** Called by the queue as it leaves a stop. */
  leaving(): void {
    this.annotate();
    this.settle.value = false;
  }

  step(kind: "undo" | "redo"): void {
    if (!this.#able) return;
    this.#verdicts.step(kind).then((touched) => {
      if (!touched) return;
      const current = this.#queue.current.peek();
      if (kind === "undo") this.#queue.returnTo(touched.item, !touched.alone);
      else if (current !== null && !this.#verdicts.isOpen(current)) this.#queue.advance();
    }, this.#link.report);
  }

  get #scope(): Scope {
    if (this.#queue.stretch.peek()) return "selection";
    return this.#queue.pattern.peek() >= 0 ? "pattern" : "item";
  }

  get #able(): boolean {
    return !this.#readOnly && !this.#link.gone;
  }

  async #decide(items: Uint32Array, send: (remarks: Remarks) => Promise<boolean>, stay = false) {
    const [item, whole] = [this.#queue.current.peek(), this.#queue.pattern.peek() >= 0];
    if (item === null || !items.length || !this.#able) return;
    const saving = this.#sending(item, this.draft, send);
    if (stay) this.#queue.hold();
    else this.#queue.advance();
    if (!(await saving)) this.#queue.returnTo(item, whole);
  }

  async #sending(item: number, draft: Draft, send: (remarks: Remarks) => Promise<boolean>) {
    this.#sent.add(draft);
    const saved = await send(remarksOf(draft));
    this.#sent.delete(draft);
    if (saved) this.drafts.saved(item, draft);
    return saved;
  }
}
