import { expect, test } from "vitest";
import { demoModel } from "../../lib/model/demo.ts";

async function callsFor(words, names) {
  const text = `<message from="You" id="12345">\n${words}\n</message>`;
  const { stream } = await demoModel.doStream({
    prompt: [{ role: "user", content: [{ type: "text", text }] }],
    tools: names.map((name) => ({ type: "function", name, inputSchema: {} })),
  });
  const parts = await Array.fromAsync(stream);
  return parts.filter(({ type }) => type === "tool-call").map(({ toolName, input }) => [toolName, JSON.parse(input)]);
}

test("the demo model calls a demo tool on its word, with the order's number", async () => {
  expect(await callsFor("Please REFUND order 7", ["demo_refund", "demo_look_up"])).toEqual([
    ["demo_refund", { order: "7" }],
  ]);
});

test("it never calls a bot's own tools", async () => {
  expect(await callsFor("Refund and ship order 7", ["refund", "ask_user"])).toEqual([]);
});
