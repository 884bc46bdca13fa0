import assert from "node:assert/strict";
import { createParser } from "eventsource-parser";
import type { ChannelEvent, ChannelView, Entry, Upload } from "../web/protocol.ts";

const CHANNELS = "/api/web/workspaces/bench/channels";

export type Client = ReturnType<typeof httpClient>;

export function httpClient(origin: string, token: string) {
  async function request(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const response = await fetch(origin + path, {
      method,
      body: body instanceof Uint8Array ? (body as Uint8Array<ArrayBuffer>) : JSON.stringify(body),
      headers: { authorization: `Bearer ${token}` },
      signal,
    });
    if (!response.ok) assert.fail(`${method} ${path} got ${response.status}: ${await response.text()}`);
    return response;
  }
  async function call<Result>(method: string, path: string, body?: object): Promise<Result> {
    return JSON.parse((await (await request(method, path, body)).text()) || "null");
  }
  return { request, call };
}

/** Someone with a key to the web API. */
export async function joinWeb(origin: string, adminToken: string): Promise<Client> {
  const key = { workspaceId: "bench", name: "Bench" };
  const { token } = await httpClient(origin, adminToken).call<{ token: string }>("POST", "/api/admin/web/keys", key);
  return httpClient(origin, token);
}

/** Returns its path. The same name gives the same channel. */
export async function openChannel({ call }: Client, name: string): Promise<string> {
  return `${CHANNELS}/${(await call<{ id: string }>("POST", CHANNELS, { type: "issue", ref: name })).id}`;
}

export async function upload({ call }: Client, channel: string, name: string, data: Uint8Array): Promise<string> {
  const file = { name, mimeType: "text/plain", size: data.length };
  const { id, partBytes } = await call<Upload>("POST", `${channel}/uploads`, file);
  for (let at = 0; at < data.length; at += partBytes) {
    await call("PUT", `${channel}/uploads/${id}/parts/${at / partBytes}`, data.subarray(at, at + partBytes));
  }
  return id;
}

export async function readEvents<Event>({ body }: Response, onEvent: (event: Event) => void): Promise<void> {
  const parser = createParser({ onEvent: ({ data }) => data === "[DONE]" || onEvent(JSON.parse(data)) });
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) parser.feed(text);
}

/** Opens a channel and follows it, as the page does. It keeps the entries that come from then on. */
export async function openTab(client: Client, channel: string) {
  const { revision } = await client.call<ChannelView>("GET", channel);
  const closing = new AbortController();
  const response = await client.request("GET", `${channel}/events?after=${revision}`, undefined, closing.signal);
  const entries = new Map<string, Entry>();
  const caughtUp = Promise.withResolvers<void>();
  readEvents<ChannelEvent>(response, (event) => {
    if (event.type === "state") caughtUp.resolve();
    if (event.type === "entry") entries.set(event.entry.id, event.entry);
  }).catch(caughtUp.reject);
  await caughtUp.promise;
  return { entries, close: () => closing.abort() };
}
