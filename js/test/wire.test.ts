import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, packBits } from "../src/wire.ts";
import message from "./message.json" with { type: "json" };

test("a message packed by Python is unpacked, wherever its buffers start", () => {
  const buffers = message.buffers.map((hex) =>
    Uint8Array.from(Buffer.from(`00${hex}`, "hex")).subarray(1),
  );
  assert.deepEqual(decode(message.json, buffers), {
    name: "</script>",
    limits: [Number.NEGATIVE_INFINITY, 2.5, Number.NaN, null],
    columns: [{ values: Float32Array.of(1.5, -2) }],
    items: Uint32Array.of(7, 2 ** 32 - 1),
    bytes: Uint8Array.of(111, 107),
  });
});

test("a bitset is packed as Python unpacks it", () => {
  const { items, size, bytes } = message.bitset;
  assert.equal(Buffer.from(packBits(Uint32Array.from(items), size)).toString("hex"), bytes);
});
