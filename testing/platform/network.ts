import { sleep, unlessAborted } from "../../lib/support/time.ts";
import type { ApiCall, Disturbance, Fault } from "./types.ts";

/** The faults that each platform words in its own way. */
export type Refusal = Exclude<Fault, { drop: string } | { delayMs: number }>;

export interface Exchange {
  call: ApiCall;
  signal: AbortSignal;
  perform(): Response;
  refuse(refusal: Refusal): Response;
}

/** The way between a client and a fake API: it logs each call and lets a test break it. */
export function createNetwork() {
  const calls: ApiCall[] = [];
  let disturbance: Disturbance | undefined;

  async function carry({ call, signal, perform, refuse }: Exchange): Promise<Response> {
    signal.throwIfAborted();
    calls.push(call);
    const fault = disturbance?.(call);
    if (!fault) return perform();
    if ("delayMs" in fault) {
      // A server finishes a slow call even though its client has stopped waiting.
      const finished = sleep(fault.delayMs).then(perform);
      return unlessAborted(finished, signal);
    }
    if (!("drop" in fault)) return refuse(fault);
    if (fault.drop === "response") perform();
    call.error = "dropped";
    throw new TypeError("fetch failed", { cause: new Error(`The ${fault.drop} was dropped`) });
  }

  function disturb(next?: Disturbance): void {
    disturbance = next;
  }

  return { calls, carry, disturb };
}

export type Network = ReturnType<typeof createNetwork>;
