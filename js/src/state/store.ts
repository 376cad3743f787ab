import { computed } from "@preact/signals";
import type { Changes, Kernel, Notice, Overview, Rule } from "../protocol.ts";
import { Decisions } from "./decisions.ts";
import { Drafts } from "./drafts.ts";
import { NO_ITEMS, placesOfOdd, ranked } from "./items.ts";
import { coalesce, Link } from "./link.ts";
import { Queue } from "./queue.ts";
import { createReplies } from "./replies.ts";
import { Screened } from "./screened.ts";
import { type Origin, Selection } from "./selection.ts";
import { Verdicts } from "./verdicts.ts";

const FENCES_IN_VIEW = 18;
const LISTED_WHILE_DRAGGING = 2000;
/** The full order is fetched ahead of the first brush, but after what the first paint needs. */
const ORDER_AFTER_MS = 200;

export interface StoreOptions {
  /** Hides whatever needs a live kernel. */
  readOnly: boolean;
  /** Whether the inspector has the page to itself, with no notebook to run Python in. */
  standalone?: boolean;
  /** What to show if the kernel never answers, as in a notebook exported to HTML. */
  summary?: string;
}

/** What all the views of one widget share. It makes the parts, and tells each of the others. */
export class Store {
  readonly readOnly: boolean;
  readonly standalone: boolean;
  readonly summary: string | undefined;
  readonly link: Link;
  readonly screened: Screened;
  readonly selection = new Selection(
    () => this.overview.size,
    (origin) => this.#selected(origin),
  );
  readonly verdicts: Verdicts;
  readonly queue: Queue;
  readonly decisions: Decisions;
  readonly replies: ReturnType<typeof createReplies>;

  readonly #stopListening: () => void;
  #ordering: ReturnType<typeof setTimeout> | undefined;
  #selections = 0;

  readonly ready = computed(() => this.screened.known.value && !!this.verdicts.review.value);

  readonly rankedSelection = computed(() => {
    const most = this.selection.dragging.value ? LISTED_WHILE_DRAGGING : undefined;
    const mask = this.selection.listed.value;
    return mask ? this.oddestFirst(mask, most) : NO_ITEMS;
  });

  /** The numeric columns: those that take most decisions first, then by their outliers. */
  readonly worstColumns = computed(() => {
    const odd = placesOfOdd(this.replies.oddCells({}));
    const place = (name: string) => odd.get(name) ?? odd.size;
    return this.overview.columns.toSorted(
      (a, b) => place(a.name) - place(b.name) || b.outliers - a.outliers,
    );
  });

  /** The column that the queue's current stop is about. */
  readonly blamed = computed(() => {
    const item = this.queue.current.value;
    const card = item === null ? undefined : this.replies.cards.get(item);
    return (this.queue.pattern.value >= 0 && card?.pattern?.column) || card?.column;
  });

  constructor(kernel: Kernel, { readOnly, standalone = false, summary }: StoreOptions) {
    this.readOnly = readOnly;
    this.standalone = standalone;
    this.summary = summary;
    const link = new Link(kernel);
    const screened = new Screened(link, {
      changed: (old) => this.#screeningChanged(old),
      settled: () => this.#screeningSettled(),
      fencesInView: () => this.replies.fences.recent(FENCES_IN_VIEW),
      takeFences: (names, fences) => this.replies.fences.fill(names, fences),
    });
    const verdicts = new Verdicts(link, screened, {
      lookahead: () => this.queue.lookahead(),
      follow: () => this.queue.follow(),
    });
    const { selection, rankedSelection } = this;
    this.link = link;
    this.screened = screened;
    this.verdicts = verdicts;
    this.replies = createReplies(link, screened, verdicts);
    const leaving = () => this.decisions.leaving();
    this.queue = new Queue({ screened, verdicts, selection, rankedSelection, readOnly, leaving });
    const drafts = new Drafts((item, draft) => {
      const items = screened.itemSet(Uint32Array.of(item));
      if (!link.gone) link.ask("keepDraft", { ...items, draft }).catch(this.#report);
    });
    this.decisions = new Decisions(link, verdicts, this.queue, drafts, readOnly);
    this.#stopListening = kernel.listen((notice) => this.#hear(notice));
    screened.fetch();
  }

  /** Only to be read once the store is ready. */
  get overview(): Overview {
    return this.screened.overview;
  }

  get flags() {
    return this.screened.flags;
  }

  get rule(): Rule | null {
    return this.screened.rule;
  }

  get canConfigure(): boolean {
    return !this.readOnly && !this.overview.frozen;
  }

  configure(changes: Changes): void {
    this.screened.configure(changes);
  }

  /** How many significant digits a column's values are shown with. */
  digitsOf(name: string): number {
    return this.overview.columns.find((column) => column.name === name)?.digits ?? 5;
  }

  /** Goes through the current pattern's members one by one. */
  lookInside(): void {
    if (this.queue.pattern.peek() >= 0) this.selection.choose(this.queue.items.peek());
  }

  oddestFirst(mask: Uint8Array, most?: number): Uint32Array {
    return ranked(mask, this.overview.flaggedItems, this.replies.order({}), most);
  }

  /** Gives the function that brings back the selection and the queue's stop as they are now. */
  bookmark(): () => void {
    const { selection, queue } = this;
    const [items, origin] = [selection.items.peek(), selection.origin.peek()];
    const [item, whole, stretch] = [
      queue.current.peek(),
      queue.pattern.peek() >= 0,
      queue.stretch.peek(),
    ];
    return () => {
      if (selection.items.peek() === items) return;
      selection.choose(items, "replace", origin === "kernel" ? "plot" : origin);
      if (item !== null) queue.returnTo(item, whole);
      queue.stretch.value = stretch;
    };
  }

  dispose(): void {
    this.decisions.annotate();
    this.#stopListening();
    clearTimeout(this.#ordering);
    this.screened.dispose();
    this.link.dispose();
    this.replies.clear();
  }

  readonly #report = (error: unknown) => this.link.report(error);

  readonly #fetchSelection = coalesce(async () => {
    const before = this.#selections;
    const items = await this.link.ask("selection", {});
    // A brush made meanwhile is newer, and is already on its way to the kernel.
    if (before === this.#selections) this.selection.choose(items, "replace", "kernel");
  }, this.#report);

  readonly #sendSelection = coalesce(async () => {
    await this.link.ask("select", this.screened.itemSet(this.selection.items.peek()));
  }, this.#report);

  #screeningChanged(old: Overview | null): void {
    const otherItems = this.overview.layout !== old?.layout;
    clearTimeout(this.#ordering);
    // An old reply can stand in for a new one only if it has the same shape.
    if (otherItems || this.overview.groups !== old?.groups) this.replies.clear();
    if (!otherItems) return;
    this.selection.preview(null);
    this.verdicts.reset();
    this.queue.reset();
    const { drafts } = this.decisions;
    drafts.clear();
    if (!this.readOnly) {
      this.link.ask("drafts", {}).then((kept) => drafts.restore(kept), this.#report);
    }
    this.#fetchSelection();
  }

  #screeningSettled(): void {
    this.verdicts.refresh();
    // These settle the layout and the order of the box plots, so they are asked for before any plot.
    this.replies.findings({});
    this.replies.oddCells({});
    this.#ordering = setTimeout(() => this.replies.order({}), ORDER_AFTER_MS);
  }

  #selected(origin: Origin): void {
    if (origin !== "kernel") {
      this.#selections += 1;
      if (!this.readOnly) this.#sendSelection();
    }
    if (origin !== "gallery" && this.ready.peek()) this.queue.restart();
  }

  #hear(notice: Notice): void {
    this.link.hear(notice);
    if (notice === "screening") this.screened.fetch();
    if (!this.screened.known.peek()) return;
    if (notice === "review") this.verdicts.refresh();
    if (notice === "selection") this.#fetchSelection();
  }
}
