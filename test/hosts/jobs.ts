import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFailed, test } from "vitest";
import { PUBLIC, SECRET } from "../support/jobs.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { migratedRealStores } from "../support/stores.ts";
import { calls } from "../support/tools.ts";
import { until } from "../support/world.ts";
import { ADMIN_TOKEN, joinWeb } from "../web/client.ts";
import type { HostUnderTest } from "./support/host.ts";
import { meterStores } from "./support/vercel-meter.ts";
import { serveOnLoopback } from "./support/vercel-qstash.ts";

const WITHIN_MS = 90_000;
/** For the wake-ups that follow a turn. */
const CALM_AFTER_MS = 20_000;

/**
 * Plays on a deployment of its own while the file's other tests run, as most of it is waiting. A Worker reports its own
 * requests, as no meter can forward them in a process that has loaded wrangler.
 */
export function longJobs(host: HostUnderTest, { reportsRequests = false } = {}) {
  const closers = [];
  let [deployment, playing] = [];

  async function play() {
    const [fakes, stores] = await Promise.all([serveFakes(), migratedRealStores()]);
    const { slack, discord, model } = fakes;
    const { env = stores, postgres, redis } = reportsRequests ? {} : await meterStores(stores);
    const paths = {};
    const service = await serveOnLoopback(async (request) => {
      paths[new URL(request.url).pathname.slice(1)] = new URL(await request.text()).pathname;
      return new Response("Started");
    });
    closers.push(fakes, service, postgres, redis);
    const quiet = { POLL_MS: "600000", WAKE_INTERVAL_SECONDS: "5", DISCORD_GATEWAY: "false" };
    // Vercel knows its own address, and sends its wake-ups there.
    const address = host.name === "Vercel" ? {} : PUBLIC;
    deployment = await host.deploy({ ...env, ...fakes.env, ...quiet, ...address, ADMIN_TOKEN }, { withJobs: true });
    const [first, second] = deployment.urls;
    const queries = () =>
      (
        postgres?.requests ??
        deployment.reported("subrequest").filter(({ url }) => url.startsWith(stores.NEON_FETCH_ENDPOINT))
      ).length;
    const post = async (url, body, headers) => (await fetch(url, { method: "POST", body, headers })).status;

    model.script = ({ prompt, body: { messages } }) => {
      const { role, content } = messages.at(-1);
      const [, name, ms] = /build-(\w+)-(\d+)/.exec(prompt);
      return role === "tool"
        ? { text: `Result: ${content}` }
        : calls("build", { service: `${service.url}/${name}?ms=${ms}` });
    };
    const member = await joinWeb((path, init) => fetch(first + path, init), "Member");
    const channel = `${member.workspace}/channels/general`;
    await member.call("GET", `${member.workspace}/channels`);
    slack.say("Alerts go here", { channel: "C0ALERTS" });
    const results = async () =>
      [...slack.messages(), ...discord.messages(), ...(await member.call("GET", channel)).entries]
        .flatMap(({ text }) => /^Result: \w+ \w+ \w+/.exec(text)?.[0] ?? [])
        .sort();

    await fakes.send(first, slack.dm("build-late-8000"));
    await fakes.send(first, slack.mention("build-slack-3600000"));
    await fakes.send(second, discord.mention("build-discord-3600000"));
    await member.call("POST", `${channel}/messages`, { clientId: "c1", text: "build-web-3600000" });
    const fire = (url, secret) =>
      post(`${url}/api/triggers/pager`, "build-event-3600000", {
        authorization: `Bearer ${secret}`,
        "idempotency-key": "1",
      });
    const fired = [await fire(first, "wrong"), await fire(first, SECRET), await fire(second, SECRET)];
    await until(
      () => Object.keys(paths).length === 5 && slack.messages().some(({ text }) => text.includes("Result")),
      WITHIN_MS,
    );

    await sleep(CALM_AFTER_MS);
    const before = queries();
    await sleep(1.3 * host.limitMs);
    const waiting = { isQueried: [before > 0, queries() > before], isBusy: deployment.isBusy?.() ?? false };
    await deployment.kill();
    await deployment.redeploy();

    const report = async (name) =>
      (await Promise.all([first, second].map((url) => post(url + paths[name], `The ${name} passed`)))).sort();
    const reported = await Promise.all(["slack", "discord", "web", "event", "late"].map(report));
    await until(async () => (await results()).length === 5, WITHIN_MS).catch(() => {});
    await sleep(2500);
    return { fired, waiting, reported, results: await results(), calls: model.calls.length };
  }

  beforeAll(async () => {
    await host.build();
    playing = play();
    playing.catch(() => {});
  });

  afterAll(async () => {
    await playing?.catch(() => {});
    await deployment?.stop();
    for (const server of closers) server?.close();
  });

  test(`${host.name}: jobs outlast the time limit and a deploy, let Postgres sleep, and each end once`, {
    timeout: 400_000,
  }, async () => {
    onTestFailed(() => console.error(deployment?.logs().slice(-10_000)));
    expect(await playing).toEqual({
      fired: [401, 202, 200],
      waiting: { isQueried: [true, false], isBusy: false },
      reported: [...Array(4).fill([202, 410]), [410, 410]],
      results: ["discord passed", "event passed", "job timed", "slack passed", "web passed"].map(
        (each) => `Result: The ${each}`,
      ),
      calls: 10,
    });
    expect(deployment.logs()).not.toContain("tljob");
  });
}
