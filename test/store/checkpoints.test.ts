import { sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect } from "vitest";
import { StoredParts } from "../../lib/store/checkpoints.ts";
import { splitParts } from "../../lib/turn/checkpoint.ts";
import { calls, recorded } from "../support/tools.ts";
import { PLATFORMS, test } from "../support/world.ts";
import { open } from "./open.ts";

const few = (item, maxLength = 3) => fc.array(item, { maxLength });
const text = fc.constantFrom("a", "b", 'quote " and \\u0000');
const { steps } = fc.letrec((tie) => ({
  steps: few(fc.record({ text, calls: few(tie("call")) })),
  call: fc.oneof(
    { maxDepth: 1 },
    fc.record({ input: text }),
    fc.record({ delegate: fc.record({ steps: tie("steps") }) }),
  ),
}));
const state = fc.record({
  run: fc.record({ steps }),
  timeline: fc.record({ events: few(fc.record({ name: text }), 12) }),
  delivery: fc.record({ posts: few(fc.record({ key: text })) }),
});
const FATES = ["stored", "lost", "stored unheard", "stored, and heard of late", "lands late"];

test("the last checkpoint comes back whole, whatever became of the writes before it", async () => {
  await fc.assert(
    fc.asyncProperty(few(fc.tuple(state, fc.constantFrom(...FATES)), 6), state, state, async (earlier, next, last) => {
      const { db, store, accept, finish } = await open();
      const { claim } = await accept(1);
      const stored = new StoredParts();
      const late = [];
      let revision = 0;
      async function write(content, fate) {
        const { head, parts } = splitParts({ ...content, revision: ++revision });
        const [changes, onStored] = stored.changesFor(parts);
        const save = () => store.save(claim, { checkpoint: head, parts: changes });
        if (fate.startsWith("stored")) await save();
        if (fate === "stored") onStored();
        if (fate.endsWith("late")) late.push(fate === "lands late" ? () => save().then(onStored) : onStored);
      }
      for (const [content, fate] of [...earlier, [next, "stored"]]) await write(content, fate);
      for (const arrive of late) await arrive();
      await write(last, "stored");

      const resumed = await store.takeOver(claim, 0);
      expect(resumed.turn.checkpoint).toEqual({ ...last, revision });
      await finish(resumed);
      const { rows } = await db.execute(sql`
        select from threadline.checkpoint_parts p join threadline.turns t on t.id = p.turn_id
        where t.reference = ${claim.turn.reference}`);
      expect(rows).toEqual([]);
    }),
    { seed: 11, numRuns: 60 },
  );
});

test("a successor's first checkpoint leaves nothing of the one before", async () => {
  const { store, accept } = await open();
  let { claim } = await accept(1);
  for (const [index, count] of [3, 1].entries()) {
    const run = { steps: Array(count).fill({ calls: [] }) };
    const { head, parts } = splitParts({ revision: index + 1, run });
    await store.save(claim, { checkpoint: head, parts: new StoredParts().changesFor(parts)[0] });
    claim = await store.takeOver(claim, 0);
    expect(claim.turn.checkpoint.run).toEqual(run);
  }
});

test.for(PLATFORMS)(
  "%s: a step's result is sent to Postgres once, not with each later step",
  async (name, { start }) => {
    const world = await start({ agent: { tools: { look: recorded({}, ({ order }) => `found-${order}`).tool } } });
    world.model.script = (_, index) => (index < 12 ? calls("look", { order: `${index}.` }) : { text: "Done." });
    const { store } = world.instance.bot;
    const { save } = store;
    const sent = [];
    store.save = (claim, progress) => {
      sent.push(JSON.stringify(progress));
      return save(claim, progress);
    };
    await world.ask(world[name].dm("Look"));
    expect(sent.length).toBeGreaterThanOrEqual(24);
    // Its card, and a write that overlaps another, repeat it.
    expect(sent.filter((json) => json?.includes("found-0.")).length).toBeLessThanOrEqual(6);
  },
);
