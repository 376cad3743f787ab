import assert from "node:assert/strict";
import { test } from "node:test";
import { keyName } from "../src/keyboard.ts";

test("a key has one name on every layout", () => {
  const pressed = [
    ["t", "KeyT", "T"],
    ["е", "KeyT", "T"], // Russian
    ["Я", "KeyZ", "Z"],
    ["φ", "KeyF", "F"], // Greek
    ["ี", "KeyU", "U"], // a Thai vowel mark
    ["t", "KeyK", "T"], // Dvorak
    ["z", "KeyY", "Z"], // German
    ["?", "Digit7", "?"],
    ["Escape", "Escape", "Escape"],
  ];
  for (const [key, code, name] of pressed) assert.equal(keyName({ key, code }), name);
});
