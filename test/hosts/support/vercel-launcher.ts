// The program of one instance. Like Vercel's launcher, it loads the function and gives each request its context.
import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { pathToFileURL } from "node:url";
import { serve } from "@hono/node-server";

const contexts = new AsyncLocalStorage();
globalThis[Symbol.for("@vercel/request-context")] = { get: () => contexts.getStore() };

// Vercel marks outgoing requests with the invocations that led to them, and so detects loops.
subscribe("http.client.request.created", ({ request }) => {
  const chain = contexts.getStore()?.chain;
  if (chain && !request.headersSent) request.setHeader("x-vercel-id", chain);
});
subscribe("undici:request:create", ({ request }) => {
  const chain = contexts.getStore()?.chain;
  if (chain) request.addHeader("x-vercel-id", chain);
});

const { default: handler } = await import(pathToFileURL(process.argv[2]).href);

function fetch(request) {
  const pending = [];
  const chain = request.headers.get("x-vercel-id");
  const deadline = request.headers.get("x-harness-deadline");
  const response = contexts.run({ chain, deadline, waitUntil: (work) => void pending.push(work) }, () =>
    handler.fetch(request),
  );
  void Promise.allSettled([response]).then(async () => {
    while (pending.length) await Promise.allSettled(pending.splice(0));
    process.send({ settled: chain, cpu: process.cpuUsage() });
  });
  return response;
}

const options = { fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false };
serve({ ...options, serverOptions: { keepAliveTimeout: 0 } }, ({ port }) => process.send({ port }));
process.on("disconnect", () => process.exit());
