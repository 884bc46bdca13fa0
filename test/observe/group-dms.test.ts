import { sql } from "drizzle-orm";
import { describe, expect, vi } from "vitest";
import { ALL_SCOPES } from "../../testing/slack/scopes.ts";
import { schedule } from "../schedules/support.ts";
import { calls, openCards, recorded } from "../support/tools.ts";
import { test } from "../support/world.ts";
import { ADMIN_TOKEN, operated } from "./support.ts";

const LISTS = ["turns", "approvals", "decisions", "decisions/export"].map((list) => `/console/${list}`);
const WITHOUT_LOOK_UP = ALL_SCOPES.filter((scope) => !/^(channels|groups|im|mpim):read$/.test(scope));

/** A bot that asks to call a tool with SECRET for each question, and whose Slack app has only the usual scopes. */
async function open(start, env = {}) {
  const refund = recorded({ needsApproval: true });
  const world = await operated(start, { agent: { tools: { refund: refund.tool } }, env });
  world.slack.grantScopes(WITHOUT_LOOK_UP);
  world.model.script = ({ body }) =>
    body.messages.at(-1).role === "tool" ? { text: "SECRET answer" } : calls("refund", { order: "SECRET" });
  async function read(path) {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const response = await world.post(new Request(`http://bot/api/admin${path}`, { headers }));
    expect(response.status, path).toBe(200);
    return response.text();
  }
  const turns = async () => (await world.admin("GET", "/console/turns")).body.rows;
  return Object.assign(world, {
    read,
    turns,
    /** The operator's routes that give SECRET away. */
    async leaks() {
      const paths = [...LISTS, "/schedules", ...(await turns()).map(({ reference }) => `/why?q=${reference}`)];
      const bodies = await Promise.all(paths.map(read));
      return [...new Set(paths.filter((_, index) => bodies[index].includes("SECRET")).map((it) => it.split("?")[0]))];
    },
    /** Sends some of a mention's two events, one after the other: 0 is `app_mention`, and 1 is `message`. */
    async deliver(sent, order, to = []) {
      const webhooks = await sent.webhooks();
      for (const index of order) expect((await world.post(webhooks[index], to[index])).status).toBe(200);
      await world.idle();
      return sent;
    },
    approve: (sent) => world.ask(world.slack.click(openCards(world.slack, sent)[0], "Approve")),
    ageLookUps: () =>
      world.rows(sql`update threadline.channel_privacy set checked_at = now() - interval '2 hours'
        where audience like ${`${world.id}/%`}`),
  });
}

const mention = (world, more = {}) => world.slack.groupDm("SECRET question", { mention: true, ...more });

describe.concurrent("a Slack group DM", () => {
  test.for([
    ["app_mention first", [0, 1], "C0GROUPDM"],
    ["message first", [1, 0], "G0GROUPDM"],
  ])("is hidden with %s, and is answered as a channel is", async ([, order, channel], { start }) => {
    const world = await open(start);
    const sent = await world.deliver(mention(world, { channel }), order);
    expect(await world.leaks()).toEqual([]);
    expect((await world.approve(sent)).at(-1)).toBe("SECRET answer");
    expect(await world.leaks()).toEqual([]);
    expect(await world.turns()).toMatchObject([{ isDM: true }, { isDM: true, text: null }]);
    expect(await world.read("/console/decisions/export")).toMatch(/refund,approved,.*,true,/);
    expect(world.lastPrompt()).toContain("a channel that others can read");

    const chatter = world.slack.groupDm("SECRET chatter", { channel });
    await world.ask(chatter);
    for (const each of [sent, chatter]) {
      const story = await world.why(world.slack.linkTo(each));
      expect(JSON.stringify(story)).not.toContain("SECRET");
      expect(story.outcome).toBe(each === sent ? "answered" : "ignored");
    }
  });

  test("is hidden when its two events reach two instances", async ({ start }) => {
    const world = await open(start);
    await world.deliver(mention(world), [0, 1], [world.instance, await world.start()]);
    expect(await world.leaks()).toEqual([]);
  });

  test.for([
    ["anyone writes there", (world) => world.slack.groupDm("Hello")],
    ["a command comes from it", (world, sent) => world.slack.command("SECRET", { channel: sent.channel })],
    ["a click comes from it", (world, sent) => world.slack.click(openCards(world.slack, sent)[0], "Approve")],
  ])("that was stored unrecognised is hidden once %s", async ([, act], { start }) => {
    const world = await open(start);
    const sent = await world.deliver(mention(world), [0]);
    expect(await world.leaks()).toEqual(["/console/turns", "/console/approvals", "/why"]);
    await world.ask(act(world, sent));
    expect(await world.leaks()).toEqual([]);
  });

  test("that was stored unrecognised is hidden if Slack may be asked, which it is once", async ({ start }) => {
    const world = await open(start);
    await world.deliver(mention(world), [0]);
    await world.turns();
    world.slack.grantScopes([...WITHOUT_LOOK_UP, "mpim:read"]);
    await world.ageLookUps();
    expect(await world.leaks()).toEqual([]);
    await world.ageLookUps();
    await world.start();
    world.slack.grantScopes(WITHOUT_LOOK_UP);
    expect(await world.leaks()).toEqual([]);
  });

  test("hides people's schedules", async ({ start }) => {
    const world = await open(start, { SCHEDULE_TOOL: "true" });
    await schedule(world, mention(world), { action: "remind", when: "in 2h", text: "SECRET reminder" });
    expect((await world.admin("GET", "/schedules")).body.schedules).toMatchObject([{ isDM: true }]);
    expect(await world.leaks()).toEqual([]);
  });

  test("is shown with CONSOLE_SHOW_DMS, and is private to a turn all the same", async ({ start }) => {
    const world = await open(start, { CONSOLE_SHOW_DMS: "true" });
    await world.approve(await world.deliver(mention(world), [0, 1]));
    expect(await world.leaks()).toEqual(["/console/turns", "/console/decisions", "/console/decisions/export", "/why"]);
    const [{ workspaceId, channelId }] = await world.turns();
    const isPrivate = (id) =>
      world.instance.bot.privacy.isPrivate("slack", { workspaceId, channelId: id, isDM: false });
    expect([await isPrivate(channelId), await isPrivate(world.slack.channelId)]).toEqual([true, false]);
  });

  test("has Slack send an event again if it could not be noted", async ({ start }) => {
    const world = await open(start);
    const chatter = world.slack.groupDm("Hello");
    vi.spyOn(world.instance.bot.privacy, "notePrivate").mockRejectedValueOnce(new Error("down"));
    expect(await world.send(chatter)).toEqual([503]);
    await world.deliver(mention(world), [0]);
    expect(await world.send(chatter, { retry: 1 })).toEqual([200]);
    expect(await world.leaks()).toEqual([]);
  });
});

test.for(["C0PUBLIC", "G0PRIVATE"])(
  "the channel %s is shown, but one from an earlier release only once Slack has answered",
  async (channel, { start }) => {
    const world = await open(start);
    await world.ask(world.slack.mention("SECRET question", { channel }));
    world.slack.disturb(() => ({ error: "service_unavailable" }));
    expect(await world.turns()).toMatchObject([{ isDM: false, text: "SECRET question" }]);
    await world.rows(sql`insert into threadline.channel_privacy (audience)
      select audience from threadline.conversations where bot = ${world.id}`);
    expect(await world.leaks()).toEqual([]);
    expect(await world.turns()).toMatchObject([{ isDM: false, mayBeDM: true }]);
    world.slack.disturb();
    expect(await world.turns()).toMatchObject([{ isDM: false, text: "SECRET question" }]);
    world.slack.disturb(() => ({ error: "service_unavailable" }));
    await world.ageLookUps();
    expect(await world.leaks()).toEqual(["/console/turns", "/console/approvals", "/why"]);
  },
);

test.for([
  ["a group DM", 3],
  ["a DM between two people", 1],
])("Discord: a user-installed command in %s is hidden", async ([, type], { start }) => {
  const world = await open(start);
  const { channel } = world.discord.dm("Opens the channel");
  const extra = { context: 2, channel: { id: channel, type }, authorizing_integration_owners: { 1: "1" } };
  await world.ask(world.discord.command("SECRET question", { channel, extra }));
  expect(await world.turns()).toMatchObject([{ isDM: true, text: null }]);
  expect(await world.leaks()).toEqual([]);
});
