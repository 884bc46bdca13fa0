import { expect, onTestFinished, test } from "vitest";
import { words } from "../support/world.ts";
import { ADMIN_TOKEN, joinWeb } from "../web/client.ts";
import { openWorkerWorld } from "./support/cloudflare-world.ts";

test("on workerd, a request that needs more than 50 subrequests gets its answer", async () => {
  // With Redis refusing, whoever waits for an answer reads Postgres twice a second.
  const world = await openWorkerWorld({ env: { ADMIN_TOKEN, UPSTASH_REDIS_REST_TOKEN: "a-wrong-token" } });
  onTestFinished(world.close);
  const { model, worker } = world;
  const person = await joinWeb((path, init) => fetch(worker.url + path, init), "Admin");
  const text = words(36);
  model.script = { text, chunkChars: Math.ceil(text.length / 36), chunkMs: 1000 };

  expect((await person.call("POST", "/api/chat", { message: "Hi" })).reply.text).toBe(text);
  expect(worker.reported("subrequest", "Conversation relay").length).toBeGreaterThan(10);
  expect(worker.violations()).toEqual([]);

  const relayed = worker.reported("subrequest", "Conversation relay").length;
  await person.call("GET", person.general);
  expect(worker.reported("subrequest", "Conversation relay")).toHaveLength(relayed);
});
