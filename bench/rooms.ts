// One way to talk to the bot through each of its interfaces.
import assert from "node:assert/strict";
import type { UIMessageChunk } from "ai";
import { nodeFetch } from "../lib/hosts/node/fetch.ts";
import type { FakePlatform, Sent } from "../testing/index.ts";
import { type Client, openChannel, openTab, readEvents, upload } from "./web-client.ts";

/** What was prepared, so that signing is not timed. */
export type Send = () => Promise<unknown>;

export interface Room {
  write(text: string, file?: Uint8Array): Promise<Send>;
  /** What the bot shows in answer to the last message. */
  shown(): string;
}

export interface InteractiveRoom extends Room {
  /** Nothing, until a tool waits for approval. */
  approval(): Promise<Send> | undefined;
  stop(): Promise<Send>;
  close(): void;
}

const FILE_NAME = "build.log";

export async function signed(origin: string, sent: Sent): Promise<Send> {
  const posts = (await sent.webhooks()).map(async (request) => {
    const init = { method: "POST", headers: request.headers, body: await request.text() };
    return async () => {
      const response = await nodeFetch(origin + new URL(request.url).pathname, init);
      const body = await response.text();
      // A platform sends it again, which the bot must take in its stride.
      if (response.status === 503) return (await signed(origin, sent))();
      assert.equal(response.status, 200, body);
      await sent.acknowledge(new Response(body, { headers: { "content-type": "application/json" } }));
    };
  });
  const ready = await Promise.all(posts);
  return () => Promise.all(ready.map((post) => post()));
}

/** A conversation that begins with a mention, a DM or a command, and goes on with replies. */
export function platformRoom(
  origin: string,
  platform: FakePlatform,
  opening: "mention" | "dm" | "command" = "mention",
  user?: string,
): InteractiveRoom {
  let first: Sent | undefined;
  let earlier = 0;
  const messages = () => (first ? platform.botMessages(first).slice(earlier) : []);
  return {
    write(text, data) {
      const options = { user, files: data && [{ name: FILE_NAME, mimeType: "text/plain", data }] };
      const sent = first ? platform.reply(first, text, options) : platform[opening](text, options);
      first ??= sent;
      earlier = platform.botMessages(first).length;
      return signed(origin, sent);
    },
    shown: () =>
      messages()
        .map(({ text }) => text)
        .join("\n"),
    approval() {
      const card = messages().find(({ buttons }) => buttons.includes("Approve"));
      return card && signed(origin, platform.click(card, "Approve", { user, manager: true }));
    },
    stop: () => signed(origin, platform.reply(first as Sent, "stop", { user })),
    close() {},
  };
}

/** A channel of web chat, with a tab that watches it. */
export async function channelRoom(client: Client, name: string = crypto.randomUUID()): Promise<InteractiveRoom> {
  const channel = await openChannel(client, name);
  const { entries, close } = await openTab(client, channel);
  const post = (path: string, body?: object) =>
    client.call("POST", `${channel}/${path}`, { clientId: crypto.randomUUID(), ...body });
  const replies = () => [...entries.values()].filter((entry) => entry.kind === "reply");
  return {
    write: async (text, data) => async () => {
      entries.clear();
      await post("messages", { text, fileIds: data ? [await upload(client, channel, FILE_NAME, data)] : [] });
    },
    shown: () => replies().at(-1)?.text ?? "",
    approval() {
      const reply = replies().find(({ status }) => status === "waiting_for_user");
      const request = reply?.parts.find((part) => part.type === "confirmation");
      return request && Promise.resolve(() => post(`requests/${request.requestId}`, { approve: true }));
    },
    stop: async () => () => post("stop"),
    close,
  };
}

/** `POST /api/chat`, answered as JSON, or as the stream that `useChat` reads. */
export function chatRoom(client: Client, form: "json" | "stream"): Room {
  const conversationId = crypto.randomUUID();
  let shown = "";
  return {
    write: async (text) => async () => {
      shown = "";
      const message = form === "json" ? text : { role: "user", parts: [{ type: "text", text }] };
      const response = await client.request("POST", "/api/chat", { conversationId, message });
      if (form === "json") shown = (await response.json()).reply.text;
      else {
        await readEvents<UIMessageChunk>(response, (chunk) => {
          if (chunk.type === "text-delta") shown += chunk.delta;
        });
      }
    },
    shown: () => shown,
  };
}
