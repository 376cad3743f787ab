import { batch, computed, signal } from "@preact/signals";
import type { Changes, Fences, ItemSet, Overview, Rule } from "../protocol.ts";
import { packBits } from "../wire.ts";
import { maskOf, sameItems } from "./items.ts";
import { coalesce, type Link } from "./link.ts";

const SETTLE_MS = 200;
const MOST_ITEMS_IN_A_LIST = 1000;

export const Flag = { none: 0, flagged: 1, strong: 2 } as const;

/** Whoever keeps things that a change of settings puts out of date. */
export interface Follower {
  /** Called in the same batch in which the overview changes. */
  changed(old: Overview | null): void;
  /** Called once the sliders have come to rest. */
  settled(): void;
  /** The columns whose new fences should come with the new overview, and where to put those. */
  fencesInView(): string[];
  takeFences(names: string[], fences: (Fences | null)[]): void;
}

/** The kernel's screening under its latest settings, and the changes still on their way to it. */
export class Screened {
  /** Settings asked for and not yet confirmed, which the controls show meanwhile. */
  readonly asked = signal<Changes>({});
  /** The version once the sliders have come to rest, for replies too costly to follow them. */
  readonly settledVersion = signal(0);
  readonly #overview = signal<Overview | null>(null);
  readonly #link: Link;
  readonly #follower: Follower;
  #unsent: Changes = {};
  #settling: ReturnType<typeof setTimeout> | undefined;
  #changesAwaited = 0;
  #news: Link["news"]["value"] = null;

  readonly known = computed(() => this.#overview.value !== null);

  /** A `Flag` per item. */
  readonly flags = computed(() => {
    const { flaggedItems, strongItems, size } = this.overview;
    const flags = maskOf(flaggedItems, size);
    for (let i = 0; i < strongItems.length; i++) flags[strongItems[i]] = Flag.strong;
    return flags;
  });

  /** Per item, its pattern or -1. */
  readonly patternOf = computed(() => {
    const { flaggedItems, flaggedPatterns, size } = this.overview;
    const patterns = new Int32Array(size).fill(-1);
    for (let i = 0; i < flaggedItems.length; i++) patterns[flaggedItems[i]] = flaggedPatterns[i];
    return patterns;
  });

  /** The flagged items as plots mark them: the strong, and the others by whether they are alone. */
  readonly flaggedByLook = computed(() => {
    const [{ flaggedItems, flaggedPatterns }, flags] = [this.overview, this.flags.value];
    const weak = (inPattern: boolean) =>
      flaggedItems.filter(
        (item, place) => flags[item] !== Flag.strong && flaggedPatterns[place] >= 0 === inPattern,
      );
    return {
      members: weak(true),
      weak: weak(false),
      strong: flaggedItems.filter((item) => flags[item] === Flag.strong),
    };
  });

  constructor(link: Link, follower: Follower) {
    this.#link = link;
    this.#follower = follower;
  }

  /** Only to be read once it is `known`. */
  get overview(): Overview {
    return this.#overview.value as Overview;
  }

  /** The threshold of the columns that have none of their own, as last asked for. */
  get rule(): Rule | null {
    const { rule } = this.asked.value;
    return rule === undefined ? this.overview.rule : rule;
  }

  /** A pattern's items, oddest first. */
  members(pattern: number): Uint32Array {
    const { flaggedItems, flaggedPatterns } = this.overview;
    return flaggedItems.filter((_, place) => flaggedPatterns[place] === pattern);
  }

  itemSet(items: Uint32Array): ItemSet {
    const { layout, size } = this.overview;
    return items.length > MOST_ITEMS_IN_A_LIST
      ? { layout, bits: packBits(items, size) }
      : { layout, items: [...items] };
  }

  /** Changes settings. Changes made while the kernel works are merged, and the last one wins. */
  configure(changes: Changes): void {
    this.#news = null;
    this.#unsent = merged(this.#unsent, changes);
    this.asked.value = merged(this.asked.peek(), changes);
    this.#sendChanges();
  }

  /** As `configure`, and says so once it is done, with a way back. */
  configureAndTell(changes: Changes, words: string, reverse: Changes): void {
    const undo = () => this.configure(reverse);
    this.configure(changes);
    this.#news = { words, undo };
  }

  /** A request made under the old settings may fail for that alone, and is then made again. */
  readonly reportUnlessChanging = (error: unknown, retry: () => void): void => {
    if (this.#changesAwaited === 0) this.#link.report(error, retry);
  };

  dispose(): void {
    clearTimeout(this.#settling);
  }

  readonly #report = (error: unknown) => this.#link.report(error);

  readonly fetch = coalesce(async () => {
    this.#changesAwaited += 1;
    try {
      this.#adopt(await this.#link.ask("overview", {}));
    } finally {
      this.#changesAwaited -= 1;
    }
  }, this.#report);

  readonly #sendChanges = coalesce(async () => {
    const changes = this.#unsent;
    this.#unsent = {};
    try {
      const names = this.#follower.fencesInView();
      const { fences, ...overview } = await this.#link.ask("configure", { changes, names });
      batch(() => {
        this.#adopt(overview);
        if (this.overview === overview) this.#follower.takeFences(names, fences);
      });
      this.#link.error.value = null;
      // An offer to undo an earlier change would undo this one too.
      if (this.#news || this.#link.news.peek()?.undo) this.#link.news.value = this.#news;
    } finally {
      this.asked.value = this.#unsent;
    }
  }, this.#report);

  #adopt(overview: Overview): void {
    const old = this.#overview.peek();
    if (old && overview.version <= old.version) return;
    // Views redraw what is a new object.
    if (old && sameItems(old.strongItems, overview.strongItems)) {
      overview.strongItems = old.strongItems;
    }
    const settle = () => {
      this.settledVersion.value = overview.version;
      this.#follower.settled();
    };
    clearTimeout(this.#settling);
    batch(() => {
      this.#overview.value = overview;
      this.#follower.changed(old);
      // Only a slider sends changes in a stream, and no slider makes a new fit.
      if (overview.fit === old?.fit) this.#settling = setTimeout(settle, SETTLE_MS);
      else settle();
    });
  }
}

function merged(old: Changes, next: Changes): Changes {
  const both = { ...old, ...next };
  if (old.ownRules && next.ownRules) both.ownRules = { ...old.ownRules, ...next.ownRules };
  if (old.columns && next.columns) both.columns = { ...old.columns, ...next.columns };
  if (old.codes && next.codes) both.codes = [...old.codes, ...next.codes];
  return both;
}
