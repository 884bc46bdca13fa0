import type * as D from "discord-api-types/v10";
import * as z from "zod";
import type { Log } from "../../../lib/contract/host.ts";
import type { Reads } from "../../../lib/support/fields.ts";
import { readJson } from "../../../lib/support/parse.ts";
import { onAbort } from "../../../lib/support/time.ts";
import { type EventName, OP } from "../protocol.ts";

const HELLO_WITHIN_MS = 15_000;
/** An error is normally followed by a close, which has the code. Some runtimes leave it out. */
const CLOSE_AFTER_ERROR_MS = 100;
/** Closing with 1000 or 1001 would end the session. */
const KEEP_SESSION = 4900;

const frame = z.object({ op: z.number(), d: z.unknown().optional(), s: z.int().nullish(), t: z.string().nullish() });
frame satisfies Reads<typeof frame, D.GatewayReceivePayload>;
const hello = z.object({ heartbeat_interval: z.number().positive() });
hello satisfies Reads<typeof hello, D.GatewayHelloData>;

export interface Dispatch {
  name: EventName;
  seq: number;
  data: unknown;
}

export interface Ending {
  reason: "closed" | "no hello" | "no heartbeat ack" | "asked to reconnect" | "invalid session" | "let go";
  code?: number;
}

interface ConnectionOptions {
  url: string;
  signal: AbortSignal;
  log: Log;
  /** The identify or resume that answers Hello. It must not reject. */
  handshake(): Promise<D.GatewaySendPayload>;
  lastSeq(): number | null;
  onDispatch(dispatch: Dispatch): void;
}

/** Holds one socket and keeps its heartbeat. Resolves when it ends, however it does. */
export function connect({ url, signal, log, handshake, lastSeq, onDispatch }: ConnectionOptions): Promise<Ending> {
  return new Promise((resolve) => {
    signal.throwIfAborted();
    const address = new URL(url);
    address.search = "v=10&encoding=json";
    const socket = new WebSocket(address.href);
    let timer: ReturnType<typeof setTimeout> | undefined;
    let hasEnded = false;
    let awaitsAck = false;

    function schedule(ms: number, action: () => void): void {
      clearTimeout(timer);
      if (!hasEnded) timer = setTimeout(action, ms);
    }

    /** Does not wait for the closing handshake, which a dead connection never completes. */
    function end(ending: Ending): void {
      if (hasEnded) return;
      hasEnded = true;
      clearTimeout(timer);
      stopWatching();
      resolve(ending);
      try {
        socket.close(KEEP_SESSION);
      } catch {
        // Some runtimes throw for a socket that never opened.
      }
    }

    function send(payload: D.GatewaySendPayload): void {
      try {
        if (!hasEnded) socket.send(JSON.stringify(payload));
      } catch {
        // The socket is closing, and its close event is on the way.
      }
    }

    const sendHeartbeat = () => send({ op: OP.Heartbeat, d: lastSeq() });

    function beat(intervalMs: number): void {
      if (awaitsAck) end({ reason: "no heartbeat ack" });
      awaitsAck = true;
      sendHeartbeat();
      schedule(intervalMs, () => beat(intervalMs));
    }

    function onHello(data: unknown): void {
      const intervalMs = hello.safeParse(data).data?.heartbeat_interval;
      if (!intervalMs) return;
      schedule(intervalMs * Math.random(), () => beat(intervalMs));
      void handshake().then(send);
    }

    socket.addEventListener("message", ({ data }) => {
      if (hasEnded) return;
      const { op, d, s, t } = frame.safeParse(readJson(data)).data ?? {};
      if (op === undefined) log.warn("Discord sent a frame that cannot be read");
      else if (op === OP.Dispatch && s && t) onDispatch({ name: t as EventName, seq: s, data: d });
      else if (op === OP.Hello) onHello(d);
      else if (op === OP.HeartbeatAck) awaitsAck = false;
      else if (op === OP.Heartbeat) sendHeartbeat();
      else if (op === OP.Reconnect) end({ reason: "asked to reconnect" });
      else if (op === OP.InvalidSession) end({ reason: d === true ? "asked to reconnect" : "invalid session" });
    });
    socket.addEventListener("close", ({ code }) => end({ reason: "closed", code }));
    socket.addEventListener("error", () => schedule(CLOSE_AFTER_ERROR_MS, () => end({ reason: "closed" })));
    schedule(HELLO_WITHIN_MS, () => end({ reason: "no hello" }));
    const stopWatching = onAbort(signal, () => end({ reason: "let go" }));
  });
}
