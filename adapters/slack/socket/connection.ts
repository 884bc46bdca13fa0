import * as z from "zod";
import { loose } from "../../../lib/support/fields.ts";
import { readJson } from "../../../lib/support/parse.ts";
import { onAbort } from "../../../lib/support/time.ts";

const HELLO_WITHIN_MS = 15_000;

const frame = z.object({
  type: z.string(),
  reason: loose(z.string()),
  envelope_id: loose(z.string()),
  payload: z.unknown().optional(),
  retry_attempt: loose(z.number()),
  accepts_response_payload: loose(z.boolean()),
});

export type Envelope = z.infer<typeof frame>;

/** Resolves to the acknowledgement, or to nothing if there must be none. It must not reject. */
export type Handle = (envelope: Envelope) => Promise<{ payload?: object | undefined } | undefined>;

export interface Connection {
  /** Why it has to be replaced. It may go on working for a while. */
  ending: Promise<string>;
  /** Waits for the acknowledgements that are owed. */
  close(): Promise<void>;
}

/** Opens a socket, and resolves at Slack's hello. The runtime answers Slack's pings by itself. */
export function connect(url: string, handle: Handle, signal: AbortSignal): Promise<Connection> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const socket = new WebSocket(url);
    const ending = Promise.withResolvers<string>();
    const owed = new Set<Promise<void>>();
    let hasGreeted = false;
    let isClosing = false;

    async function close(): Promise<void> {
      clearTimeout(timer);
      stopWatching();
      await Promise.all(owed);
      // What arrived meanwhile is answered too. What arrives from now on is sent again by Slack.
      isClosing = true;
      await Promise.all(owed);
      try {
        socket.close(1000);
      } catch {
        // Some runtimes throw for a socket that never opened.
      }
    }

    function end(reason: string): void {
      ending.resolve(reason);
      if (hasGreeted) return;
      reject(new Error(`Slack's socket did not open: ${reason}`));
      void close();
    }

    async function answer(envelope: Envelope): Promise<void> {
      const ack = await handle(envelope);
      if (!ack || socket.readyState !== WebSocket.OPEN) return;
      const payload = envelope.accepts_response_payload ? ack.payload : undefined;
      socket.send(JSON.stringify({ envelope_id: envelope.envelope_id, payload }));
    }

    socket.addEventListener("message", ({ data }) => {
      const envelope = frame.safeParse(readJson(data)).data;
      if (!envelope || isClosing) return;
      if (envelope.type === "hello") {
        hasGreeted = true;
        clearTimeout(timer);
        resolve({ ending: ending.promise, close });
      } else if (envelope.type === "disconnect") end(envelope.reason ?? "disconnect");
      else if (envelope.envelope_id) {
        const answering = answer(envelope).finally(() => owed.delete(answering));
        owed.add(answering);
      }
    });
    socket.addEventListener("close", () => end("closed"));
    socket.addEventListener("error", () => end("closed"));
    const timer = setTimeout(() => end("no hello"), HELLO_WITHIN_MS);
    const stopWatching = onAbort(signal, () => end("let go"));
  });
}
