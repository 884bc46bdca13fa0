import { tool } from "ai";
import { sql } from "drizzle-orm";
import { test as base, describe, expect } from "vitest";
import * as z from "zod";
import { fromChatSdk } from "../../adapters/chat-sdk/index.ts";
import { createWorld, until, words } from "../support/world.ts";
import { DM, GROUP, OTHER, refusal, startFakeTelegram } from "./fake-telegram.ts";

/** Each instance gets an adapter object of its own, as separate processes would. */
const perInstance = (telegram) => ({
  platform: "Telegram",
  create: (services) => fromChatSdk(telegram.adapter()).create(services),
});

const test = base.extend({
  async start({ onTestFinished }, use) {
    await use(async ({ adapterOf = perInstance, agent = undefined } = {}) => {
      const telegram = await startFakeTelegram();
      const world = await createWorld({ agent, channels: { adapters: { telegram: adapterOf(telegram) } } });
      onTestFinished(() => world.close().then(telegram.close));
      async function deliver(update, { to = world.instance, secret = undefined } = {}) {
        const { url, ...init } = telegram.webhook(update, secret);
        return (await world.post(new Request(url, init), to)).status;
      }
      const ask = (update) => deliver(update).then(() => world.idle());
      return { world, telegram, deliver, ask };
    });
  },
});

describe.concurrent("Telegram through the bridge", () => {
  test("an adapter instance in the configuration answers a DM, and remembers it", async ({ start }) => {
    const { world, telegram, ask } = await start({ adapterOf: (telegram) => telegram.adapter() });
    world.model.script = (_, index) => ({ text: `Answer ${index}` });
    await ask(telegram.say(DM, "The code is 4711"));
    await ask(telegram.say(DM, "Which code?"));
    expect(telegram.texts(DM)).toEqual(["Answer 0", "Answer 1"]);
    expect(world.lastPrompt()).toMatch(/4711.*Answer 0.*Which code/s);
  });

  test("an edit changes the message and the quotes of it, and starts no turn", async ({ start }) => {
    const { world, telegram, ask } = await start();
    world.model.script = { text: "Noted" };
    const { message, update_id } = telegram.say(DM, "The code is 4711");
    await ask({ message, update_id });
    await ask(telegram.say(DM, "This one", { reply_to_message: message }));
    const edited = { ...message, text: "The code is gone", edit_date: message.date + 1 };
    await ask({ update_id: update_id + 100, edited_message: edited });
    await ask(telegram.say(DM, "Which code?"));
    expect(world.model.calls).toHaveLength(3);
    expect(world.lastPrompt().match(/code is \S+/g)).toEqual(["code is gone", "code is [deleted]"]);
  });

  test("a group's chatter is ignored, and a mention is answered", async ({ start }) => {
    const { world, telegram, ask } = await start();
    world.model.script = { text: "Hello" };
    await ask(telegram.say(GROUP, "Lunch?"));
    await ask(telegram.say(GROUP, "@helper_bot hi"));
    expect(telegram.texts(GROUP)).toEqual(["Hello"]);
    expect(world.lastPrompt()).not.toContain("Lunch");
  });

  test("a wrong secret gets 401 and no turn", async ({ start }) => {
    const { world, telegram, deliver } = await start();
    expect(await deliver(telegram.say(DM, "Hi"), { secret: "guess" })).toBe(401);
    expect(await world.statuses()).toEqual([]);
  });

  test("an update that reaches two instances is answered once", async ({ start }) => {
    const { world, telegram, deliver } = await start();
    await world.start();
    world.model.script = { text: "Once" };
    const update = telegram.say(DM, "Hi");
    expect(await Promise.all(world.instances.map((to) => deliver(update, { to })))).toEqual([200, 200]);
    await world.idle();
    expect([telegram.texts(DM), world.model.calls.length]).toEqual([["Once"], 1]);
  });

  test("a store outage gets 503, and the redelivery is answered", async ({ start }) => {
    const { world, telegram, deliver, ask } = await start();
    world.model.script = { text: "Back" };
    const update = telegram.say(DM, "Hi");
    world.instance.disturbStores(() => "down");
    expect(await deliver(update)).toBe(503);
    world.instance.disturbStores();
    await ask(update);
    expect(telegram.texts(DM)).toEqual(["Back"]);
  });

  test("a long answer comes whole, in pages", async ({ start }) => {
    const { world, telegram, ask } = await start();
    world.model.script = { text: words(1200), chunkChars: 500 };
    await ask(telegram.say(DM, "Hi"));
    expect(telegram.texts(DM)).toHaveLength(3);
    expect(telegram.texts(DM).join(" ")).toBe(words(1200));
  });

  test("a 429 is waited out", async ({ start }) => {
    const { world, telegram, ask } = await start();
    world.model.script = { text: "Patience" };
    const posts = () => telegram.calls.filter(({ method }) => method === "sendRichMessage");
    telegram.fault = (method) =>
      method === "sendRichMessage" && posts().length === 1 ? refusal(429, "Wait", { retry_after: 2 }) : undefined;
    await ask(telegram.say(DM, "Hi"));
    expect(telegram.texts(DM)).toEqual(["Patience"]);
    expect(posts()[1].at - posts()[0].at).toBeGreaterThan(1950);
  });

  test("after a kill in mid-stream, the cut answer is replaced in place", async ({ start }) => {
    const { world, telegram, deliver } = await start();
    world.model.script = (_, index) => (index ? { text: words(60) } : { text: words(60, "stale"), hangAfterChunks: 3 });
    await deliver(telegram.say(DM, "Hi"));
    const { id } = await until(() => telegram.messages[0]);
    const recorded = sql`select from threadline.turns
      where conversation_id like ${`${world.id}/%`} and checkpoint::text like ${`%"${id}"%`}`;
    await until(async () => (await world.rows(recorded)).length, 1000);
    await world.instance.kill();
    await world.start();
    await world.idle();
    expect(telegram.messages).toMatchObject([{ id, text: words(60) }]);
  });

  test("a tool runs once its requester approves, and anyone else is refused in private", async ({ start }) => {
    const runs = [];
    const inputSchema = z.object({ table: z.string() });
    const wipe = tool({ inputSchema, needsApproval: true, execute: async ({ table }) => runs.push(table) });
    const { world, telegram, deliver, ask } = await start({ agent: { instructions: "Help.", tools: { wipe } } });
    const toolCalls = [{ name: "wipe", input: { table: "drafts" } }];
    world.model.script = (_, index) => (index ? { text: "Wiped" } : { text: "", toolCalls });
    await deliver(telegram.say(GROUP, "@helper_bot wipe the drafts"));
    const card = await until(() => telegram.messages.find(({ buttons }) => buttons.length), 5000);
    expect(card.text).toContain("drafts");
    const [theirs, first, second] = [OTHER, undefined, undefined].map((from) => telegram.press(card, "Approve", from));
    await deliver(theirs);
    await until(() => telegram.texts(OTHER).length);
    expect(runs).toEqual([]);
    await Promise.all([ask(first), ask(second)]);
    await until(() => telegram.texts(GROUP).includes("Wiped"));
    expect([runs, card.buttons]).toEqual([["drafts"], []]);
  });
});
