import { createParser } from "eventsource-parser";
import type { ChannelEvent } from "../../protocol.ts";
import { ApiError, fetchOk } from "../api.ts";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;
/** The server sends a comment more often than this, so a stream that is silent for so long has died unnoticed. */
const SILENCE_MS = 10_000;

interface Follower {
  /** Where to take the stream up. */
  url(): string;
  onEvent(event: ChannelEvent): void;
  onOffline(): void;
  /** The person may no longer read the channel, or it is gone. Nothing follows this. */
  onRefused(error: ApiError): void;
}

/** Reads one connection to its end. `EventSource` cannot send a token. */
async function read(url: string, stop: AbortSignal, onEvent: Follower["onEvent"]): Promise<void> {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let timer = watch();
  try {
    const { body } = await fetchOk(url, { signal: AbortSignal.any([stop, silence.signal]), cache: "no-store" });
    const parser = createParser({ onEvent: ({ data }) => data && !stop.aborted && onEvent(JSON.parse(data)) });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      clearTimeout(timer);
      timer = watch();
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}

/** Ends early when the network comes back. */
function pause(ms: number): Promise<unknown> {
  const signal = AbortSignal.timeout(ms);
  return new Promise((resolve) => {
    addEventListener("online", resolve, { signal });
    signal.addEventListener("abort", resolve);
  });
}

/** Follows a channel until `stop`, connecting again whenever the stream ends. */
export async function follow(follower: Follower, stop: AbortSignal): Promise<void> {
  for (let failures = 0; !stop.aborted; ) {
    const startedAt = Date.now();
    failures++;
    try {
      await read(follower.url(), stop, (event) => {
        if (event.type === "state") failures = 0;
        follower.onEvent(event);
      });
    } catch (error) {
      if (error instanceof ApiError && [401, 403, 404].includes(error.status)) return follower.onRefused(error);
      // The silence has lasted long enough to be told.
      if (error instanceof DOMException && error.name === "AbortError") failures ||= 1;
    }
    if (stop.aborted) return;
    if (failures > 0) follower.onOffline();
    // At random within a range, so that tabs which lost the same server do not come back together.
    const backOff = Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS) * (0.5 + Math.random() / 2);
    await pause(Math.ceil(failures > 0 ? backOff : Math.max(0, startedAt + backOff - Date.now())));
  }
}
