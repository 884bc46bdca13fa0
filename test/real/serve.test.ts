// `serve` in a program of the user's own. The built server, which is the whole program, is in node/server.test.ts.
import { rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { migrateDatabase } from "../../lib/hosts/node/migrate.ts";
import { realStoreEnv } from "../support/real/index.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { scratchFolder, spawnServer } from "../support/server-process.ts";
import { until } from "../support/world.ts";

const own = (path) => JSON.stringify(pathToFileURL(resolve(path)));

async function start(rest, entry = "serve") {
  const [cwd, fakes, stores] = [await scratchFolder(), await serveFakes(), await realStoreEnv()];
  await migrateDatabase(stores);
  const program = `
    import { slack } from ${own("adapters/slack/index.ts")};
    import { ${entry} } from ${own("lib/hosts/node/serve.ts")};
    const server = await ${entry}({ channels: { adapters: { slack: slack() } } });
    ${rest};
    console.log("Set up");`;
  await writeFile(join(cwd, "main.mjs"), program);
  const server = spawnServer("main.mjs", { ...fakes.env, ...stores }, cwd);
  onTestFinished(async () => {
    await server.signal("SIGKILL").then(fakes.close);
    await rm(cwd, { recursive: true });
  });
  const url = await server.ready;
  await until(() => server.output().includes("Set up"));
  return { ...server, url, fakes };
}

test("after SIGTERM, a program with nothing else to do ends by itself", async () => {
  const { fakes, url, signal } = await start("");
  const mention = fakes.slack.mention("Hi");
  await fakes.send(url, mention);
  await until(() => fakes.slack.botMessages(mention).length);
  expect(await signal("SIGTERM")).toBe(0);
});

test("a program that handles SIGTERM itself decides when it ends", async () => {
  const { signal } = await start(
    'process.once("SIGTERM", () => server.stop().then(() => setTimeout(process.exit, 1500, 7)))',
  );
  expect(await signal("SIGTERM")).toBe(7);
});

test("SIGTERM still ends a program that is busy and does not handle it", async () => {
  const { signal } = await start("setInterval(() => {}, 1000)");
  expect(await signal("SIGTERM")).toBe(null);
});

test("stop closes the port, and leaves the process as it was", async () => {
  const { output, exited } = await start(`
    await server.stop();
    const isOpen = await fetch("http://127.0.0.1:" + server.port).then(() => true, () => false);
    console.log("Left:", isOpen, ["SIGTERM", "SIGINT", "unhandledRejection"].map((name) => process.listenerCount(name)).join())`);
  expect(await exited).toBe(0);
  expect(output()).toContain("Left: false 0,0,0");
});

const STRAY = 'setTimeout(() => Promise.reject(new Error("Stray")), 100)';

test("a stray rejection is the program's own", async () => {
  expect(await (await start(STRAY)).exited).toBe(1);
});

test("as the whole program, the server logs a stray rejection and goes on", async () => {
  const { output, url } = await start(STRAY, "serveAsProgram");
  await until(() => output().includes("nobody was waiting"));
  expect((await fetch(`${url}/api/health`)).status).toBe(200);
});
