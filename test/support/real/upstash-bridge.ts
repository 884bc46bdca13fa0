import type { ServerResponse } from "node:http";
import { finished } from "node:stream";
import { createClient, ErrorReply, RESP_TYPES } from "@redis/client";
import { redisUrl } from "./redis.ts";
import { type Reply, serveJson } from "./serve.ts";
import type { Service } from "./service.ts";

type Command = unknown[];

/** Commands that block a connection or leave state on it. REST has no connection to offer. */
const UNAVAILABLE = new Set(
  `multi exec discard watch unwatch select hello reset quit monitor subscribe psubscribe ssubscribe
   blpop brpop brpoplpush blmove blmpop bzpopmin bzpopmax bzmpop`.split(/\s+/),
);

/** The token says which Redis database a request is for. */
export const upstashToken = (database: number) => `test-token-${database}`;

const isCommand = (value: unknown): value is Command => Array.isArray(value) && value.length > 0;

/** RESP2 has the reply shapes that Upstash's JSON mirrors; buffers keep binary values whole for base64. */
const connect = (url: string) =>
  createClient({
    url,
    RESP: 2,
    socket: { reconnectStrategy: false },
    commandOptions: { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } },
  })
    // Waiting commands are rejected with the same error.
    .on("error", () => {})
    .connect();

type Connection = Awaited<ReturnType<typeof connect>>;

/** Queues all commands in one tick, so that no other request gets between them. Redis's errors become values. */
function sendAll(redis: Connection, commands: Command[]): Promise<unknown[]> {
  const keepReply = (error: unknown) => (error instanceof ErrorReply ? error : Promise.reject(error));
  return Promise.all(commands.map((command) => redis.sendCommand(command.map(String)).catch(keepReply)));
}

function present(reply: unknown, encoding: BufferEncoding): { result: unknown } | { error: string } {
  const encode = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(encode);
    return typeof value === "string" || value instanceof Buffer ? Buffer.from(value).toString(encoding) : value;
  };
  if (reply instanceof Error) return { error: reply.message };
  // The client decodes every string but a top-level OK.
  return { result: reply === "OK" ? reply : encode(reply) };
}

async function answer(redis: Connection, path: string, body: unknown, encoding: BufferEncoding): Promise<Reply> {
  const commands = path === "/" ? [body] : body;
  if (!isCommand(commands) || !commands.every(isCommand)) return [400, { error: "ERR failed to parse command" }];
  const refused = commands.find(([name]) => UNAVAILABLE.has(String(name).toLowerCase()));
  if (refused) return [400, { error: `ERR ${refused[0]} is not supported over REST` }];

  const replies =
    path === "/multi-exec"
      ? (await sendAll(redis, [["MULTI"], ...commands, ["EXEC"]])).at(-1)
      : await sendAll(redis, commands);
  if (!Array.isArray(replies)) return [400, present(replies, encoding)];
  if (path === "/") return [replies[0] instanceof Error ? 400 : 200, present(replies[0], encoding)];
  return [200, replies.map((reply) => present(reply, encoding))];
}

/** With no blank line between events, as Upstash's documentation shows them. */
async function stream(url: string, topic: string, response: ServerResponse): Promise<undefined> {
  const redis = await connect(url);
  redis.on("error", () => response.destroy());
  response.writeHead(200, { "content-type": "text/event-stream" });
  await redis.subscribe(topic, (message) => response.write(`data: message,${topic},${message}\n`));
  response.write(`data: subscribe,${topic},1\n`);
  finished(response, () => redis.isOpen && redis.destroy());
}

/** Speaks the part of Upstash's REST protocol that `@upstash/redis` uses for commands and subscriptions, in front of a real Redis. */
export function startUpstashBridge(redisPort: number): Promise<Service> {
  const connections = new Map<number, Promise<Connection>>();
  return serveJson(
    async ({ url = "/", headers }, body, response) => {
      const database = Number(headers.authorization?.match(/\d+$/)?.[0] ?? 0);
      if (database === 0 || headers.authorization !== `Bearer ${upstashToken(database)}`) {
        return [401, { error: "WRONGPASS invalid or missing auth token" }];
      }
      if (url.startsWith("/subscribe/"))
        return stream(redisUrl(redisPort, database), decodeURIComponent(url.slice(11)), response);
      if (!["/", "/pipeline", "/multi-exec"].includes(url)) return [404, { error: `ERR the bridge has no ${url}` }];
      const connection = connections.get(database) ?? connect(redisUrl(redisPort, database));
      connections.set(database, connection);
      return answer(await connection, url, body, headers["upstash-encoding"] === "base64" ? "base64" : "utf8");
    },
    () => Promise.allSettled([...connections.values()].map(async (connection) => (await connection).destroy())),
  );
}
