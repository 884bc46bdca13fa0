import * as fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../../lib/store/postgres/index.ts";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { createChannels } from "../../web/server/store/channels.ts";
import { patchBetween, patched } from "../../web/server/store/patch.ts";
import { sharedStores } from "../support/stores.ts";

// Few keys and letters, so that two values often have something in common.
const text = fc.string({ unit: fc.constantFrom("a", '"', "\\", "😀"), maxLength: 3 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.constantFrom(null, 0, true)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.constantFrom("type", "set", "to"), tie("value")),
  ),
}));
const body = fc.record({ text, parts: fc.array(value, { maxLength: 5 }) }).map((each) => JSON.parse(encode(each)));

async function newChannel() {
  const channels = createChannels((await sharedStores()).db, await functionSchema(), `${crypto.randomUUID()}/web`);
  await channels.create("main", { id: "general", name: "general", type: "general" });
  const viewer = { channelKey: channels.keyOf("main", "general"), userId: "reader" };
  let sequence = 0;
  return {
    put: (body) => channels.putEntry({ ...viewer, id: "reply", sequence: ++sequence, body }),
    patch: (base, patch) => channels.patchEntry({ ...viewer, id: "reply", sequence: ++sequence, base, patch }),
    read: async () => (await channels.read(viewer, { limit: 1 })).entries[0],
  };
}

test("a patch gives the next value, in a listener and in Postgres alike", async () => {
  const channel = await newChannel();
  await fc.assert(
    fc.asyncProperty(body, body, async (old, other) => {
      const grown = { text: old.text + other.text, parts: old.parts.toSpliced(1, 0, ...other.parts) };
      for (const next of [other, grown]) {
        const patch = patchBetween(old, next);
        expect(patched(old, patch)).toEqual(next);
        await channel.patch((await channel.put(old)).revision, patch);
        const { text, parts } = await channel.read();
        expect({ text, parts }).toEqual(next);
      }
    }),
    { seed: 1 },
  );
});

test("a patch is applied once, and only to the revision that it was made for", async () => {
  const channel = await newChannel();
  const { revision } = await channel.put({ text: "One" });
  const patch = patchBetween({ text: "One" }, { text: "One more" });
  expect([await channel.patch(revision, patch), await channel.patch(revision, patch)]).toEqual([revision + 1, null]);
  expect((await channel.read()).text).toBe("One more");
});

test("the patch for one more step is as small after 800 steps as after 200", () => {
  const replyOf = (steps) => {
    const each = (make) => Array.from({ length: steps }, (_, index) => make(index));
    const call = (id) => ({ type: "tool", id, status: id === steps - 1 ? "running" : "done" });
    return {
      text: "word ".repeat(steps),
      parts: [
        ...each((index) => ({ type: "reasoning", text: `Thought ${index}` })),
        { type: "chain", steps: each(call) },
        ...each((id) => ({ type: "terminal", id })),
      ],
    };
  };
  const bytes = (steps) => JSON.stringify(patchBetween(replyOf(steps), replyOf(steps + 1))).length;
  expect(bytes(800)).toBeLessThan(bytes(200) + 10);
  expect(bytes(800)).toBeLessThan(600);
});
