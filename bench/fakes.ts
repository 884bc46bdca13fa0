import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { createFakeDiscord, createFakeMcp, createFakeModel, createFakeSlack } from "../testing/index.ts";

/** Limits are counted, as by default, but never reached. */
const NO_LIMITS = { USER_MESSAGES_PER_MINUTE: "1000000000", USER_TOKENS_PER_DAY: "1000000000000" };

/** Fake platforms, a fake model and a fake MCP server on loopback, and the variables that lead a bot to them. */
export async function openFakes() {
  async function route(request: Request): Promise<Response> {
    const { url, method, headers } = request;
    const name = new URL(url).pathname.split("/")[1] as keyof typeof fakes;
    // With its signal, each stopped answer would end in an error, which the server prints.
    return fakes[name].fetch(
      name === "model" ? new Request(url, { method, headers, body: await request.text() }) : request,
    );
  }
  const serverOptions = { keepAliveTimeout: 0 };
  const listener = createAdaptorServer({ fetch: route, overrideGlobalObjects: false, serverOptions }) as Server;
  await once(listener.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  const origin = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const fakes = {
    slack: await createFakeSlack({ origin: `${origin}/slack` }),
    discord: await createFakeDiscord({ origin: `${origin}/discord` }),
    model: createFakeModel({ origin: `${origin}/model` }),
    mcp: createFakeMcp({ origin: `${origin}/mcp` }),
  };
  const { slack, discord, model, mcp } = fakes;
  return {
    ...fakes,
    env: { ...NO_LIMITS, ...slack.env, ...discord.env, ...model.env, ...mcp.env, ADMIN_TOKEN: crypto.randomUUID() },
    /** The fakes keep every call, which over thousands of turns would slow the benchmark itself. */
    forgetCalls() {
      for (const fake of Object.values(fakes)) fake.calls.length = 0;
    },
    close: () => listener.close().closeAllConnections(),
  };
}
