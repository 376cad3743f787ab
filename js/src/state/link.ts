import { signal } from "@preact/signals";
import type { Kernel, Kind, Notice, Params, Reply } from "../protocol.ts";

const SLOW_MS = 350;
const SILENT_MS = 3000;

export type Health = "idle" | "waiting" | "silent" | "lost" | "closed";

/** Sends requests and keeps track of whether the kernel is answering them. */
export class Link {
  readonly health = signal<Health>("idle");
  readonly error = signal<{ words: string; retry?(): void } | null>(null);
  /** Something that the kernel did out of sight, to be said once. */
  readonly news = signal<string | null>(null);
  readonly #kernel: Kernel;
  #open = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #working = false;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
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
      this.#working = false;
      if (this.health.peek() !== "closed") this.health.value = "idle";
      clearTimeout(this.#timer);
      if (this.#open > 0) this.#watch();
    }
  }

  readonly report = (error: unknown, retry?: () => void): void => {
    this.error.value = { words: error instanceof Error ? error.message : String(error), retry };
  };

  hear(notice: Notice): void {
    if (notice === "working") this.#working = true;
    if (notice === "closed" || (notice === "lost" && !this.gone)) this.health.value = notice;
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  #watch(): void {
    const become = (health: Health) => {
      if (!this.gone) this.health.value = health;
    };
    this.#timer = setTimeout(() => {
      become("waiting");
      this.#timer = setTimeout(() => this.#working || become("silent"), SILENT_MS - SLOW_MS);
    }, SLOW_MS);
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
