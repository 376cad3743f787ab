import assert from "node:assert/strict";
import { test } from "node:test";
import { CommKernel, type Message } from "../src/comm.ts";

function connected() {
  const sent: { id: string; kind: string }[] = [];
  let deliver = (_: Message, __: DataView[]) => {};
  const kernel = new CommKernel({
    on(event, handler) {
      if (event === "msg:custom") deliver = handler;
    },
    send: (content) => sent.push(content as never),
  });
  return { kernel, sent, say: (message: Message) => deliver(message, []) };
}

const work = { title: "Screening", share: 0.5 };

test("a page keeps one poll open while it waits for slow work", () => {
  const { kernel, sent, say } = connected();
  kernel.request("comparison", {});
  kernel.request("overview", {});
  for (const asker of [sent[0].id, sent[1].id, "another page:7"]) say({ work, for: asker });
  say({ work, for: sent[2].id });
  say({ work: null, for: sent[3].id });
  assert.deepEqual(
    sent.map(({ kind }) => kind),
    ["comparison", "overview", "poll", "poll"],
  );
});

test("a cancelled request fails as an abort", async () => {
  const { kernel, sent, say } = connected();
  const asked = kernel.request("comparison", {});
  kernel.cancel();
  assert.equal(sent[1].kind, "cancel");
  say({ id: sent[0].id, error: "Cancelled.", cancelled: true });
  await assert.rejects(asked, { name: "AbortError" });
});
