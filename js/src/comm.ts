import type { Kernel, Kind, Notice, Params, Reply, Work } from "./protocol.ts";
import { MOST_BYTES_SENT } from "./protocol.ts";
import { decode, joined } from "./wire.ts";

interface Answer {
  id: string;
  reply?: unknown;
  error?: string;
  cancelled?: boolean;
  /** A large reply comes in pieces: this one's place and their number, and each buffer's size.
   * The first buffer is then the reply's JSON. */
  piece?: [number, number];
  sizes?: number[];
}
export type Message =
  Answer | { notice: Notice; from?: string } | { work: Work | null; for: string };

/** What is needed of a widget's model. */
export interface Channel {
  on(event: string, handler: (message: Message, buffers: DataView[]) => void): void;
  send(content: object, callbacks: undefined, buffers: ArrayBuffer[]): void;
}

/** Some hosts deliver messages slightly out of order. */
const GRACE_MS = 10_000;

/** The kernel, reached through a widget model's custom messages. */
export class CommKernel implements Kernel {
  readonly #model: Channel;
  // Every page on a kernel hears every reply, so each tells its own by this prefix.
  readonly #client = Math.random().toString(36).slice(2);
  readonly #waiting = new Map<string, { resolve(reply: never): void; reject(e: Error): void }>();
  readonly #listeners = new Set<(notice: Notice) => void>();
  readonly #pieces = new Map<string, DataView[][]>();
  readonly #watchers = new Set<(work: Work | null) => void>();
  readonly #outbox: object[] = [];
  #sent = 0;
  #poll = "";

  constructor(model: Channel) {
    this.#model = model;
    model.on("msg:custom", (message, buffers) => this.#receive(message, buffers));
    // Jupyter hosts raise these when the kernel is restarted or shut down.
    model.on("comm_live_update", () => this.#tell("lost"));
    model.on("comm:close", () => this.#tell("lost"));
  }

  request<K extends Kind>(kind: K, params: Params<K>): Promise<Reply<K>> {
    const id = `${this.#client}:${this.#sent++}`;
    const { bits, ...plain } = params as { bits?: Uint8Array<ArrayBuffer> };
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      if (!bits || bits.length <= MOST_BYTES_SENT) {
        this.#send({ id, kind, params: plain }, bits ? [bits.buffer] : []);
        return;
      }
      const count = Math.ceil(bits.length / MOST_BYTES_SENT);
      for (let place = 0; place < count; place++) {
        const part = bits.slice(place * MOST_BYTES_SENT, (place + 1) * MOST_BYTES_SENT);
        this.#send({ id, kind, params: plain, piece: [place, count] }, [part.buffer]);
      }
    });
  }

  cancel(): void {
    this.#send({ id: `${this.#client}:${this.#sent++}`, kind: "cancel" });
  }

  watch(listener: (work: Work | null) => void): () => void {
    this.#watchers.add(listener);
    return () => this.#watchers.delete(listener);
  }

  /** What is asked at once goes in one message, since a host redraws its status for each. */
  #send(content: object, buffers: ArrayBuffer[] = []): void {
    if (!buffers.length) {
      if (this.#outbox.push(content) === 1) queueMicrotask(() => this.#flush());
      return;
    }
    this.#flush();
    this.#post(content, buffers);
  }

  #flush(): void {
    const several = this.#outbox.splice(0);
    if (several.length) this.#post(several.length > 1 ? { several } : several[0], []);
  }

  #post(content: object, buffers: ArrayBuffer[]): void {
    try {
      this.#model.send(content, undefined, buffers);
    } catch {
      this.#tell("lost");
    }
  }

  /** The kernel holds back the replies of slow work until it is asked, one poll at a time. */
  #hearOfWork(work: Work | null, asker: string): void {
    for (const watcher of this.#watchers) watcher(work);
    // An answer to a message from before the last poll needs no other.
    const place = (id: string) => Number(id.split(":")[1] ?? -1);
    if (!work || place(asker) < place(this.#poll)) return;
    this.#poll = `${this.#client}:${this.#sent++}`;
    this.#send({ id: this.#poll, kind: "poll" });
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
    if ("work" in message) {
      if (message.for.startsWith(this.#client)) this.#hearOfWork(message.work, message.for);
      return;
    }
    const waiting = this.#waiting.get(message.id);
    const whole = waiting && this.#assembled(message, buffers);
    if (!waiting || !whole) return;
    this.#giveUpOnEarlier(message.id);
    this.#waiting.delete(message.id);
    this.#pieces.delete(message.id);
    if (message.cancelled) waiting.reject(new DOMException(message.error, "AbortError"));
    else if (message.error !== undefined) waiting.reject(new Error(message.error));
    else if (!message.piece) waiting.resolve(decode(message.reply, whole) as never);
    else {
      const [text, ...arrays] = whole;
      waiting.resolve(decode(JSON.parse(new TextDecoder().decode(text)), arrays) as never);
    }
  }

  /** A reply's buffers, or null while pieces of it are still to come. */
  #assembled({ id, piece, sizes }: Answer, buffers: DataView[]): ArrayBufferView[] | null {
    if (!piece || !sizes) return buffers;
    const pieces = this.#pieces.get(id) ?? [];
    pieces[piece[0]] = buffers;
    this.#pieces.set(id, pieces);
    return Object.keys(pieces).length < piece[1] ? null : joined(pieces.flat(), sizes);
  }

  /** A kernel answers in order, so an earlier request or its reply went astray in an outage. */
  #giveUpOnEarlier(answered: string): void {
    for (const [id, { reject }] of this.#waiting) {
      if (id === answered) return;
      setTimeout(() => {
        this.#pieces.delete(id);
        if (this.#waiting.delete(id)) reject(new Error("A message to the kernel was lost."));
      }, GRACE_MS);
    }
  }

  #tell(notice: Notice): void {
    for (const listener of this.#listeners) listener(notice);
  }
}
