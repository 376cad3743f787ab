import assert from "node:assert/strict";
import { test } from "node:test";
import { extremes, placeInLanes } from "../src/plot/cells.ts";
import { pointsOf } from "../src/plot/lanes.ts";
import { bundled } from "../src/plot/loadings.ts";
import { GUTTER, Ruler } from "../src/plot/ruler.ts";
import { buckets } from "../src/plot/series.ts";
import { fillLine } from "../src/plot/shapes.ts";
import { bodyOf, rangeOf } from "../src/plot/traces.ts";
import { number, numberWithin } from "../src/text.ts";

const WIDTH = 100 + 2 * GUTTER;
const values = Float32Array.of(0, 5, 1e30, Number.NEGATIVE_INFINITY, Number.NaN);
const axis = { values, centre: 1e9, domain: [0, 10], scale: null };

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
    ["1234568", "0.12346", "2e-9", "–"],
  );
  assert.equal(numberWithin(5.0000123, 1e-5), "5.0000123");
});

test("a log scale is labelled in the user's units, each label where its value lies", () => {
  const drawn = (value) => Math.asinh(value / 0.5) - 2;
  const scale = { kind: "log", knee: 0.5, origin: 0 };
  const ruler = new Ruler({ scale, centre: 2, domain: [drawn(-300), drawn(2000)] }, 0, 600);
  const ticks = ruler.ticks(64);
  assert.deepEqual(
    ticks.map(({ text }) => text),
    ["−100", "−10", "−1", "0", "1", "10", "100", "1k"],
  );
  assert.ok(Math.abs(ticks[6].pixel - ruler.at(drawn(100))) < 1e-9);
  const zoomed = new Ruler(ruler.axis, 0, 600, [drawn(210), drawn(260)]);
  assert.ok(zoomed.ticks(64).some(({ text }) => text === "230"));
});

test("a cell outside its fence is marked, whichever row shares its pixel", () => {
  for (const cells of [
    [7.999, 8.001, 20, 500],
    [8.001, 7.999, 500, 20],
  ]) {
    const column = { ...axis, centre: 0, values: Float32Array.from(cells) };
    const ruler = new Ruler(
      { ...column, lowWhisker: [0], highWhisker: [5] },
      0,
      WIDTH,
      undefined,
      11.5,
    );
    const ends = extremes(placeInLanes(ruler, WIDTH, 1), WIDTH, column.values);
    const outside = (upper) =>
      pointsOf({ ruler, extremes: ends, group: 0, fences: { lower: [0], upper: [upper] } }).outside;
    assert.deepEqual(outside(8), [Math.fround(8.001), 20]);
    assert.deepEqual(outside(100), [500]);
  }
});

test("every loading is named, or counted in the name of one beside it", () => {
  const arrows = Array.from({ length: 40 }, (_, at) => ({
    name: `c${at}`,
    x: (1 + at) * Math.cos(at),
    y: (1 + at) * Math.sin(at),
  }));
  assert.equal(bundled(arrows.slice(0, 13), 13).length, 13);
  const names = bundled(arrows, 10).map(({ name }) => name);
  assert.ok(names.length <= 10);
  assert.equal(
    names.reduce((sum, name) => sum + 1 + Number(name.split("+")[1] ?? 0), 0),
    40,
  );
});

test("a line keeps every spike, and breaks at missing readings and at pauses", () => {
  const times = Float64Array.from({ length: 10_000 }, (_, at) => (at < 8000 ? at : at + 1000));
  const readings = Float32Array.from(times, (time) => Math.sin(time / 300)).fill(
    Number.NaN,
    2000,
    3000,
  );
  readings[5001] = 1e6;
  const timeline = { times, items: Uint32Array.from(times.keys()), step: 1 };
  const x = new Ruler({ centre: 0, scale: null, domain: [0, 11_000] }, 0, 300);
  const line = buckets(timeline, [0, times.length], readings, x);
  assert.ok(line.length <= 300);
  assert.equal(Math.max(...line.map(({ high }) => high || 0)), 1e6);
  assert.equal(line.filter(({ low, joined }) => !Number.isNaN(low) && !joined).length, 3);
  assert.ok(rangeOf(line, [], [0, 1])[1] < 2);
});

test("a scale holds the peak of its episode, but not a wild value within it", () => {
  const rain = Array.from({ length: 400 }, (_, hour) => (hour % 10 ? 0 : 0.02));
  rain.splice(200, 6, 0.1, 0.3, 0.66, 0.5, 0.2, 0.1);
  const top = (values: number[]) => {
    const line = values.map((low, x) => ({
      x,
      first: low,
      last: low,
      low,
      high: low,
      joined: true,
    }));
    return rangeOf(line, [], [0, 1], bodyOf(line.slice(200, 206)))[1];
  };
  assert.ok(top(rain) > 0.66);
  assert.ok(top(rain.with(202, 66)) < 1);
});
