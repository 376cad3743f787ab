import assert from "node:assert/strict";
import { test } from "node:test";
import { CommKernel } from "../src/comm.ts";

function connected() {
  const messages = [];
  let deliver = (_message, _buffers) => {};
  const kernel = new CommKernel({
    on(event, handler) {
      if (event === "msg:custom") deliver = handler;
    },
    send: (content) => messages.push(content),
  });
  /** Every request so far, once those that wait to go together have gone. */
  const sent = async () => {
    await null;
    return messages.flatMap((message) => message.several ?? message);
  };
  return { kernel, messages, sent, say: (message, buffers = []) => deliver(message, buffers) };
}

const work = { title: "Screening", share: 0.5 };
const kinds = (requests) => requests.map(({ kind }) => kind);

test("what is asked at once goes in one message, and nothing overtakes it", async () => {
  const { kernel, messages, sent } = connected();
  kernel.request("overview", {});
  kernel.request("order", {});
  kernel.request("select", { layout: 0, bits: new Uint8Array(2) });
  kernel.request("selection", {});
  assert.deepEqual(kinds(await sent()), ["overview", "order", "select", "selection"]);
  assert.equal(messages.length, 3);
});

test("a page keeps one poll open while it waits for slow work", async () => {
  const { kernel, sent, say } = connected();
  kernel.request("comparison", {});
  kernel.request("overview", {});
  for (const { id } of [...(await sent()), { id: "another page:7" }]) say({ work, for: id });
  say({ work, for: (await sent())[2].id });
  say({ work: null, for: (await sent())[3].id });
  assert.deepEqual(kinds(await sent()), ["comparison", "overview", "poll", "poll"]);
});

test("a cancelled request fails as an abort", async () => {
  const { kernel, sent, say } = connected();
  const asked = kernel.request("comparison", {});
  kernel.cancel();
  const [request, cancel] = await sent();
  assert.equal(cancel.kind, "cancel");
  say({ id: request.id, error: "Cancelled.", cancelled: true });
  await assert.rejects(asked, { name: "AbortError" });
});

test("a page takes only its own replies, and gives up on one that went astray", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { kernel, sent, say } = connected();
  const [lost, answered] = [kernel.request("order", {}), kernel.request("pythonLine", {})];
  say({ id: "another page:1", reply: "theirs" });
  say({ id: (await sent())[1].id, reply: "ours" });
  assert.equal(await answered, "ours");
  t.mock.timers.runAll();
  await assert.rejects(lost, /lost/);
});

test("a reply in pieces is put together, in whatever order they come", async () => {
  const { kernel, sent, say } = connected();
  const asked = kernel.request("order", {});
  const [{ id }] = await sent();
  const reply = [0, 1].map(($buffer) => ({ $buffer, dtype: "uint8" }));
  const text = new TextEncoder().encode(JSON.stringify(reply));
  const deliver = (place, ...parts) =>
    say(
      { id, sizes: [text.length, 3, 2], piece: [place, 2] },
      parts.map((part) => Uint8Array.from(part)),
    );
  deliver(1, [3], [4, 5]);
  deliver(0, text, [1, 2]);
  assert.deepEqual(await asked, [Uint8Array.of(1, 2, 3), Uint8Array.of(4, 5)]);
});

test("a selection among twenty million rows goes in messages of under 1 MB", () => {
  const sent = [];
  const kernel = new CommKernel({ on() {}, send: (...message) => sent.push(message) });
  const bits = new Uint8Array(2_500_001).map((_, at) => at % 251);
  kernel.request("select", { layout: 0, bits });
  const parts = sent.map(([, , [buffer]]) => Buffer.from(buffer));
  assert.ok(parts.every((part) => part.toString("base64").length < 900_000));
  assert.ok(Buffer.concat(parts).equals(bits));
});
