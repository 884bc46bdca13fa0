import { expect, onTestFinished, test } from "vitest";
import { serveFakes } from "../support/serve-fakes.ts";
import { migratedRealStores } from "../support/stores.ts";
import { until } from "../support/world.ts";
import { ANSWER, approve, BOT, ENV } from "../workspaces/support.ts";
import { deployWorker } from "./support/cloudflare.ts";

test("a workspace installs through the Worker, and a conversation's object refreshes its token", async () => {
  const [fakes, stores] = await Promise.all([serveFakes(), migratedRealStores()]);
  const { slack, model } = fakes;
  const worker = await deployWorker({ ...stores, ...model.env, ...slack.oauthEnv, ...ENV });
  onTestFinished(() => worker.stop().finally(fakes.close));
  const visit = (url, init) => fetch(url.replace(BOT, worker.url), { ...init, redirect: "manual" });
  const headers = { authorization: `Bearer ${ENV.ADMIN_TOKEN}` };
  const admin = async (method, path) => (await visit(`${BOT}/api/admin${path}`, { method, headers })).json();

  slack.declareRotation();
  const { finish } = await approve(visit, (await admin("POST", "/workspaces/invites")).url, slack);
  expect((await finish()).status).toBe(200);
  slack.expireTokens();
  const sent = slack.mention("Hi");
  expect(await fakes.send(worker.url, sent)).toEqual([200, 200]);
  await until(() => slack.botMessages(sent).some(({ text, streaming }) => text === ANSWER && !streaming), 60_000);
  expect(slack.calls.filter(({ args }) => args.refresh_token)).toHaveLength(1);
  expect(await admin("POST", "/keys/rotate")).toMatchObject({ current: 1, canRemoveFallbacks: true });

  expect(await fakes.send(worker.url, slack.uninstall())).toEqual([200]);
  expect(await admin("GET", "/workspaces")).toEqual({ workspaces: [] });
  expect(worker.violations()).toEqual([]);
});
