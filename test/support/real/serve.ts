import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Service } from "./service.ts";

export type Reply = [status: number, body: unknown];

/** Serves JSON on a free loopback port. `body` is undefined when the request's is not JSON. A handler that gives no reply has sent its own. */
export async function serveJson(
  handle: (request: IncomingMessage, body: unknown, response: ServerResponse) => Promise<Reply | undefined>,
  release: () => Promise<unknown>,
): Promise<Service> {
  // A server that closes idle connections first would now and then reset one that a client is about to reuse.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const input = await json(request).catch(() => undefined);
    const reply = await handle(request, input, response).catch((error): Reply => [500, { error: String(error) }]);
    if (!reply) return;
    const [status, body] = reply;
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      server.close().closeAllConnections();
      await release();
    },
  };
}
