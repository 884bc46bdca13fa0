import { expect } from "vitest";
import { buildPrompt } from "../../lib/prompt/build.ts";
import { timeIn } from "../../lib/prompt/time.ts";
import { test } from "../support/world.ts";
import { test as inWebChat } from "../web/support.ts";

const NOON = Date.UTC(2027, 0, 3, 12);
const KIRITIMATI = "Pacific/Kiritimati";
const tagsIn = (prompt) => prompt.match(/<message [^>]+>/g);

test.for([
  [KIRITIMATI, { at: "Mon 2027-01-04 02:00", zone: KIRITIMATI }],
  ["Etc/GMT+12", { at: "Sun 2027-01-03 00:00", zone: "Etc/GMT+12" }],
  [undefined, { at: "Sun 2027-01-03 12:00 UTC" }],
  ["Etc/Unknown", { at: "Sun 2027-01-03 12:00 UTC" }],
])("noon UTC in %s", ([zone, expected]) => expect(timeIn(NOON, zone)).toEqual(expected));

test("each message has its author's time once that is known, and keeps it in later prompts", async ({ start }) => {
  const world = await start();
  world.slack.setTimeZone(world.slack.userId, KIRITIMATI);
  world.model.script = { firstChunkMs: 30 };
  const root = world.slack.mention("Hi");
  await world.ask(root);
  const sent = world.slack.reply(root, "What day is it?");
  await world.ask(sent);
  const before = tagsIn(world.lastPrompt());
  expect(before[1]).toContain(`at="${timeIn(Number(sent.id) * 1000, KIRITIMATI).at}" zone="${KIRITIMATI}"`);

  await world.start();
  await world.ask(world.slack.reply(root, "And now?"));
  const after = tagsIn(world.lastPrompt());
  expect([after.slice(0, 2), after[2]]).toEqual([before, expect.stringContaining(KIRITIMATI)]);
});

inWebChat("web chat takes the zone that its caller names", async ({ open }) => {
  const world = await open();
  await world.admin.call("POST", "/api/chat", { message: "What day is it?", timeZone: KIRITIMATI });
  expect(tagsIn(world.lastPrompt())[0]).toContain(`zone="${KIRITIMATI}"`);
});

test.for([
  [Date.now(), undefined],
  [Date.now() - 7_200_000, "The newest message has waited. It is now"],
  [undefined, "Today is"],
])("only a question that does not tell the time gets a note: %#", ([sentAt, note]) => {
  const current = [{ role: "user", text: "Hi", sentAt }];
  const { messages } = buildPrompt({ system: [], history: [], current, notes: [], maxTokens: 1000 });
  expect(/<note>\n(Today is|.*It is now)/.exec(messages[0].content[0].text)?.[1]).toBe(note);
});
