import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { createAdaptorServer } from "@hono/node-server";
import { nodeFetch } from "../lib/hosts/node/fetch.ts";
import { createFakeDiscord, createFakeModel, createFakeSlack, type Sent } from "../testing/index.ts";

const PRELOADS = ["../testing/loopback-only.ts", "./usage-probe.ts"].flatMap((file) => [
  "--import",
  import.meta.resolve(file),
]);

const NO_LIMITS = { USER_MESSAGES_PER_MINUTE: "1000000000", USER_TOKENS_PER_DAY: "1000000000000" };

export type Stage = Awaited<ReturnType<typeof openStage>>;

/** The built server in a process of its own, with fake platforms and a fake model on loopback. */
export async function openStage(stores: Record<string, string>) {
  const route = (request: Request): Promise<Response> =>
    fakes[new URL(request.url).pathname.split("/")[1] as keyof typeof fakes].fetch(request);
  const listener = createAdaptorServer({ fetch: route }) as Server;
  await once(listener.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  const origin = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const fakes = {
    slack: await createFakeSlack({ origin: `${origin}/slack` }),
    discord: await createFakeDiscord({ origin: `${origin}/discord` }),
    model: createFakeModel({ origin: `${origin}/model` }),
  };

  const cwd = await mkdtemp(join(tmpdir(), "threadline-bench-"));
  const env = {
    ...NO_LIMITS,
    ...stores,
    ...fakes.slack.env,
    ...fakes.discord.env,
    ...fakes.model.env,
    HOST: "127.0.0.1",
    PORT: "0",
  };
  const server = spawn(process.execPath, [...PRELOADS, resolve("dist/server.js")], {
    cwd,
    env,
    stdio: [0, "pipe", 2, "ipc"],
  });
  const log = createInterface(server.stdout as NodeJS.ReadableStream);
  log.on("line", (line) => {
    const entry = JSON.parse(line);
    if (entry.port) log.emit("listening", entry.port);
    else if (entry.status === "answered") log.emit("answered");
    else console.error(line);
  });
  const exited = once(server, "exit");
  const [port] = await Promise.race([
    once(log, "listening"),
    exited.then(() => Promise.reject(new Error("The server ended"))),
  ]);

  return {
    ...fakes,
    origin: `http://127.0.0.1:${port}`,
    /** Signs first, and returns the function that sends, so that signing is not timed. */
    async prepare(sent: Sent): Promise<() => Promise<unknown>> {
      const webhooks = (await sent.webhooks()).map(async (request) => {
        const init = { method: "POST", headers: request.headers, body: await request.text() };
        return async () => {
          const response = await nodeFetch(`http://127.0.0.1:${port}${new URL(request.url).pathname}`, init);
          if (!response.ok) console.error(`A webhook got ${response.status}`);
          await response.text();
        };
      });
      const posts = await Promise.all(webhooks);
      return () => Promise.all(posts.map((post) => post()));
    },
    /** Resolves when that many more turns have been answered. */
    answered(count: number): Promise<void> {
      return new Promise((done) => {
        let left = count;
        log.on("answered", function tick() {
          if (--left > 0) return;
          log.off("answered", tick);
          done();
        });
      });
    },
    async usage(): Promise<{ cpuMs: number; rssMb: number }> {
      server.send("usage");
      return (await once(server, "message"))[0];
    },
    async close() {
      server.kill();
      await exited;
      listener.close().closeAllConnections();
      await rm(cwd, { recursive: true });
    },
  };
}
