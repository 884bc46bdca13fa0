import { expect, onTestFinished } from "vitest";
import { listenerKey, reportGateway } from "../../lib/inbox/gateway-state.ts";
import { serveGateway } from "../support/gateway-server.ts";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { pausing, test, until } from "../support/world.ts";
import { allPages, callAdmin, view, withConsole } from "./support.ts";

const SECRET = "my-salary-is-small";

async function withRefunds(start, env) {
  const world = await start(withConsole({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } }, env }));
  world.model.script = callThenReport(calls("refund", { order: SECRET }, { order: SECRET }));
  return world;
}

test("real turns reach the list and the charts", async ({ start }) => {
  const world = await start(withConsole());
  await world.ask(world.slack.mention("How are you?"));
  world.model.script = { status: 401 };
  await world.ask(world.discord.command("And you?"));

  const { rows } = await view(world, "turns");
  expect(rows).toMatchObject([
    { adapter: "discord", status: "failed", text: "And you?", reason: expect.any(String) },
    { adapter: "slack", status: "answered", text: "How are you?", userId: world.slack.userId, isDM: false },
  ]);
  const { sum } = await view(world, "overview");
  expect(sum).toMatchObject({ turns: 2, answered: 1, failed: 1, unpriced: 1, costUsd: 0 });
  expect(sum.inputTokens + sum.outputTokens).toBe(rows[1].tokens);
  expect(Math.min(sum.total.medianMs, sum.firstText.medianMs)).toBeGreaterThan(0);
});

test.for([
  [undefined, false],
  ["true", true],
])("with CONSOLE_SHOW_DMS=%s, whether a DM's words leave the server is %s", async ([setting, isShown], { start }) => {
  const world = await withRefunds(start, { CONSOLE_SHOW_DMS: setting });
  const sent = world.slack.dm(`Please call it: ${SECRET}`);
  await world.ask(sent);
  await world.ask(world.slack.click(openCards(world.slack, sent)[0], "Deny"));

  expect((await view(world, "setup")).showsDMs).toBe(isShown);
  for (const path of ["turns", "approvals", "decisions", "decisions/export"]) {
    const body = await (await callAdmin(world, `console/${path}`)).text();
    expect([path, body.includes(world.slack.userId), body.includes(SECRET)]).toEqual([path, true, isShown]);
  }
});

test("a turn that asked is settled once its last request is", async ({ start }) => {
  const world = await withRefunds(start);
  const sent = world.slack.mention("Please call it");
  await world.ask(sent);
  for (const isSettled of [false, true]) {
    await world.ask(world.slack.click(openCards(world.slack, sent)[0], "Approve"));
    expect((await view(world, "turns")).rows.at(-1)).toMatchObject({ status: "waiting", isSettled });
  }
});

test("an approval moves from the open list to the audit log, and links to its turn", async ({ start }) => {
  const world = await withRefunds(start);
  const sent = world.slack.mention("Please call it");
  await world.ask(sent);
  const [{ reference }] = (await view(world, "turns")).rows;
  const open = { reference, toolName: "refund", status: "open", input: `{"order": "${SECRET}"}`, isInputCut: false };
  expect((await view(world, "approvals")).rows).toMatchObject([open, open]);
  expect(await allPages(world, "approvals?limit=1")).toHaveLength(2);

  await world.ask(world.slack.click(openCards(world.slack, sent)[0], "Approve"));
  expect((await view(world, "approvals")).rows).toMatchObject([open]);
  expect((await view(world, "decisions")).rows).toMatchObject([
    { ...open, status: "approved", decidedBy: world.slack.userId },
  ]);
});

test("an export is itself an operator's action", async ({ start }) => {
  const world = await start(withConsole());
  expect(await (await callAdmin(world, "console/decisions/export")).text()).toMatch(
    /^decided_at,.*,input,.*,result\r\n$/,
  );
  expect((await view(world, "actions")).rows).toMatchObject([{ path: "/console/decisions/export", status: 200 }]);
});

test("the status counts what runs and what waits, for this bot alone", async ({ start }) => {
  const [world, other] = [await start(withConsole()), await start(withConsole())];
  const { script, go } = pausing("An answer that takes its time to come to an end.");
  world.model.script = script;
  await world.send(world.slack.dm("One"));
  await until(() => world.model.calls.length);
  await world.send(world.slack.dm("Two"));
  expect(await view(world, "status")).toMatchObject({ running: 1, queued: 1, oldestQueuedAt: expect.any(Number) });
  expect(await view(other, "status")).toMatchObject({ running: 0, queued: 0, oldestQueuedAt: null });
  go();
  await world.idle();
  expect(await view(world, "status")).toMatchObject({ running: 0, queued: 0 });
});

test.for([
  "turns?status=lost",
  "turns?status=",
  "turns?limit=0",
  "turns?limit=201",
  "turns?before=1e9",
  "turns?before=99999999999999999999",
  "turns?adapter=%00",
  "decisions?before=12",
  "actions?before=1_'",
  "overview?range=year",
  "overview?utcOffset=5.5",
])("%s is refused, and the parameter named", async (path, { start }) => {
  const response = await callAdmin(await start(withConsole()), `console/${path}`);
  expect([response.status, (await response.json()).error.split(":")[0]]).toEqual([400, /\?(\w+)/.exec(path)[1]]);
});

test("filters and keys at their limits are only values", async ({ start }) => {
  const world = await start(withConsole());
  await world.ask(world.slack.mention("Hello"));
  for (const path of ["turns?adapter=' or true --", "turns?conversation=%25", "actions?before=9999999999999999_x"]) {
    expect(await view(world, path)).toEqual({ rows: [] });
  }
});

test("the status tells a live gateway from a faulty one, a dead one and one that cannot be read", async ({ start }) => {
  const options = withConsole({ env: { POLL_MS: "100" } });
  const world = await start(options);
  const gateways = async () => (await view(world, "status")).adapters.map(({ gateway }) => gateway);
  expect(await gateways()).toEqual([undefined, undefined]);

  onTestFinished((await serveGateway(world.discord)).close);
  options.env.DISCORD_GATEWAY = "true";
  const { bot } = await world.start();
  await until(async () => (await gateways())[1].aliveAt);
  expect(await gateways()).toEqual([undefined, { status: "live", problems: [], aliveAt: expect.any(Number) }]);

  const channel = bot.platforms.get("discord");
  await reportGateway(bot.coordinator, channel, ["One.", "Two."]);
  expect((await gateways())[1]).toMatchObject({ status: "faulty", problems: ["One.", "Two."] });

  await bot.coordinator.write(listenerKey(channel, "report"), '{"at":0,"problems":[]}', 60_000);
  const { status, problems } = (await gateways())[1];
  expect([status, problems]).toEqual([
    "silent",
    [expect.stringContaining("Discord gateway has been silent since 1970")],
  ]);
  const health = await world.post(new Request("http://127.0.0.1/api/health"));
  expect((await health.json()).warnings).toEqual(problems);

  world.instance.disturbStores((store) => (store === "redis" ? "down" : undefined));
  expect(await gateways()).toEqual([undefined, { status: "unknown", problems: [] }]);
});
