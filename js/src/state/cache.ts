import { signal } from "@preact/signals";

export interface CacheOptions<K, V> {
  /** Fetches a value for each key. */
  load(keys: K[]): Promise<V[]>;
  /** Entries fetched under another stamp are out of date. */
  stamp(): unknown;
  report(error: unknown, retry: () => void): void;
  /** The most entries to keep; the least recently read go first. */
  capacity(): number;
  /** The most keys in one request. */
  batch?(): number;
  release?(value: V): void;
}

/**
 * Replies that views read while they render. A read of something missing or out of date fetches
 * it and renders the view again. One request is in flight at a time, so a late reply cannot
 * overwrite a newer one, and what scrolled out of view meanwhile is never asked for.
 */
export class Cache<K, V> {
  readonly #options: CacheOptions<K, V>;
  readonly #entries = new Map<K, { stamp: unknown; value: V | undefined; round: number }>();
  readonly #wanted = new Set<K>();
  readonly #round = signal(0);
  #busy = false;
  #clearings = 0;

  constructor(options: CacheOptions<K, V>) {
    this.#options = options;
  }

  /** An out-of-date value stands in until the new one comes, so that nothing flickers. */
  get(key: K): V | undefined {
    const round = this.#round.value;
    const entry = this.#entries.get(key);
    const stamp = this.#options.stamp();
    if (entry) {
      entry.round = round;
      this.#entries.delete(key);
      this.#entries.set(key, entry);
    }
    if (!entry || entry.stamp !== stamp) this.#want(key);
    return entry?.value;
  }

  /** The keys read most recently, which are those in view. */
  recent(count: number): K[] {
    return [...this.#entries.keys()].slice(-count);
  }

  /** Takes values that came with another reply. */
  fill(keys: K[], values: (V | null)[]): void {
    const [stamp, round] = [this.#options.stamp(), this.#round.peek()];
    keys.forEach((key, index) => {
      const value = values[index];
      if (value !== null) this.#entries.set(key, { stamp, value, round });
    });
  }

  /** Forgets everything, and also what is on its way. */
  clear(): void {
    this.#clearings += 1;
    for (const key of [...this.#entries.keys()]) this.#drop(key);
  }

  #retry(): void {
    for (const [key, { value }] of this.#entries) if (value === undefined) this.#drop(key);
    this.#round.value += 1;
  }

  #want(key: K): void {
    this.#wanted.add(key);
    if (this.#busy) return;
    this.#busy = true;
    queueMicrotask(() => this.#fetch());
  }

  async #fetch(): Promise<void> {
    const { load, batch, report, capacity } = this.#options;
    const keys = [...this.#wanted].slice(0, batch?.() ?? 1);
    const [stamp, clearings] = [this.#options.stamp(), this.#clearings];
    const values = await load(keys).catch((error): V[] => {
      if (stamp === this.#options.stamp()) report(error, () => this.#retry());
      return [];
    });
    const round = this.#round.peek();
    keys.forEach((key, index) => {
      this.#drop(key);
      this.#entries.set(key, { stamp, value: values[index], round });
    });
    if (clearings !== this.#clearings) this.clear();
    for (const [key, entry] of this.#entries) {
      // What is on screen stays even past the capacity, or it would be fetched for ever.
      if (this.#entries.size <= capacity() || entry.round === round) break;
      this.#drop(key);
    }
    this.#wanted.clear();
    this.#busy = false;
    this.#round.value = round + 1;
  }

  #drop(key: K): void {
    const value = this.#entries.get(key)?.value;
    if (value !== undefined) this.#options.release?.(value);
    this.#entries.delete(key);
  }
}
