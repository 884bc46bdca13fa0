import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { LOOPBACK_ONLY } from "../../support/server-process.ts";

const LAUNCHER = new URL("./vercel-launcher.ts", import.meta.url);

// A frozen process cannot notice that its parent is gone.
const alive = new Set();
process.once("exit", () => {
  for (const kill of alive) kill();
});

/** One process of the function. It is frozen whenever no invocation is open, and killed when one overruns. */
export function startInstance({ functionFolder, functionConfig }, env, { onOutput, onTimeout }) {
  const child = fork(LAUNCHER, [join(functionFolder, functionConfig.handler)], {
    cwd: functionFolder,
    execArgv: LOOPBACK_ONLY,
    silent: true,
    env,
  });
  const kill = () => child.kill("SIGKILL");
  alive.add(kill);
  const exited = once(child, "close").then(() => alive.delete(kill));
  for (const stream of [child.stdout, child.stderr]) stream.on("data", onOutput);

  const settlers = new Map();
  const listening = Promise.withResolvers();
  let cpuMs = 0;
  child.on("message", ({ port, settled, cpu }) => {
    if (port) return listening.resolve(port);
    cpuMs = (cpu.user + cpu.system) / 1000;
    settlers.get(settled)();
  });

  async function forward(request, chain, deadline) {
    const port = await Promise.race([listening.promise, exited.then(() => Promise.reject(new Error("It ended")))]);
    const { pathname, search } = new URL(request.url);
    const headers = new Headers(request.headers);
    headers.set("x-vercel-id", chain);
    headers.set("x-harness-deadline", deadline);
    const body = request.body && (await request.arrayBuffer());
    const response = await fetch(`http://127.0.0.1:${port}${pathname}${search}`, {
      redirect: "manual",
      method: request.method,
      headers,
      body,
    });
    // The function is not told when its caller leaves, and lives until its response has ended.
    const [forCaller, own] = response.body?.tee() ?? [];
    const ended = own?.pipeTo(new WritableStream()).catch(() => {});
    return { response: new Response(forCaller, response), ended };
  }

  return {
    isAlive: () => child.exitCode === null && child.signalCode === null,
    isBusy: () => settlers.size > 0,
    cpuMs: () => cpuMs,
    async kill() {
      kill();
      await exited;
    },
    invoke(request, chain, limitMs) {
      const settled = new Promise((resolve) => settlers.set(chain, resolve));
      child.kill("SIGCONT");
      const timer = setTimeout(() => kill() && onTimeout(), limitMs);
      const deadline = new Date(Date.now() + limitMs).toISOString();
      const forwarded = forward(request, chain, deadline).catch(() => ({
        response: new Response("FUNCTION_INVOCATION_FAILED", { status: 500 }),
      }));
      void Promise.race([Promise.all([forwarded.then(({ ended }) => ended), settled]), exited]).then(() => {
        clearTimeout(timer);
        settlers.delete(chain);
        if (!settlers.size) child.kill("SIGSTOP");
      });
      return forwarded.then(({ response }) => response);
    },
  };
}
