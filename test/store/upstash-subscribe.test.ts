import * as fc from "fast-check";
import { expect, test } from "vitest";
import { subscribe } from "../../lib/store/redis/upstash-subscribe.ts";

const TOPIC = "threadline:production:a.47.b";

test("each line of a subscription counts, with or without blank lines, wherever the bytes are cut", async () => {
  const messages = fc.array(fc.json().map((json) => `${json},😀\u2028`));
  await fc.assert(
    fc.asyncProperty(
      messages,
      fc.constantFrom("\n", "\n\n"),
      fc.integer({ min: 1, max: 99 }),
      async (sent, gap, size) => {
        const lines = [`subscribe,${TOPIC},1`, ...sent.map((each) => `message,${TOPIC},${each}`)];
        const bytes = new TextEncoder().encode(lines.map((line) => `data: ${line}${gap}`).join(""));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.slice(at * size, (at + 1) * size),
        );
        const heard = [];
        await subscribe(async () => new Response(ReadableStream.from(chunks)), "http://127.0.0.1:1", "token", TOPIC, {
          onReady: () => heard.push("ready"),
          onMessage: (message) => heard.push(message),
          signal: new AbortController().signal,
        });
        expect(heard).toEqual(["ready", ...sent]);
      },
    ),
    { seed: 2, numRuns: 40 },
  );
});
