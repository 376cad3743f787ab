import { signal } from "@preact/signals";
import type { Kernel, Kind, Notice, Params, Reply, Work } from "../protocol.ts";

const SLOW_MS = 350;
const SILENT_MS = 3000;

export type Health = "idle" | "waiting" | "silent" | "lost" | "closed";

/** Sends requests and keeps track of whether the kernel is answering them. */
export class Link {
  readonly health = signal<Health>("idle");
  readonly error = signal<{ words: string; cancelled?: boolean; retry?(): void } | null>(null);
  /** Something that was just done, to be said once. */
  readonly news = signal<{ words: string; undo?(): void } | null>(null);
  readonly work = signal<Work | null>(null);
  readonly #kernel: Kernel;
  #open = 0;
  readonly #sleepers: (() => void)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #stopWatching: (() => void) | undefined;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#stopWatching = kernel.watch?.((work) => {
      if (this.#open === 0 || this.gone) return;
      this.work.value = work;
      this.#watch(0);
    });
  }

  get gone(): boolean {
    return this.health.value === "lost" || this.health.value === "closed";
  }

  async ask<K extends Kind>(kind: K, params: Params<K>): Promise<Reply<K>> {
    if (this.#open++ === 0) this.#watch();
    try {
      return await this.#kernel.request(kind, params);
    } finally {
      this.#open -= 1;
      if (this.#open === 0) this.work.value = null;
      if (this.health.peek() !== "closed") this.health.value = "idle";
      clearTimeout(this.#timer);
      if (this.#open > 0) this.#watch();
      else this.#wakeSoon();
    }
  }

  /** Resolves when nothing else is being asked. The kernel answers in order, so what can wait does. */
  lull(): Promise<void> {
    this.#wakeSoon();
    return new Promise((resolve) => this.#sleepers.push(resolve));
  }

  /** Not at once, since a view asks for more as soon as it has drawn a reply. */
  #wakeSoon(): void {
    setTimeout(() => {
      if (this.#open === 0) for (const wake of this.#sleepers.splice(0)) wake();
    });
  }

  readonly report = (error: unknown, retry?: () => void): void => {
    const { message, name } = error instanceof Error ? error : new Error(String(error));
    this.error.value = { words: message, cancelled: name === "AbortError", retry };
  };

  cancel(): void {
    this.#kernel.cancel?.();
  }

  hear(notice: Notice): void {
    if (notice === "closed" || (notice === "lost" && !this.gone)) this.health.value = notice;
  }

  dispose(): void {
    this.#stopWatching?.();
    clearTimeout(this.#timer);
  }

  #watch(after = SLOW_MS): void {
    const become = (health: Health) => {
      if (!this.gone) this.health.value = health;
    };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      become("waiting");
      this.#timer = setTimeout(() => become("silent"), SILENT_MS - SLOW_MS);
    }, after);
  }
}

/** Runs `work` one at a time; calls made meanwhile cause one more run, however many they were. */
export function coalesce(work: () => Promise<void>, report: (error: unknown) => void): () => void {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work().catch(report);
    }
    running = false;
  };
}
