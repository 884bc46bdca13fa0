import { expect, onTestFinished } from "vitest";
import { startPlayground } from "../../cli/dev/playground.ts";
import { building } from "../support/jobs.ts";
import { calls, callThenReport } from "../support/tools.ts";
import { test, until } from "../support/world.ts";
import { ADMIN_TOKEN } from "../web/client.ts";

test("allow lists, which name real people, let the playground's in, whose turns are in its own console", async ({
  start,
}) => {
  const world = await start({
    env: { ADMIN_TOKEN, ALLOW_CHANNELS: "C0123ABCD", ALLOW_WORKSPACES: "T0123ABCD" },
    bot: { access: { allow: { users: ["U0123ABCD"] } } },
  });
  const playground = await startPlayground(world.instance.bot, () => "http://localhost");
  onTestFinished(() => playground.stop(0));
  const init = {
    method: "POST",
    body: JSON.stringify({ platform: "slack", place: "dm", text: "From the playground" }),
    headers: { host: "localhost:3000", "content-type": "application/json" },
  };
  await playground.app.request("/playground/messages", init, { incoming: { socket: { remoteAddress: "127.0.0.1" } } });
  await until(() => world.model.calls.length);
  expect(world.lastPrompt()).toContain("From the playground");

  await world.ask(world.slack.dm("From outside"));
  expect(await world.statuses()).toEqual(["refused"]);

  const get = (path, headers = {}) =>
    playground.app.request(
      `/playground/${path}`,
      { headers: { host: "localhost:3000", ...headers } },
      { incoming: { socket: { remoteAddress: "127.0.0.1" } } },
    );
  expect(await (await get("console")).text()).toContain('src="/playground/threadline/console.js"');
  const [turns, authorization] = ["api/admin/console/turns", `Bearer ${ADMIN_TOKEN}`];
  expect((await (await get(turns, { authorization })).json()).rows).toMatchObject([
    { status: expect.stringMatching(/running|answered/), isDM: true },
  ]);
  expect((await get(turns)).status).toBe(401);
  expect((await get(turns, { authorization, "x-forwarded-proto": "https" })).status).toBe(403);
});

test("a trigger needs no secret from this machine, and a job's address leads to the playground's bot", async ({
  start,
}) => {
  const build = building();
  const pager = { secret: undefined, adapter: "slack", channelId: "C0123ABCD", prompt: "call it", tools: ["build"] };
  const world = await start({ agent: { tools: { build: build.tool } }, bot: { triggers: { pager } } });
  world.model.script = callThenReport(calls("build", { order: "A" }));
  const { app, stop } = await startPlayground(world.instance.bot, () => "http://localhost");
  onTestFinished(() => stop(0));
  const post = async (url, body, more = {}) => {
    const init = { method: "POST", body, headers: { host: "localhost:3000", ...more } };
    return (await app.request(url, init, { incoming: { socket: { remoteAddress: "127.0.0.1" } } })).status;
  };
  const tunnel = { "x-forwarded-proto": "https" };
  const path = "/playground/api/triggers/pager";
  expect([await post(path, "Down", tunnel), await post(path, "Down")]).toEqual([403, 202]);
  await until(() => build.urls.length);
  expect(await post(build.urls[0], "It passed", tunnel)).toBe(202);
  await until(() => world.model.calls.length === 2);
  expect(world.model.calls[1].body.messages.at(-1).content).toBe("It passed");
});
