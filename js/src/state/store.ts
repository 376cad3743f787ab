import { batch, computed, signal } from "@preact/signals";
import type { Changes, ItemSet, Kernel, Notice, Overview, Rule } from "../protocol.ts";
import { packBits } from "../wire.ts";
import { maskOf, NO_ITEMS, ranked, sameItems } from "./items.ts";
import { coalesce, Link } from "./link.ts";
import { Queue } from "./queue.ts";
import { createReplies } from "./replies.ts";
import { type Origin, Selection } from "./selection.ts";
import { Verdicts } from "./verdicts.ts";

const SETTLE_MS = 200;
const FENCES_IN_VIEW = 18;
const LISTED_WHILE_DRAGGING = 2000;
const MOST_ITEMS_IN_A_LIST = 1000;

export const Flag = { none: 0, flagged: 1, strong: 2 } as const;

export interface StoreOptions {
  /** Hides whatever needs a live kernel. */
  readOnly: boolean;
  /** What to show if the kernel never answers, as in a notebook exported to HTML. */
  summary?: string;
}

/** What all the views of one widget share. */
export class Store {
  readonly readOnly: boolean;
  readonly summary: string | undefined;
  readonly link: Link;
  readonly selection = new Selection(
    () => this.overview.size,
    (origin) => this.#selected(origin),
  );
  readonly verdicts: Verdicts;
  readonly queue: Queue;
  readonly replies: ReturnType<typeof createReplies>;
  /** Settings asked for and not yet confirmed, which the controls show meanwhile. */
  readonly asked = signal<Changes>({});
  /** The version once the sliders have come to rest, for replies too costly to follow them. */
  readonly settledVersion = signal(0);

  readonly #overview = signal<Overview | null>(null);
  readonly #stopListening: () => void;
  #unsent: Changes = {};
  #settling: ReturnType<typeof setTimeout> | undefined;
  #changesAwaited = 0;
  #selections = 0;

  readonly ready = computed(() => !!this.#overview.value && !!this.verdicts.review.value);

  /** A `Flag` per item. */
  readonly flags = computed(() => {
    const { flaggedItems, strongItems, size } = this.overview;
    const flags = maskOf(flaggedItems, size);
    for (let i = 0; i < strongItems.length; i++) flags[strongItems[i]] = Flag.strong;
    return flags;
  });

  readonly rankedSelection = computed(() => {
    const most = this.selection.dragging.value ? LISTED_WHILE_DRAGGING : undefined;
    const mask = this.selection.mask.value;
    return mask ? this.oddestFirst(mask, most) : NO_ITEMS;
  });

  /** The screened columns, those with the most cells outside their fences first. */
  readonly worstColumns = computed(() =>
    this.overview.columns.toSorted((a, b) => b.outliers - a.outliers),
  );

  constructor(kernel: Kernel, options: StoreOptions) {
    this.readOnly = options.readOnly;
    this.summary = options.summary;
    this.link = new Link(kernel);
    this.verdicts = new Verdicts(this);
    this.queue = new Queue(this);
    this.replies = createReplies(this);
    this.#stopListening = kernel.listen((notice) => this.#hear(notice));
    this.#fetchOverview();
  }

  /** Only to be read once the store is ready. */
  get overview(): Overview {
    return this.#overview.value as Overview;
  }

  get canConfigure(): boolean {
    return !this.readOnly && !this.overview.frozen;
  }

  /** How many significant digits a column's values are shown with. */
  digitsOf(name: string): number {
    return this.overview.columns.find((column) => column.name === name)?.digits ?? 5;
  }

  /** The threshold of the columns that have none of their own, as last asked for. */
  get rule(): Rule | null {
    const { rule } = this.asked.value;
    return rule === undefined ? this.overview.rule : rule;
  }

  oddestFirst(mask: Uint8Array, most?: number): Uint32Array {
    return ranked(mask, this.overview.flaggedItems, this.replies.order({}), most);
  }

  itemSet(items: Uint32Array): ItemSet {
    const { layout, size } = this.overview;
    return items.length > MOST_ITEMS_IN_A_LIST
      ? { layout, bits: packBits(items, size) }
      : { layout, items: [...items] };
  }

  /** Changes settings. Changes made while the kernel works are merged, and the last one wins. */
  configure(changes: Changes): void {
    this.#unsent = merged(this.#unsent, changes);
    this.asked.value = merged(this.asked.peek(), changes);
    this.#sendChanges();
  }

  /** A request made under the old settings may fail for that alone, and is then made again. */
  readonly reportUnlessChanging = (error: unknown, retry: () => void): void => {
    if (this.#changesAwaited === 0) this.link.report(error, retry);
  };

  dispose(): void {
    this.#stopListening();
    clearTimeout(this.#settling);
    this.link.dispose();
    this.replies.clear();
  }

  readonly #report = (error: unknown) => this.link.report(error);

  readonly #sendChanges = coalesce(async () => {
    const changes = this.#unsent;
    this.#unsent = {};
    try {
      const names = this.replies.fences.recent(FENCES_IN_VIEW);
      const { fences, ...overview } = await this.link.ask("configure", { changes, names });
      batch(() => {
        this.#adopt(overview);
        if (this.overview === overview) this.replies.fences.fill(names, fences);
      });
      this.link.error.value = null;
    } finally {
      this.asked.value = this.#unsent;
    }
  }, this.#report);

  readonly #fetchOverview = coalesce(async () => {
    this.#changesAwaited += 1;
    try {
      this.#adopt(await this.link.ask("overview", {}));
    } finally {
      this.#changesAwaited -= 1;
    }
  }, this.#report);

  readonly #fetchSelection = coalesce(async () => {
    const before = this.#selections;
    const items = await this.link.ask("selection", {});
    // A brush made meanwhile is newer, and is already on its way to the kernel.
    if (before === this.#selections) this.selection.choose(items, "replace", "kernel");
  }, this.#report);

  readonly #sendSelection = coalesce(async () => {
    await this.link.ask("select", this.itemSet(this.selection.items.peek()));
  }, this.#report);

  #adopt(overview: Overview): void {
    const old = this.#overview.peek();
    if (old && overview.version <= old.version) return;
    const otherItems = overview.layout !== old?.layout;
    // Views redraw what is a new object.
    if (old && sameItems(old.strongItems, overview.strongItems)) {
      overview.strongItems = old.strongItems;
    }
    const settle = () => {
      this.settledVersion.value = overview.version;
      this.verdicts.refresh();
    };
    clearTimeout(this.#settling);
    batch(() => {
      this.#overview.value = overview;
      // An old reply can stand in for a new one only if it has the same shape.
      if (otherItems || overview.groups !== old?.groups) this.replies.clear();
      if (otherItems) {
        this.selection.preview(null);
        this.verdicts.reset();
        this.queue.reset();
      }
      if (overview.fit !== old?.fit) settle();
    });
    if (otherItems) this.#fetchSelection();
    this.#settling = setTimeout(() => {
      if (overview.fit === old?.fit) settle();
      // Fetched ahead, so that the first brush need not wait for it.
      this.replies.order({});
    }, SETTLE_MS);
  }

  #selected(origin: Origin): void {
    if (origin !== "kernel") {
      this.#selections += 1;
      if (!this.readOnly) this.#sendSelection();
    }
    if (origin !== "gallery") this.queue.restart();
  }

  #hear(notice: Notice): void {
    this.link.hear(notice);
    if (notice === "screening") this.#fetchOverview();
    if (!this.#overview.peek()) return;
    if (notice === "review") this.verdicts.refresh();
    if (notice === "selection") this.#fetchSelection();
  }
}

function merged(old: Changes, next: Changes): Changes {
  const both = { ...old, ...next };
  if (old.ownRules && next.ownRules) both.ownRules = { ...old.ownRules, ...next.ownRules };
  if (old.columns && next.columns) both.columns = { ...old.columns, ...next.columns };
  if (old.codes && next.codes) both.codes = [...old.codes, ...next.codes];
  return both;
}
