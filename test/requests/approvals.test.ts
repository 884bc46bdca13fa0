import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { AS_APPROVER, calls, callThenReport, openCards, ROLE, recorded, STRANGER } from "../support/tools.ts";
import { MCP_URL, PLATFORMS, test, until } from "../support/world.ts";

const audit = (world) =>
  world.rows(sql`select tool_name, input, requester, status, decided_by from threadline.requests
    where conversation_id like ${`${world.id}/%`} order by id`);

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  async function waiting(start, { orders = ["A"], action = "mention", agent, ...options } = {}) {
    const refund = recorded({ needsApproval: true });
    const world = await start({ agent: { tools: { refund: refund.tool }, ...agent }, ...options });
    const platform = world[name];
    world.model.script = callThenReport(calls("refund", ...orders.map((order) => ({ order }))));
    const sent = platform[action]("Please call it");
    await world.ask(sent);
    const cards = () => openCards(platform, sent);
    const click = (card, label, as = AS_APPROVER[name]) => world.ask(platform.click(card, label, as));
    return { world, platform, sent, cards, click, runs: refund.runs, last: () => world.texts(sent).at(-1) };
  }

  test.for(["mention", "command"])(
    "after a %s, the card shows what will run, and Approve runs it",
    async (action, { start }) => {
      const { world, platform, cards, click, runs, last } = await waiting(start, { action });
      expect(cards()).toMatchObject([
        { buttons: ["Approve", "Deny"], text: expect.stringMatching(/refund[\s\S]*"order": "A"/) },
      ]);
      expect([runs, world.instance.bot.turns.countRunning()]).toEqual([[], 0]);

      await click(cards()[0], "Approve");
      expect(runs).toMatchObject([{ order: "A" }]);
      expect([cards(), last()]).toEqual([[], expect.stringContaining("Result: refunded A")]);
      const { userId } = platform;
      expect(await audit(world)).toEqual([
        { tool_name: "refund", input: { order: "A" }, requester: userId, status: "approved", decided_by: userId },
      ]);
      expect(await world.instance.bot.store.openLanes(1)).toEqual([]);
    },
  );

  test("Deny never runs it, and a late Approve is told so privately", async ({ start }) => {
    const { world, platform, sent, cards, click, runs, last } = await waiting(start);
    const [card] = cards();
    await click(card, "Deny");
    expect(last()).toContain("a person denied it");
    expect(world.texts(sent)[0]).toContain("Denied by");
    await click(card, "Approve");
    expect(runs).toEqual([]);
    expect(platform.whispers(platform.userId)).toEqual([expect.stringContaining("no longer open")]);
  });

  test("a double click on two instances runs it once", async ({ start }) => {
    const { world, platform, cards, runs } = await waiting(start);
    await world.start();
    const [card] = cards();
    await Promise.all(
      world.instances.map((to) => world.send(platform.click(card, "Approve", AS_APPROVER[name]), { to })),
    );
    await world.idle();
    expect(runs).toHaveLength(1);
    expect(world.model.calls).toHaveLength(2);
  });

  test("each click settles its own call, in any order", async ({ start }) => {
    const { world, cards, click, runs, last } = await waiting(start, { orders: ["A", "B", "C"] });
    const cardFor = (order) => cards().find(({ text }) => text.includes(`"${order}"`));
    await click(cardFor("C"), "Approve");
    expect([runs.length, cards().length, world.model.calls.length]).toEqual([1, 2, 1]);
    await click(cardFor("A"), "Deny");
    await click(cardFor("B"), "Approve");
    expect(runs.map(({ order }) => order)).toEqual(["C", "B"]);
    expect(last()).toMatch(/denied.*\| refunded B \| refunded C$/);
    expect(new Set(runs.map(({ context }) => context.idempotencyKey)).size).toBe(2);
  });

  test("anyone but the default approver is refused privately, and the card stays", async ({ start }) => {
    const { world, platform, sent, cards, click, runs } = await waiting(start);
    const before = world.texts(sent).length;
    // On Discord, having asked gives no right to approve.
    const user = name === "slack" ? STRANGER.slack : platform.userId;
    await click(cards()[0], "Approve", { user });
    expect([runs, cards().length]).toEqual([[], 1]);
    expect(platform.whispers(user)).toEqual([expect.stringContaining("not one of the people")]);
    expect(platform.botMessages(sent).filter(({ ephemeral }) => !ephemeral)).toHaveLength(before);
  });

  test.for([
    ["the adapter's approvers", { adapter: { approvers: [ROLE[name]] } }],
    [
      "a rule's approvers",
      { adapter: { approvers: ["U0NOBODY"] }, agent: { toolRules: { "re*": { approvers: [ROLE[name]] } } } },
    ],
  ])("%s replace the default, and the tool still works for the requester", async ([, options], { start }) => {
    const { platform, cards, click, runs } = await waiting(start, options);
    const member = { user: STRANGER[name], roles: [ROLE[name]] };
    platform.say("Hello", member);
    await click(cards()[0], "Approve");
    expect(runs).toEqual([]);
    await click(cards()[0], "Approve", member);
    expect(runs).toMatchObject([{ context: { requester: { userId: platform.userId } } }]);
  });

  test("a forged button, or one of another conversation, runs nothing", async ({ start }) => {
    const { world, platform, cards, click, runs } = await waiting(start);
    await click(cards()[0], "Approve", { ...AS_APPROVER[name], value: "tl:x" });
    const bot = world.instance.bot;
    const [{ id, conversation_id: own }] = await world.rows(
      sql`select id, conversation_id from threadline.runs where conversation_id like ${`${world.id}/%`}`,
    );
    expect(await bot.records.pausedRun(own, id)).toBeDefined();
    expect(await bot.records.pausedRun(`${own}0`, id)).toBeUndefined();
    expect([runs, cards().length]).toEqual([[], 1]);
    expect(platform.botMessages(platform.channelId).some(({ text }) => text.startsWith("Sorry"))).toBe(false);
  });

  test("typed text is answered, is never consent, and leaves the card working", async ({ start }) => {
    const { world, platform, sent, cards, click, runs, last } = await waiting(start);
    await world.ask(platform.reply(sent, "yes, approve"));
    expect([runs, last()]).toEqual([[], "Just talk."]);
    expect(world.lastPrompt()).toContain("Only the buttons on that card");
    await click(cards()[0], "Approve");
    expect(runs).toHaveLength(1);
  });

  test("a request expires by itself, on another instance, and cannot be approved afterwards", async ({ start }) => {
    const { world, platform, sent, click, runs } = await waiting(start, { channels: { requestTtlMs: 20_000 } });
    const [card] = openCards(platform, sent);
    await world.instance.kill();
    await world.rows(
      sql`update threadline.messages set not_before = now() where not_before is not null and key like ${`${world.id}/%`}`,
    );
    await world.rows(sql`update threadline.lanes set wake_at = now() where bot = ${world.id}`);
    await world.start();
    await world.idle();
    expect(world.texts(sent)).toEqual([
      expect.stringContaining("Expired"),
      expect.stringContaining("Nobody responded in time"),
    ]);
    // Search finds an answer by its audience.
    const audiences = sql`select distinct audience from threadline.messages where not hidden and key like ${`${world.id}/%`}`;
    expect(await world.rows(audiences)).toHaveLength(1);
    await click(card, "Approve");
    expect([runs, (await audit(world))[0].status]).toEqual([[], "expired"]);
  });

  test("the wake-up comes when a request expires", async ({ start }) => {
    const { world, sent } = await waiting(start, { channels: { requestTtlMs: 300 } });
    await until(() => world.texts(sent)[0].includes("Expired"));
  });

  test("an expiry that keeps being cut off still closes its card", async ({ start }) => {
    const { world, cards } = await waiting(start);
    const own = `${world.id}/%`;
    await world.instance.stop(0);
    await world.rows(
      sql`update threadline.messages set not_before = now() where not_before is not null and key like ${own}`,
    );
    await world.rows(sql`update threadline.lanes set wake_at = now() where bot = ${world.id}`);
    // Its turn begins as one that has used up its attempts.
    const name = `cut_off_${crypto.randomUUID().slice(0, 8)}`;
    await world.rows(
      sql.raw(
        `create function ${name}() returns trigger language plpgsql as 'begin new.attempts := 11; return new; end'`,
      ),
    );
    await world.rows(
      sql.raw(`create trigger ${name} before insert on threadline.turns for each row
      when (new.conversation_id like '${own}') execute function ${name}()`),
    );
    await world.start();
    await world.idle();
    await world.rows(sql.raw(`drop function ${name} cascade`));
    expect([cards(), await world.statuses()]).toEqual([[], ["waiting", "failed"]]);
  });

  test("a handler's context reaches the tool after an approval and a deploy", async ({ start }) => {
    const onMention = (_thread, _message, byDefault, ctx) => ctx.requestContext.set("plan", "gold") && byDefault();
    const { world, cards, click, runs } = await waiting(start, { channels: { handlers: { onMention } } });
    await world.instance.stop(0);
    await world.start();
    await click(cards()[0], "Approve");
    expect(runs[0].context.requestContext.get("plan")).toBe("gold");
  });

  test("a long input is shown whole, with nothing hidden in it", async ({ start }) => {
    const { world, sent, cards } = await waiting(start, { orders: [`${"long ".repeat(900)}\u202e\`end`] });
    const shown = world.texts(sent).join("");
    expect(shown.match(/long/g)).toHaveLength(900);
    expect(shown).toContain("\\u202e\\u0060end");
    expect(cards()).toHaveLength(1);
  });

  test.for(["hidden", () => undefined])(
    "the card is shown whatever toolDisplay %# says",
    async (toolDisplay, { start }) => {
      expect((await waiting(start, { adapter: { toolDisplay } })).cards()).toHaveLength(1);
    },
  );

  test("where nobody who may approve is present, the model is told at once", async ({ start }) => {
    const adapter = name === "slack" ? { approvers: [STRANGER.slack] } : {};
    const { cards, runs, last } = await waiting(start, { action: "dm", adapter });
    expect([cards(), runs, last()]).toEqual([[], [], expect.stringContaining("nobody who may give it")]);
  });

  test("an MCP tool needs approval unless it is read-only, or a rule says otherwise", async ({ start }) => {
    const world = await start({ env: { MCP_URL } });
    const ask = async (each, toolName) => {
      each.model.script = callThenReport(calls(toolName, { order: "A" }));
      const sent = each[name].mention("call it");
      await each.ask(sent);
      return openCards(each[name], sent);
    };
    expect(await ask(world, "mcp_look_up_order")).toEqual([]);
    const [card] = await ask(world, "mcp_refund_order");
    expect(world.mcp.calls.map((call) => call.name)).toEqual(["look_up_order"]);
    await world.ask(world[name].click(card, "Approve", AS_APPROVER[name]));
    expect(world.mcp.calls[1]).toMatchObject({
      name: "refund_order",
      idempotencyKey: expect.stringMatching(/^\w{12}-0\.0$/),
    });

    const trusting = await start({ env: { MCP_URL }, agent: { toolRules: { "mcp_*": { needsApproval: false } } } });
    expect(await ask(trusting, "mcp_refund_order")).toEqual([]);
    expect(trusting.mcp.calls).toHaveLength(1);
  });
});

test.for([
  [({ order }) => order === "A", 1],
  [({ order }) => order === "B", 0],
  [() => Promise.reject(new Error("Broken")), 1],
])("needsApproval function %# leaves %i cards", async ([needsApproval, count], { start }) => {
  const world = await start({ agent: { tools: { refund: recorded({ needsApproval }).tool } } });
  world.model.script = callThenReport(calls("refund", { order: "A" }));
  const sent = world.slack.mention("call it");
  await world.ask(sent);
  expect(openCards(world.slack, sent)).toHaveLength(count);
});

test("a card that the platform refuses ends in a reason, and its request is closed", async ({ start }) => {
  const world = await start({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } });
  world.model.script = calls("refund", { order: "A" });
  world.slack.disturb(({ args }) => (args.blocks ? { error: "invalid_blocks" } : undefined));
  expect(await world.ask(world.slack.mention("call it"))).toEqual([
    expect.stringContaining("not allowed to be posted"),
  ]);
  expect(await audit(world)).toMatchObject([{ status: "cancelled" }]);
});

test("an MCP server that is down costs its tools, not the answer", async ({ start }) => {
  const world = await start({ env: { MCP_URL: "http://127.0.0.1:1/model/gone" } });
  expect(await world.ask(world.slack.dm("Hi"))).toEqual(["This is the fake model's answer."]);
  expect(world.lastPrompt()).toContain('The tools of "mcp" are unavailable');
});
