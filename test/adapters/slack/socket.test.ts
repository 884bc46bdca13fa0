import { jsonSchema } from "ai";
import { expect, onTestFinished, vi } from "vitest";
import { serveGateway } from "../../support/gateway-server.ts";
import { pausing, test, until } from "../../support/world.ts";
import { stage } from "./stage.ts";

const ANSWER = "This is the fake model's answer.";

/** A whole bot on a real socket, with no signing secret. */
async function listening(start, { prepare = (_world, _env) => {}, connects = true, ...options } = {}) {
  const env = { DISCORD_GATEWAY: "false" };
  const world = await start({ ...options, env });
  await world.instance.stop(0);
  const { socket, socketEnv } = world.slack;
  onTestFinished((await serveGateway({ gateway: socket })).close);
  prepare(world, Object.assign(env, socketEnv));
  await world.start();
  if (connects) await until(() => socket.connections() === 1);
  return Object.assign(world, {
    socket,
    async answers(sent) {
      expect(await socket.deliver(sent)).not.toContain(false);
      await world.idle();
      return world.texts(sent);
    },
    warnings: async () => (await (await world.post(new Request("http://127.0.0.1/api/health"))).json()).warnings,
  });
}

test("answers mentions, DMs and commands, and takes no webhook", async ({ start }) => {
  const { slack, answers, post, model } = await listening(start);
  for (const sent of [slack.mention("One"), slack.dm("Two"), slack.command("Three", { channel: "C2" })])
    expect(await answers(sent)).toEqual([ANSWER]);
  expect((await post((await slack.dm("Four").webhooks())[0])).status).toBe(401);
  expect(model.calls).toHaveLength(3);
});

test("a button approves a tool", async ({ start }) => {
  let runs = 0;

  const ship = { inputSchema: jsonSchema({ type: "object" }), needsApproval: true, execute: () => ++runs };
  const { slack, answers, model } = await listening(start, { agent: { tools: { ship } } });
  model.script = (_, index) => (index ? { text: "Shipped." } : { toolCalls: [{ name: "ship", input: {} }] });
  const sent = slack.mention("Ship it");
  await answers(sent);
  const card = slack.botMessages(sent).find(({ buttons }) => buttons.length);
  expect((await answers(slack.click(card, card.buttons[0]))).at(-1)).toBe("Shipped.");
  expect(runs).toBe(1);
});

test("a pick from a handler's select, and the shortcut, come over the socket", async ({ start }) => {
  const select = { type: "select", id: "size", label: "Size", options: [{ label: "Large", value: "l" }] };
  const handlers = {
    onDirectMessage: (thread) => thread.post({ type: "card", children: [{ type: "actions", children: [select] }] }),
    onAction: ({ thread, actionId, value }) => thread.post(`${actionId}=${value}`),
  };
  const { slack, answers } = await listening(start, { channels: { handlers } });
  const sent = slack.dm("Order");
  await answers(sent);
  expect((await answers(slack.click(slack.botMessages(sent)[0], "Large"))).at(-1)).toBe("size=l");
  expect(await answers(slack.askAbout(slack.say("It broke")))).toEqual([ANSWER]);
});

test("acknowledges only what is stored, so that Slack's retry is answered once", async ({ start }) => {
  const world = await listening(start);
  const sent = world.slack.mention("Hi");
  world.instance.disturbStores((store) => (store === "postgres" ? "down" : undefined));
  expect(await world.socket.deliver(sent)).toEqual([false, false]);
  const command = world.slack.command("Hi");
  expect(await world.socket.deliver(command)).toEqual([true]);
  expect(world.slack.whispers(world.slack.userId)).toEqual([expect.stringContaining("again")]);
  world.instance.disturbStores();
  for (const retry of [1, 2]) expect(await world.socket.deliver(sent, { retry })).toEqual([true, true]);
  await world.idle();
  expect(world.texts(sent)).toEqual([ANSWER]);
});

test("acknowledges what it cannot use, and goes on", async ({ start }) => {
  const { socket, slack, answers } = await listening(start);
  for (const envelope of [{ type: "events_api", payload: [] }, { type: "slash_commands" }, { type: "new_thing" }])
    expect(await socket.send(envelope)).toEqual({ envelope_id: expect.any(String) });
  expect(await answers(slack.dm("Hi"))).toEqual([ANSWER]);
});

test("opens the next socket before it lets go of one that Slack will close, and comes back after a cut", async ({
  start,
}) => {
  const { socket, slack, answers } = await listening(start);
  slack.disturb(({ name }) => (name === "apps.connections.open" ? { delayMs: 500 } : undefined));
  socket.disconnect("refresh_requested");
  expect(await socket.deliver(slack.dm("Meanwhile"))).toEqual([true]);
  await until(() => socket.opened === 2 && socket.connections() === 1);
  let failures = 1;
  slack.disturb(({ name }) => (name === "apps.connections.open" && failures-- > 0 ? { status: 503 } : undefined));
  socket.cut();
  await until(() => socket.opened === 3);
  expect(await answers(slack.mention("After"))).toEqual([ANSWER]);
});

test("one instance holds the socket, and another takes it and the turn over", async ({ start }) => {
  const world = await listening(start);
  const { socket, slack, model, instance: first } = world;
  await world.start();
  const { script, go } = pausing("One two three four.");
  model.script = script;
  const sent = slack.mention("Hi");
  await socket.deliver(sent);
  await until(() => world.texts(sent).length);
  expect(socket.opened).toBe(1);
  await first.stop(0);
  go();
  await until(() => socket.opened === 2 && socket.connections() === 1);
  expect(await world.answers(slack.dm("Hi"))).toHaveLength(1);
  expect(world.texts(sent)).toEqual(["One two three four."]);
});

test("says in its health what is wrong with the app token or the app", async ({ start }) => {
  const prepare = (world, env) => Object.assign(env, { SLACK_APP_TOKEN: world.slack.env.SLACK_BOT_TOKEN });
  const refused = await listening(start, { prepare, connects: false });
  expect(await until(refused.warnings)).toEqual([expect.stringContaining("SLACK_APP_TOKEN: not_allowed_token_type")]);
  const disabled = await listening(start);
  disabled.socket.disconnect("link_disabled");
  expect(await until(disabled.warnings)).toEqual([expect.stringContaining("switched off")]);
});

test("replaces a socket that may have died unnoticed, and acknowledges what it owes before it closes one", async () => {
  const { slack, adapter } = await stage({ env: "socketEnv" });
  const { socket } = slack;
  onTestFinished((await serveGateway({ gateway: socket })).close);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const [stop, stored, report] = [new AbortController(), Promise.withResolvers(), vi.fn()];
  const accept = vi.fn(() => stored.promise);
  const done = adapter.socket.listen({ signal: stop.signal, accept, report });
  await until(() => report.mock.calls.length);
  await vi.advanceTimersByTimeAsync(240_000);
  await until(() => socket.opened === 2 && socket.connections() === 1);

  const acknowledged = socket.deliver(slack.dm("Hi"));
  await until(() => accept.mock.calls.length);
  stop.abort();
  await vi.advanceTimersByTimeAsync(100);
  stored.resolve({ status: 200 });
  expect(await acknowledged).toEqual([true]);
  await done;
  await until(() => socket.connections() === 0);
});
