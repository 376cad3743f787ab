import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { Cache } from "../src/state/cache.ts";
import { combine, itemsOf, maskOf, ranked } from "../src/state/items.ts";
import { coalesce } from "../src/state/link.ts";

function slowCache(capacity = 10) {
  const loads = [];
  const state = { stamp: 1, released: [], errors: [] };
  const cache = new Cache({
    load: (keys) => new Promise((resolve, reject) => loads.push({ keys, resolve, reject })),
    stamp: () => state.stamp,
    report: (error, retry) => state.errors.push({ error, retry }),
    capacity: () => capacity,
    batch: () => 5,
    release: (value) => state.released.push(value),
  });
  const answer = async (...values) => {
    await settle();
    loads.at(-1).resolve(values);
    await settle();
  };
  return { cache, loads, state, answer };
}

test("a reply to old settings is shown only until the new one comes", async () => {
  const { cache, loads, state, answer } = slowCache();
  cache.get("a");
  await settle();
  state.stamp = 2;
  cache.get("a");
  await answer("old");
  assert.equal(loads.length, 1);
  assert.equal(cache.get("a"), "old");
  await answer("new");
  assert.equal(cache.get("a"), "new");
  await settle();
  assert.equal(loads.length, 2);
});

test("a reply that was on its way when the data changed is dropped", async () => {
  const { cache, state, answer } = slowCache();
  cache.get("a");
  await settle();
  cache.clear();
  await answer("old");
  assert.deepEqual([cache.get("a"), state.released], [undefined, ["old"]]);
});

test("the least recently read entry is released", async () => {
  const { cache, state, answer } = slowCache(2);
  for (const key of ["a", "b", "c"]) {
    cache.get("a");
    cache.get(key);
    await answer(key.toUpperCase());
  }
  assert.deepEqual(state.released, ["B"]);
});

test("a failed request is reported once and repeated only when asked", async () => {
  const { cache, loads, state, answer } = slowCache();
  cache.get("a");
  await settle();
  loads[0].reject(new Error("interrupted"));
  await settle();
  cache.get("a");
  await settle();
  assert.deepEqual([loads.length, state.errors.length], [1, 1]);
  state.errors[0].retry();
  cache.get("a");
  await answer("A");
  assert.equal(cache.get("a"), "A");
});

test("a burst of calls runs twice and ends on the last value", async () => {
  const sent = [];
  let value = 0;
  const send = coalesce(async () => {
    sent.push(value);
    await settle();
  }, assert.fail);
  const first = send();
  for (value = 1; value < 50; value++) send();
  await first;
  assert.deepEqual(sent, [0, 50]);
});

test("brushes replace, add and subtract", () => {
  const result = (base, how) => [...itemsOf(combine(base, maskOf([1, 2], 5), how))];
  const base = maskOf([2, 4], 5);
  assert.deepEqual(result(base, "replace"), [1, 2]);
  assert.deepEqual(result(base, "add"), [1, 2, 4]);
  assert.deepEqual(result(base, "subtract"), [4]);
  assert.deepEqual(result(null, "subtract"), []);
});

test("flagged items lead a selection even if the full order is old or missing", () => {
  const [mask, flagged] = [maskOf([0, 1, 3, 4], 5), Uint32Array.of(3, 2)];
  assert.deepEqual([...ranked(mask, flagged, Uint32Array.of(4, 2, 0, 3, 1))], [3, 4, 0, 1]);
  assert.deepEqual([...ranked(mask, flagged)], [3, 0, 1, 4]);
});
