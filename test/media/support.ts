import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { readEnvironment } from "../../lib/config/environment.ts";
import { createMedia } from "../../lib/files/index.ts";
import { createLog } from "../../lib/support/log.ts";
import { listenOnLoopback } from "../support/serve-fakes.ts";

export const MB = 2 ** 20;

export function bytesOf(start, size = 100) {
  const bytes = Buffer.alloc(size);
  bytes.write(start, "latin1");
  return bytes;
}

export const png = (size) => bytesOf("\x89PNG\r\n\x1a\n", size);

/** `content` is a body, or a function that gives the response. */
export const file = (name, mimeType, content, more) => ({ name, mimeType, content, ...more });

export function serveLocally(handle) {
  const server = createServer(handle);
  onTestFinished(() => server.close().closeAllConnections());
  return listenOnLoopback(server);
}

export async function stage({ env = {}, ...services } = {}) {
  const [logged, downloaded] = [[], []];
  const log = createLog("warn", {}, (line) => logged.push(JSON.parse(line)));
  const fetch = () => Promise.reject(new Error("No request is expected"));
  const media = await createMedia({ options: {}, environment: readEnvironment(env), fetch, log, ...services });
  async function download({ name, content }, _, signal) {
    downloaded.push(name);
    return typeof content === "function" ? content(signal) : new Response(content);
  }
  async function prepare(attachments, { text = "", earlier = [], ...more } = {}) {
    const files = await media.prepare({
      fresh: [{ id: "now", text, attachments }],
      earlier: earlier.map((attachment) => ({ id: "before", text: "", attachments: [attachment] })),
      download,
      signal: new AbortController().signal,
      log,
      ...more,
    });
    return { attachments, files: [...files.values()], names: [...files.keys()].map(({ name }) => name) };
  }
  const read = async (attachment) => (await prepare([attachment])).attachments[0].reading;
  return { prepare, read, logged, downloaded };
}
