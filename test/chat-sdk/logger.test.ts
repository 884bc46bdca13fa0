import { expect, test } from "vitest";
import { createChatInstance } from "../../adapters/chat-sdk/chat-instance.ts";
import { createLog } from "../../lib/support/log.ts";

test("an adapter's log line keeps its error, and not the request that the error carries", () => {
  const lines = [];
  const log = createLog("debug", {}, (line) => lines.push(JSON.parse(line)));
  const logger = createChatInstance({}, { name: "teams", log }).getLogger("api");
  const error = Object.assign(new Error("Bad Gateway"), { request: { body: "my salary" } });
  error.request.error = error;

  logger.error("The post failed", { error, text: "my salary" });
  logger.warn("The edit failed", error);
  logger.debug("A webhook came", { body: "my salary" }, null);

  expect(lines.map(({ adapter, message, error }) => [adapter, message, error?.message])).toEqual([
    ["api", "The post failed", "Bad Gateway"],
    ["api", "The edit failed", "Bad Gateway"],
    ["api", "A webhook came", undefined],
  ]);
  expect(JSON.stringify(lines)).not.toContain("salary");
});
