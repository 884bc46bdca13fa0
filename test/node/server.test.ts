import { rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { serveFakes } from "../support/serve-fakes.ts";
import { run, scratchFolder, spawnServer } from "../support/server-process.ts";
import { until, words } from "../support/world.ts";

const OUT = "node_modules/.cache/threadline-test/node";

beforeAll(() => run(process.execPath, ["scripts/build.ts", OUT]));

async function setUp() {
  const [cwd, fakes] = [await scratchFolder(), await serveFakes()];
  const servers = [];
  onTestFinished(async () => {
    await Promise.all(servers.map((server) => server.signal("SIGKILL")));
    fakes.close();
    await rm(cwd, { recursive: true });
  });
  const start = (env) => servers[servers.push(spawnServer(resolve(OUT, "server.js"), env, cwd)) - 1];
  return { cwd, fakes, start };
}

test("production refuses embedded stores that it was not told to use, in one plain line", async () => {
  const { fakes, start } = await setUp();
  const server = start(fakes.env);
  expect(await server.exited).toBe(1);
  expect(server.output()).toMatch(/^Set DATABASE_URL.*EMBEDDED_STORES=true\.\n$/m);
  expect(server.output()).not.toContain("    at ");
});

test("embedded stores keep a turn through SIGTERM and through SIGKILL", async () => {
  const { cwd, fakes, start } = await setUp();
  // As Notepad saves it.
  const lines = Object.entries({ ...fakes.env, EMBEDDED_STORES: "True" }).map(([name, value]) => `${name}="${value}" `);
  await writeFile(join(cwd, ".env"), `\ufeff${lines.join("\r\n")}\r\n`);
  fakes.model.script = (_, index) => ({ text: words(50), hangAfterChunks: index < 2 ? 2 : undefined });

  const first = start();
  const url = await first.ready;
  expect((await fetch(`${url}/playground`)).status).toBe(404);
  const rival = start();
  expect(await rival.exited).toBe(1);
  expect(rival.output()).toContain("is using the embedded stores");

  const mention = fakes.slack.mention("Hi");
  await fakes.send(url, mention);
  await until(() => fakes.slack.botMessages(mention).length);
  expect(await first.signal("SIGTERM")).toBe(0);
  const second = start();
  await until(() => fakes.model.calls.length === 2);
  await second.signal("SIGKILL");
  start();
  await until(() => fakes.slack.botMessages(mention)[0].text === words(50));
  expect(fakes.slack.botMessages(mention)).toHaveLength(1);
});

test("development serves real platforms beside the playground, on the demo model", async () => {
  const { fakes, start } = await setUp();
  const server = start({ ...fakes.slack.env, NODE_ENV: "development" });
  const url = await server.ready;
  await until(() => server.output().includes(`${url}/playground`));
  const dm = fakes.slack.dm("Hi");
  await fakes.send(url, dm);
  await until(() => fakes.slack.botMessages(dm)[0]?.text.includes("demo model"));
  expect((await fetch(`${url}/playground`)).status).toBe(200);
  expect((await fetch(`${url}/playground`, { headers: { "x-forwarded-for": "203.0.113.1" } })).status).toBe(403);
});
