import { expect, onTestFinished } from "vitest";
import { startPlayground } from "../../cli/dev/playground.ts";
import { test, until } from "../support/world.ts";

test("allow lists, which name real people, let the playground's in", async ({ start }) => {
  const world = await start({
    env: { ALLOW_CHANNELS: "C0123ABCD", ALLOW_WORKSPACES: "T0123ABCD" },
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
});
