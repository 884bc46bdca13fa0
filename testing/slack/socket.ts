import { readJson } from "../../lib/support/parse.ts";
import type { Sent } from "../platform/types.ts";
import { type Fields, isFields, randomHex } from "../platform/values.ts";
import type { App } from "./workspace.ts";

/** One WebSocket, as whatever serves it hands it over. Closing without a code cuts it. */
interface Wire {
  url: string;
  send(text: string): void;
  close(code?: number): void;
}

const ACK_WITHIN_MS = 3000;

async function envelopeOf(webhook: Request): Promise<Fields> {
  const body = await webhook.text();
  if (webhook.headers.get("content-type") === "application/json") {
    const retry = Number(webhook.headers.get("x-slack-retry-num"));
    return { type: "events_api", payload: readJson(body), accepts_response_payload: false, retry_attempt: retry };
  }
  const { payload, ...fields } = Object.fromEntries(new URLSearchParams(body));
  return payload
    ? { type: "interactive", payload: readJson(payload), accepts_response_payload: false }
    : { type: "slash_commands", payload: fields, accepts_response_payload: true };
}

export type FakeSocket = ReturnType<typeof createSlackSocket>;

/** Slack's end of Socket Mode. Whoever serves it sets `url`, and hands each WebSocket to `accept`. */
export function createSlackSocket(app: App) {
  const tickets = new Set<string>();
  const wires = new Set<Wire>();
  const waiting = new Map<string, { wire: Wire; resolve(ack?: Fields): void }>();

  /** Resolves to the acknowledgement, or to nothing if none comes in time. */
  function send(envelope: Fields): Promise<Fields | undefined> {
    const wire = [...wires].at(-1);
    if (!wire) return Promise.resolve(undefined);
    const id = crypto.randomUUID();
    const { promise, resolve } = Promise.withResolvers<Fields | undefined>();
    const timer = setTimeout(resolve, ACK_WITHIN_MS);
    waiting.set(id, { wire, resolve });
    wire.send(JSON.stringify({ envelope_id: id, ...envelope }));
    return promise.finally(() => {
      clearTimeout(timer);
      waiting.delete(id);
    });
  }

  const socket = {
    url: "ws://127.0.0.1:1",
    /** How many sockets are open, and how many there have been. */
    connections: () => wires.size,
    opened: 0,
    send,

    /** What `apps.connections.open` gives. Each address works once. */
    issueUrl(): string {
      const ticket = randomHex(24);
      tickets.add(ticket);
      return `${socket.url}/link/?ticket=${ticket}`;
    },

    accept(wire: Wire) {
      if (tickets.delete(new URL(wire.url, socket.url).searchParams.get("ticket") ?? "")) {
        wires.add(wire);
        socket.opened++;
        wire.send(JSON.stringify({ type: "hello", num_connections: wires.size, connection_info: { app_id: app.id } }));
      } else wire.close(1008);
      return {
        receive(text: string): void {
          const ack = readJson(text);
          if (!isFields(ack)) return;
          const envelope = waiting.get(String(ack.envelope_id));
          if (envelope?.wire === wire) envelope.resolve(ack);
        },
        closed: (_code?: number) => void wires.delete(wire),
      };
    },

    /** Sends what a person did over the newest socket, and says for each envelope whether it was acknowledged. */
    async deliver(sent: Sent, options?: { retry?: number }): Promise<boolean[]> {
      const envelopes = await Promise.all((await sent.webhooks(options)).map(envelopeOf));
      return Promise.all(
        envelopes.map(async (envelope) => {
          const ack = await send(envelope);
          if (ack?.payload && envelope.accepts_response_payload) await sent.acknowledge(Response.json(ack.payload));
          return Boolean(ack);
        }),
      );
    },

    /** Tells each socket that it is about to be closed, and leaves it open for now. */
    disconnect(reason: "warning" | "refresh_requested" | "link_disabled"): void {
      for (const wire of wires) wire.send(JSON.stringify({ type: "disconnect", reason }));
    },

    cut(): void {
      for (const wire of wires) wire.close();
    },
  };
  return socket;
}
