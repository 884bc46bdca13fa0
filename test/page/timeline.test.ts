import * as fc from "fast-check";
import { expect, it } from "vitest";
import { latestOf, withChange, withPage } from "../../web/chat/channel/timeline.ts";

const [KEEP, PAGE] = [8, 4];

it("holds an unbroken, current stretch of the channel, whatever changes and however it is paged", async () => {
  const actions = fc.array(
    fc.tuple(fc.constantFrom("add", "edit", "move", "remove", "repeat", "older", "newer"), fc.nat()),
    { minLength: 20, maxLength: 60 },
  );
  await fc.assert(
    fc.property(actions, (steps) => {
      let revision = 20;
      let channel = Array.from({ length: revision }, (_, at) => ({ id: `e${at}`, position: at, revision: at }));
      let timeline = latestOf({ entries: channel.slice(-PAGE), hasMore: true }, KEEP);
      for (const [action, pick] of steps) {
        const chosen = channel[pick % channel.length];
        const others = channel.filter((entry) => entry !== chosen);
        if (!chosen || timeline.entries.length === 0) return;
        revision++;
        if (action === "older") {
          const all = channel.filter(({ position }) => position < timeline.entries[0].position);
          timeline = withPage(timeline, { entries: all.slice(-PAGE), hasMore: all.length > PAGE }, action, KEEP);
        } else if (action === "newer") {
          const all = channel.filter(({ position }) => position > timeline.entries.at(-1).position);
          timeline = withPage(timeline, { entries: all.slice(0, PAGE), hasMore: all.length > PAGE }, action, KEEP);
        } else if (action === "remove") {
          channel = others;
          timeline = withChange(timeline, { type: "removed", id: chosen.id, revision }, KEEP);
        } else if (action === "repeat") {
          if (timeline.entries.includes(chosen))
            timeline = withChange(timeline, { type: "entry", entry: { ...chosen, revision: -1 } }, KEEP);
        } else {
          const entry = {
            id: action === "add" ? `e${revision}` : chosen.id,
            position: action === "edit" ? chosen.position : revision,
            revision,
          };
          channel = [...(action === "add" ? channel : others), entry].sort((a, b) => a.position - b.position);
          timeline = withChange(timeline, { type: "entry", entry }, KEEP);
        }
        const { entries, hasOlder, hasNewer } = timeline;
        if (entries.length === 0) return;
        const start = hasOlder ? channel.indexOf(entries[0]) : 0;
        expect(entries).toEqual(channel.slice(start, hasNewer ? start + entries.length : undefined));
        expect(entries.length).toBeLessThanOrEqual(KEEP);
      }
    }),
    { seed: 6, numRuns: 300 },
  );
});
