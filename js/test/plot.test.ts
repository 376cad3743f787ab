import assert from "node:assert/strict";
import { test } from "node:test";
import { placeInLanes } from "../src/plot/cells.ts";
import { GUTTER, Ruler } from "../src/plot/ruler.ts";
import { fillLine } from "../src/plot/shapes.ts";
import { number, numberWithin } from "../src/text.ts";

const WIDTH = 100 + 2 * GUTTER;
const values = Float32Array.of(0, 5, 1e30, Number.NEGATIVE_INFINITY, Number.NaN);
const axis = { values, centre: 1e9, domain: [0, 10], isTime: false };

test("wild values sit in the gutters and missing ones nowhere", () => {
  assert.deepEqual(
    [...placeInLanes(new Ruler(axis, 0, WIDTH), WIDTH, 1)],
    [GUTTER, GUTTER + 50, WIDTH - GUTTER / 2, GUTTER / 2, WIDTH],
  );
});

test("a zoom hides what is outside it", () => {
  assert.deepEqual(
    [...placeInLanes(new Ruler(axis, 0, WIDTH, [4, 6]), WIDTH, 1)],
    [WIDTH, GUTTER + 50, WIDTH, WIDTH, WIDTH],
  );
});

test("ticks tell values apart at any size", () => {
  for (const [centre, span] of [
    [1e15, 10],
    [5, 1e-6],
    [0, 1e-15],
    [2e4, 1e4],
    [1e-5, 1e-14],
  ]) {
    const ticks = new Ruler({ ...axis, centre, domain: [0, span] }, 0, 500).ticks(75);
    assert.ok(ticks.length > 2);
    assert.equal(new Set(ticks.map(({ text }) => text)).size, ticks.length, `${centre} ${span}`);
  }
});

test("a lasso leaves out its hollow", () => {
  const corners = [
    [0, 0],
    [2, 0],
    [2, 8],
    [6, 8],
    [6, 0],
    [8, 0],
    [8, 10],
    [0, 10],
  ];
  const line = new Uint8Array(9);
  fillLine(
    line,
    corners.map(([x, y]) => ({ x, y })),
    4,
  );
  assert.equal(line.join(""), "110000110");
});

test("numbers keep their whole part and the digits that matter", () => {
  assert.deepEqual(
    [1234567.8, 0.123456, 2e-9, Number.NaN].map((value) => number(value)),
    ["1,234,568", "0.12346", "2e-9", "–"],
  );
  assert.equal(numberWithin(5.0000123, 1e-5), "5.0000123");
});
