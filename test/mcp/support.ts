import { readEnvironment } from "../../lib/config/environment.ts";
import { createRedisCoordinator } from "../../lib/store/redis/coordinator.ts";
import { createVault } from "../../lib/store/vault.ts";
import { createLog } from "../../lib/support/log.ts";
import { createMcp } from "../../lib/tools/mcp/index.ts";
import { sharedStores } from "../support/stores.ts";

export const ORIGIN = "http://127.0.0.1:7101";

/** A `fetch` that hands each request to the fake for its origin, and opens no socket. */
export const routeTo = (handlers) => async (input, init) => {
  const request = new Request(input, init);
  const handler = handlers[new URL(request.url).origin];
  if (!handler) throw new TypeError("fetch failed", { cause: { code: "ECONNREFUSED" } });
  return handler(request);
};

/** The stores of one bot, and a way to start any number of instances on them. */
export async function deploy(defaults) {
  const { db, redis } = await sharedStores();
  const id = crypto.randomUUID();
  const vault = createVault(db, id);
  const coordinator = createRedisCoordinator(redis, id, 60_000);
  const results = [];
  const finish = async (_token, result) => void results.push(result);
  const jobs = { finish, store: { finish } };
  const logged = [];
  const log = createLog("debug", {}, (line) => logged.push(line));

  function start(overrides = {}) {
    const { env = {}, ...rest } = { ...defaults, ...overrides };
    const services = { environment: readEnvironment(env), log, vault, coordinator, jobs, ...rest };
    const mcp = createMcp(services);
    const pending = [];
    const files = [];
    const whispers = [];

    async function turn(person = "U1", thread = "T1") {
      const context = {
        platform: "slack",
        requester: { userId: person, name: `<${person}>` },
        thread: { id: thread, whisper: async (text) => void whispers.push(text) },
        idempotencyKey: "key-1",
        job: async () => ({ url: "/api/jobs/token" }),
        attach: async (file) => void files.push(file),
      };
      const names = Object.keys(services.servers);
      const offered = await mcp.tools({ names, context, person, waitUntil: (work) => pending.push(work) });
      const call = (name, input = {}, abortSignal = undefined) =>
        offered.tools[name].execute(input, { context, abortSignal });
      return { ...offered, names: Object.keys(offered.tools), context, call };
    }

    async function settle() {
      while (pending.length > 0) await pending.shift();
    }

    return { mcp, turn, settle, files, whispers };
  }

  return { start, logged, results, db, id, vault, coordinator };
}
