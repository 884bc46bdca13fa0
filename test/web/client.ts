import { EventSourceParserStream } from "eventsource-parser/stream";

export const ADMIN_TOKEN = "the-operators-own-token";

export async function* eventsOf(response: Response) {
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) yield data === "[DONE]" ? data : JSON.parse(data);
}

/** Someone who calls the web API. `send(path, init)` gives a response, and `headers` say who they are. */
export function webClient(send, headers, workspaceId = "main") {
  const workspace = `/api/web/workspaces/${workspaceId}`;
  const client = {
    headers,
    workspace,
    general: `${workspace}/channels/general`,
    /** The same person, through another way in. */
    via: (other) => webClient(other, headers, workspaceId),
    fetch: (method, path, body?, init = {}) =>
      send(path, {
        method,
        body: body === undefined || body instanceof Uint8Array ? body : JSON.stringify(body),
        ...init,
        headers: { ...headers, ...init.headers },
      }),
    /** Returns the JSON, or throws the refusal. */
    async call(method, path, body?) {
      const response = await client.fetch(method, path, body);
      if (!response.ok) throw new Error(`${response.status} ${(await response.json()).error}`);
      return response.status === 204 ? undefined : response.json();
    },
    say: (text, more = {}, channel = client.general) =>
      client.call("POST", `${channel}/messages`, { clientId: crypto.randomUUID(), text, ...more }),
    entries: async (channel = client.general) => (await client.call("GET", channel)).entries,
    async upload(name, mimeType, bytes, channel = client.general) {
      const file = await client.call("POST", `${channel}/uploads`, { name, mimeType, size: bytes.length });
      for (let at = 0; at < bytes.length; at += file.partBytes) {
        const part = bytes.subarray(at, at + file.partBytes);
        await client.call("PUT", `${channel}/uploads/${file.id}/parts/${at / file.partBytes}`, part);
      }
      return file.id;
    },
    /** Follows a channel as a page does, connecting again whenever its stream ends. */
    follow(channel = client.general) {
      const closing = new AbortController();
      const entries = new Map();
      let state = { revision: 0 };
      let live = { id: "" };
      const tab = {
        events: [],
        connections: 0,
        state: () => state,
        entries: () =>
          [...entries.values()]
            .sort((a, b) => a.position - b.position)
            .map((entry) =>
              live.id === entry.id && live.revision === entry.revision
                ? { ...entry, text: entry.text + live.text, thinking: entry.thinking + live.thinking }
                : entry,
            ),
        reply: () => tab.entries().findLast(({ kind }) => kind === "reply"),
        close: () => closing.abort(),
      };
      async function read() {
        const { signal } = closing;
        const response = await client.fetch("GET", `${channel}/events?after=${state.revision}`, undefined, { signal });
        tab.connections++;
        tab.status = response.status;
        const body = response.body.pipeThrough(new TransformStream(), { signal });
        for await (const event of eventsOf(new Response(body))) {
          tab.events.push(event);
          if (event.type === "entry") entries.set(event.entry.id, event.entry);
          if (event.type === "removed") entries.delete(event.id);
          if (event.type === "live") live = event;
          if (event.type === "state") state = event;
        }
      }
      void (async () => {
        while (!closing.signal.aborted) {
          await read().catch(() => {});
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
      })();
      return tab;
    },
  };
  return client;
}

/** Has the operator invite someone, who joins and opens the list of channels. */
export async function joinWeb(send, name, invite = {}) {
  const operator = webClient(send, { authorization: `Bearer ${ADMIN_TOKEN}` });
  const { url } = await operator.call("POST", "/api/admin/web/invites", invite);
  const response = await webClient(send, {}).fetch("POST", "/api/web/join", { invite: url.split("=")[1], name });
  const { user, workspaces } = await response.json();
  const client = webClient(send, { cookie: response.headers.get("set-cookie").split(";")[0] }, workspaces[0].id);
  await client.call("GET", `${client.workspace}/channels`);
  return Object.assign(client, { id: user.id });
}
