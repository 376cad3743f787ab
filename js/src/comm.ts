import type { AnyModel } from "@anywidget/types";
import type { Kernel, Kind, Notice, Params, Reply } from "./protocol.ts";
import { decode } from "./wire.ts";

type Message = { id: string; reply?: unknown; error?: string } | { notice: Notice; from?: string };

/** Some hosts deliver messages slightly out of order. */
const GRACE_MS = 10_000;

/** The kernel, reached through a widget model's custom messages. */
export class CommKernel implements Kernel {
  readonly #model: AnyModel;
  // Every page on a kernel hears every reply, so each tells its own by this prefix.
  readonly #client = Math.random().toString(36).slice(2);
  readonly #waiting = new Map<string, { resolve(reply: never): void; reject(e: Error): void }>();
  readonly #listeners = new Set<(notice: Notice) => void>();
  #sent = 0;

  constructor(model: AnyModel) {
    this.#model = model;
    model.on("msg:custom", (message: Message, buffers) => this.#receive(message, buffers));
    // Jupyter hosts raise these when the kernel is restarted or shut down.
    model.on("comm_live_update", () => this.#tell("lost"));
    model.on("comm:close", () => this.#tell("lost"));
  }

  request<K extends Kind>(kind: K, params: Params<K>): Promise<Reply<K>> {
    const id = `${this.#client}:${this.#sent++}`;
    const { bits, ...plain } = params as { bits?: Uint8Array<ArrayBuffer> };
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      try {
        this.#model.send({ id, kind, params: plain }, undefined, bits ? [bits.buffer] : []);
      } catch {
        this.#tell("lost");
      }
    });
  }

  listen(listener: (notice: Notice) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #receive(message: Message, buffers: DataView[]): void {
    if ("notice" in message) {
      // A change that this page asked for comes with its reply.
      if (!message.from?.startsWith(this.#client)) this.#tell(message.notice);
      return;
    }
    const waiting = this.#waiting.get(message.id);
    if (waiting) this.#giveUpOnEarlier(message.id);
    this.#waiting.delete(message.id);
    if (message.error !== undefined) waiting?.reject(new Error(message.error));
    else waiting?.resolve(decode(message.reply, buffers) as never);
  }

  /** A kernel answers in order, so an earlier request or its reply went astray in an outage. */
  #giveUpOnEarlier(answered: string): void {
    for (const [id, { reject }] of this.#waiting) {
      if (id === answered) return;
      setTimeout(() => {
        if (this.#waiting.delete(id)) reject(new Error("A message to the kernel was lost."));
      }, GRACE_MS);
    }
  }

  #tell(notice: Notice): void {
    for (const listener of this.#listeners) listener(notice);
  }
}
