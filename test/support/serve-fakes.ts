import { once } from "node:events";
import { createAdaptorServer } from "@hono/node-server";
import { createFakeDiscord, createFakeMcp, createFakeModel, createFakeSlack } from "../../testing/index.ts";

export async function listenOnLoopback(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** A server that closes idle connections first would now and then reset one that a client is about to reuse. */
export const fakeServer = (fetch) =>
  createAdaptorServer({ fetch, overrideGlobalObjects: false, serverOptions: { keepAliveTimeout: 0 } });

/** The fakes on a loopback port, for a bot that runs in another process. */
export async function serveFakes() {
  const fetch = (request) => fakes[new URL(request.url).pathname.split("/")[1]].fetch(request);
  const server = fakeServer(fetch);
  const origin = await listenOnLoopback(server);
  const fakes = {
    slack: await createFakeSlack({ origin: `${origin}/slack` }),
    discord: await createFakeDiscord({ origin: `${origin}/discord` }),
    model: createFakeModel({ origin: `${origin}/model` }),
    mcp: createFakeMcp({ origin: `${origin}/mcp` }),
  };
  return {
    ...fakes,
    env: { ...fakes.slack.env, ...fakes.discord.env, ...fakes.model.env },
    /** Sends all of a message's webhooks at once to the bot at `url`, and returns their statuses. */
    async send(url, sent, options) {
      const post = async (request) => {
        const init = { method: "POST", headers: request.headers, body: await request.text() };
        const response = await globalThis.fetch(url + new URL(request.url).pathname, init);
        await response.text();
        return response.status;
      };
      return Promise.all((await sent.webhooks(options)).map(post));
    },
    close: () => server.close().closeAllConnections(),
  };
}
