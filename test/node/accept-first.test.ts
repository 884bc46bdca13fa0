import { once } from "node:events";
import { createServer, get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { acceptFirst } from "../../lib/hosts/node/accept-first.ts";
import { listenOnLoopback } from "../support/serve-fakes.ts";

/** How many of 50 connections that came at once had been accepted when the first request was served. */
async function acceptedBeforeServing(longestMs) {
  const counts = [];
  let accepted = 0;
  const server = createServer(async (_request, response) => {
    await whileAccepting();
    counts.push(accepted);
    response.end();
  }).on("connection", () => accepted++);
  const whileAccepting = acceptFirst(server, longestMs);
  const url = await listenOnLoopback(server);
  onTestFinished(() => server.close().closeAllConnections());
  await Promise.all(Array.from({ length: 50 }, () => once(get(url, { agent: false }), "response")));
  expect(counts).toHaveLength(50);
  return counts[0];
}

test("a burst's connections are all accepted before the first is served", async () => {
  expect(await acceptedBeforeServing(20_000)).toBe(50);
});

// Windows accepts several connections a round.
test.skipIf(process.platform === "win32")(
  "requests are served at the time limit, though connections wait",
  async () => {
    expect(await acceptedBeforeServing(0)).toBeLessThan(50);
  },
);
