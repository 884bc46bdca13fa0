import { describe, expect } from "vitest";
import { PLATFORMS, test } from "../support/world.ts";

const refund = { type: "button", id: "refund", label: "Refund", value: "7" };
const size = { type: "select", id: "size", label: "Size", options: [{ label: "Large", value: "l" }] };
const CARD = { type: "card", title: "Order 7", children: [{ type: "actions", children: [refund, size] }] };

describe.each(PLATFORMS)("on %s", (name) => {
  async function withCard(start, onAction, options = {}) {
    const onMention = (thread) => thread.post(CARD);
    const world = await start({ ...options, channels: { handlers: { onMention, onAction } } });
    const platform = world[name];
    const asked = platform.mention("Show order 7");
    await world.ask(asked);
    const [card] = platform.botMessages(asked);
    async function click(label, how?) {
      const sent = platform.click(card, label, how);
      await world.ask(sent);
      return sent;
    }
    return { world, platform, card, click, asked, replies: () => world.texts(asked).slice(1) };
  }

  test("a button and a select reach onAction once each, which answers beside the card", async ({ start }) => {
    const events = [];
    const { world, platform, card, click, replies } = await withCard(start, async (event, defaultHandler) => {
      events.push(event);
      await event.thread.post(`${event.actionId} ${event.value}`);
      await defaultHandler();
    });
    const first = await click("Refund");
    await world.start();
    await world.ask(first);
    await click("Large");
    expect(replies()).toEqual(["refund 7", "size l"]);
    expect(events[0]).toMatchObject({ messageId: card.id, user: { userId: platform.userId }, adapter: { name } });
    expect(world.model.calls).toEqual([]);
  });

  test("onAction can ask the agent, and the conversation remembers that", async ({ start }) => {
    const onAction = ({ thread, value }, defaultHandler) => defaultHandler(thread, { text: `Refund order ${value}` });
    const { world, platform, click, asked, replies } = await withCard(start, onAction);
    await click("Refund");
    expect(replies()).toEqual(["This is the fake model's answer."]);
    await world.ask(platform.reply(asked, "Thanks"));
    expect(world.lastPrompt()).toMatch(/Refund order 7.*fake model's answer.*Thanks/s);
  });

  test("the access rules and the limits hold, and refuse in private", async ({ start }) => {
    const stranger = name === "slack" ? "U0STRANGER" : "42";
    const env = { DENY_USERS: stranger, USER_MESSAGES_PER_MINUTE: "1" };
    const { platform, click, world } = await withCard(start, ({ thread }) => thread.post("Ran"), { env });
    await click("Refund", { user: stranger });
    // Two, in case a new minute has begun.
    for (const _ of [1, 2]) await click("Refund");
    expect(platform.whispers(stranger)).toEqual([expect.stringContaining("do not have access")]);
    expect(platform.whispers(platform.userId)[0]).toContain("reached the limit");
    expect((await world.statuses()).filter((status) => status === "refused").length).toBeGreaterThan(1);
  });

  test("without onAction, a click is acknowledged and not stored", async ({ start }) => {
    const { world, platform, card } = await withCard(start, undefined);
    expect(await world.send(platform.click(card, "Refund"))).toEqual([200]);
    expect(await world.statuses()).toEqual(["answered"]);
  });
});
