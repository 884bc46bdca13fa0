import { expect } from "vitest";
import { createFakeMcp, createFakeOAuth } from "../../testing/mcp/index.ts";
import { PUBLIC } from "../support/jobs.ts";
import { calls, offered } from "../support/tools.ts";
import { test } from "../support/world.ts";

const ORIGIN = "http://127.0.0.1:1";

test("a run goes on once its asker has signed in, and they can sign out", async ({ start }) => {
  const oauth = createFakeOAuth({ origin: ORIGIN, resource: `${ORIGIN}/mcp/mcp` });
  const shop = createFakeMcp({ origin: `${ORIGIN}/mcp`, authenticate: oauth.authenticate });
  const world = await start({
    env: { ...PUBLIC, ENCRYPTION_KEY: "k".repeat(32) },
    bot: { mcpServers: { shop: { url: shop.env.MCP_URL, oauth: { mode: "user" } } } },
    prepare: (fakes) =>
      Object.assign(fakes, {
        mcp: shop,
        token: oauth,
        register: oauth,
        ".well-known": oauth,
        "resource-metadata": { fetch: oauth.authenticate },
      }),
  });
  const steps = [
    calls("shop_sign_in", {}),
    calls("shop_look_up_order", { order: "7" }),
    { text: "Found." },
    calls("shop_sign_out", {}),
  ];
  world.model.script = (_call, index) => steps[index] ?? { text: "Done." };
  const sent = world.slack.mention("Where is order 7?");
  expect((await world.ask(sent)).at(-1)).toContain("Waiting for the sign-in to shop");

  // Another instance, which has never seen this person.
  await world.instance.stop(0);
  await world.start();
  const [link] = /https:[^)|>]+/.exec(world.slack.whispers(world.slack.userId)[0]);
  const begun = await world.post(new Request(link, { method: "POST" }));
  const address = /href="(.+?)"/.exec(await begun.text())[1].replaceAll("&#38;", "&");
  const headers = { cookie: begun.headers.get("set-cookie").split(";")[0] };
  await world.post(new Request(oauth.approve(address, "first"), { headers }));
  await world.idle();
  expect([world.texts(sent).at(-1), shop.calls.length]).toEqual(["Found.", 1]);

  await world.ask(world.slack.reply(sent, "Sign me out"));
  await world.emptyRedis();
  await world.start();
  await world.ask(world.slack.reply(sent, "And order 8?"));
  expect(offered(world).filter((name) => name.startsWith("shop"))).toEqual(["shop_sign_in"]);
});
