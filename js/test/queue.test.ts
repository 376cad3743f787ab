import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { MINE, State } from "../src/protocol.ts";
import { stage } from "./stage.ts";

const ruled = ({ changes }) => changes.map(([, { items }]) => items);

test("the queue ends with the flagged items, and goes on only when asked", async (t) => {
  const { kernel, queue, at, rule } = await stage(t, [5, 3]);
  for (let press = 0; press < 3; press++) await rule();
  assert.deepEqual([ruled(kernel), at()], [[[5], [3]], null]);
  queue.goBeyondFlagged();
  assert.equal(at(), 0);
});

test("skipped items come round again, and Back retraces the steps", async (t) => {
  const { queue, at, rule } = await stage(t, [5, 3, 8]);
  queue.forward();
  queue.forward();
  queue.back();
  queue.back();
  assert.equal(at(), 5);
  queue.forward();
  await rule();
  await rule();
  assert.equal(at(), 5);
});

test("keys that outrun the kernel each rule on another item", async (t) => {
  const { kernel, verdicts, rule, release } = await stage(t, [5, 3, 8]);
  kernel.held = [];
  for (const verdict of ["outlier", "normal", "unsure", "normal"]) await rule(verdict);
  assert.equal(verdicts.states.value[5], State.none);
  await release();
  assert.deepEqual(ruled(kernel), [[5], [3], [8]]);
  assert.equal(verdicts.states.value[3], State.normal);
});

test("a new order changes what follows, never the item in hand", async (t) => {
  const { kernel, queue, at, rule, tell } = await stage(t, [5, 3, 8, 9]);
  await rule();
  kernel.order = [9, 8, 3];
  await tell("review");
  assert.deepEqual([at(), queue.next.value], [3, [9, 8]]);
});

test("a pattern is one stop, and spares a member that was ruled on singly", async (t) => {
  const { kernel, queue, selection, at, rule } = await stage(t, [5, 3, 8, 9], [0, -1, 0, 0]);
  assert.deepEqual([[...queue.items.value], queue.next.value], [[5, 8, 9], [3]]);
  selection.choose(queue.items.value);
  await rule("normal");
  assert.deepEqual([at(), queue.pattern.value], [8, -1]);
  selection.clear();
  while (queue.pattern.value < 0) queue.forward();
  await rule();
  assert.deepEqual(ruled(kernel), [[5], [8, 9]]);
  assert.deepEqual(
    kernel.changes.map(([, { scope }]) => scope),
    ["item", "pattern"],
  );
});

test("undo returns to the item or the pattern that it took back", async (t) => {
  const { decisions, queue, at, rule } = await stage(t, [5, 3, 8], [0, -1, 0]);
  await rule();
  await rule();
  decisions.step("undo");
  await tick();
  assert.deepEqual([at(), queue.pattern.value], [3, -1]);
  decisions.step("undo");
  await tick();
  assert.deepEqual([...queue.items.value], [5, 8]);
});

test("new settings never leave a dissolved pattern's one item in its place", async (t) => {
  const { kernel, queue, at, tell } = await stage(t, [3, 5, 8], [-1, 0, 0]);
  queue.forward();
  kernel.overview = { flagged: [3], patterns: [-1], version: 1 };
  await tell("screening");
  assert.equal(at(), 3);
});

test("a verdict that fails brings back its item and note, until a retry saves it", async (t) => {
  const { kernel, decisions, link, at, rule } = await stage(t, [5, 3]);
  kernel.failing = true;
  decisions.edit({ note: "fuse" });
  await rule();
  assert.match(link.error.value.words, /verdict was not saved/);
  assert.deepEqual([at(), decisions.draft.note], [5, "fuse"]);
  kernel.failing = false;
  await rule();
  assert.deepEqual([link.error.value, kernel.changes[0][1].note], [null, "fuse"]);
});

test("a note stays with its own item, and is saved on leaving one that is ruled", async (t) => {
  const { kernel, decisions, queue, selection, rule } = await stage(t, [5, 3]);
  decisions.edit({ note: "early" });
  queue.forward();
  await rule();
  assert.deepEqual([kernel.changes[0][1].note, decisions.drafts.waiting], [null, [5]]);
  queue.goTo(3);
  decisions.edit({ note: "late" });
  selection.choose([7]);
  await tick();
  const [kind, { items, note }] = kernel.changes[1];
  assert.deepEqual([kind, items, note], ["annotate", [3], "late"]);
});

test("Settle holds for one decision, and choosing a cause settles nothing", async (t) => {
  const { kernel, decisions, rule } = await stage(t, [5, 3]);
  decisions.settle.value = true;
  decisions.edit({ cause: "sampling" });
  await decisions.annotate();
  assert.deepEqual(kernel.changes, []);
  await rule();
  await rule();
  assert.deepEqual(
    kernel.changes.map(([, { settle }]) => settle),
    [true, false],
  );
});

test("a colleague's items leave the queue, and return for a second opinion", async (t) => {
  const { kernel, verdicts, at, rule, tell } = await stage(t, [5, 3, 8]);
  kernel.states.set(5, State.outlier).set(8, State.normal | MINE);
  await tell("review");
  await rule();
  assert.deepEqual([ruled(kernel), at()], [[[3]], null]);
  verdicts.set("secondOpinion", true);
  await tick();
  assert.equal(at(), 5);
  await rule();
  assert.equal(at(), null);
});

test("a report opens a mixed selection on a flagged item, and rules on nothing", async (t) => {
  const { kernel, selection, at, rule } = await stage(t, [5, 3], undefined, { readOnly: true });
  selection.choose([0, 1, 3]);
  await rule();
  assert.deepEqual([at(), kernel.changes], [3, []]);
});

test("whatever the moves, the flagged items all get a verdict, and none gets two", async (t) => {
  let seed = 1;
  const random = (count: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  for (let round = 0; round < 40; round++) {
    const flagged = [5, 3, 8, 9, 1, 11, 6];
    const patterns = flagged.map(() => random(4) - 2).map((pattern) => Math.max(-1, pattern));
    const { kernel, queue, verdicts, selection, at, rule, release } = await stage(
      t,
      flagged,
      patterns,
    );
    const moves = [
      () => queue.forward(),
      () => queue.back(),
      () => selection.choose([flagged[random(7)], flagged[random(7)]]),
      () => selection.clear(),
      () => (kernel.held ? release() : Object.assign(kernel, { held: [] })),
      () => verdicts.isOpen(at()) && rule(),
    ];
    for (let move = 0; move < 25; move++) await moves[random(moves.length)]();
    await release();
    selection.clear();
    for (let press = 0; at() !== null && press < 20; press++) {
      if (queue.items.value.some((item) => verdicts.isOpen(item))) await rule();
      else queue.advance();
    }
    assert.deepEqual(ruled(kernel).flat().sort(), flagged.toSorted());
  }
});
