/** A store on a kernel that keeps verdicts in a map, and answers only when it is told to. */
import { setImmediate as tick } from "node:timers/promises";
import { MINE, State } from "../src/protocol.ts";
import { Store } from "../src/state/store.ts";

const SIZE = 12;

/** `flagged` is oddest first, and `patterns` has the pattern of each of those, or -1. */
export async function stage(t, flagged: number[], patterns = flagged.map(() => -1), options = {}) {
  const kernel = {
    states: new Map<number, number>(),
    order: [...new Set([...flagged, ...Array(SIZE).keys()])],
    overview: { flagged, patterns, version: 0 },
    secondOpinion: false,
    /** The requests that change verdicts, as [kind, params]. */
    changes: [],
    held: null as (() => void)[] | null,
    failing: false,
    tell: (_notice: string) => {},
  };
  let version = 0;
  const steps: number[][] = [];
  const review = () => ({
    version: ++version,
    since: null,
    items: Uint32Array.from(kernel.states.keys()),
    states: Uint8Array.from(kernel.states.values()),
    upcoming: kernel.order.filter((item) => kernel.secondOpinion === kernel.states.has(item)),
    secondOpinion: kernel.secondOpinion,
  });
  const change = (kind, state) => (params) => {
    if (kernel.failing) throw new Error("The disk is full.");
    kernel.changes.push([kind, params]);
    for (const item of state(params) ? params.items : []) {
      kernel.states.set(item, state(params) | MINE);
    }
    steps.push(params.items);
    return review();
  };
  const answers = {
    overview: () => ({
      ...{ version: kernel.overview.version, fit: kernel.overview.version, layout: 0, size: SIZE },
      flaggedItems: Uint32Array.from(kernel.overview.flagged),
      flaggedPatterns: Int32Array.from(kernel.overview.patterns),
      strongItems: new Uint32Array(0),
    }),
    review,
    label: change("label", ({ verdict, column }) => column === null && State[verdict]),
    correct: change("correct", () => State.corrected),
    annotate: change("annotate", () => false),
    undo() {
      const items = steps.pop();
      for (const item of items) kernel.states.delete(item);
      return { ...review(), touched: { item: items[0], alone: items.length === 1 } };
    },
    secondOpinion({ on }) {
      kernel.secondOpinion = on;
      return review();
    },
    selection: () => new Uint32Array(0),
    select: () => null,
    drafts: () => [],
    findings: () => [],
    oddCells: () => null,
    keepDraft: () => null,
    order: () => Uint32Array.from(kernel.order),
  };
  const store = new Store(
    {
      async request(kind, params) {
        if (kernel.held) await new Promise<void>((resolve) => kernel.held?.push(resolve));
        return answers[kind](params);
      },
      listen(listener) {
        kernel.tell = listener;
        return () => {};
      },
    },
    { readOnly: false, ...options },
  );
  t.after(() => store.dispose());
  await tick();
  return {
    ...store,
    kernel,
    at: () => store.queue.current.value,
    async rule(verdict = "outlier") {
      store.decisions.rule(verdict);
      await tick();
    },
    async tell(notice: string) {
      kernel.tell(notice);
      await tick();
    },
    async release() {
      const waiting = kernel.held ?? [];
      kernel.held = null;
      for (const answer of waiting) answer();
      await tick();
    },
  };
}
