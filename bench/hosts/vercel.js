import { resolve } from "node:path";
import { startInstance } from "../../test/hosts/support/vercel-instance.ts";
import { serveOnLoopback, serveQStash } from "../../test/hosts/support/vercel-qstash.ts";
import { run } from "../../test/support/server-process.ts";

const LIMIT_MS = 300_000;

function onOutput(output) {
  for (const line of String(output).split("\n")) if (line && !line.includes('"level":"info"')) console.error(line);
}

/** The function that Vercel's build command makes, in one warm instance behind a proxy, with a fake QStash. */
export async function deployFunction(variables) {
  await run(process.execPath, ["scripts/build-vercel.ts"], { env: {} });
  const qstash = await serveQStash();
  const door = await serveOnLoopback((request) => {
    // Miniflare puts its own undici behind `fetch`, which refuses this header when it is passed on.
    request.headers.delete("content-length");
    return instance.invoke(request, crypto.randomUUID(), LIMIT_MS);
  });
  const { host } = new URL(door.url);
  const env = {
    ...{ VERCEL: "1", VERCEL_ENV: "production", VERCEL_URL: host, VERCEL_PROJECT_PRODUCTION_URL: host },
    ...{ CRON_SECRET: crypto.randomUUID(), ...qstash.env, ...variables },
  };
  const output = { functionFolder: resolve("dist/vercel/function"), functionConfig: { handler: "index.js" } };
  const instance = startInstance(output, env, { onOutput, onTimeout() {} });
  return {
    urls: [door.url],
    async stop() {
      for (const server of [qstash, door]) server.close();
      await instance.kill();
    },
  };
}
