import { toolSearch } from "ai";
import { expect } from "vitest";
import { BUILT_IN, calls, offered, openCards, recorded } from "../support/tools.ts";
import { MCP_URL, test } from "../support/world.ts";

const filler = "It does a thing. ".repeat(30);
const remote = Array.from({ length: 120 }, (_, index) => ({
  name: `action${index}`,
  description: `${index === 77 ? "Rotates certificates." : ""} ${filler}`,
  annotations: { readOnlyHint: index !== 77 },
  run: () => `ran ${index}`,
}));
const inTurn =
  (...scripts) =>
  (_, index) =>
    scripts[index] ?? { text: "Done." };

async function connected(start, agent = {}) {
  const world = await start({ env: { MCP_URL }, agent: { tools: { refund: recorded().tool }, ...agent } });
  world.mcp.tools = remote;
  return world;
}

test("many MCP tools are named, found by search, and keep their approvals", async ({ start }) => {
  const world = await connected(start);
  world.model.script = inTurn(calls("search_tools", { query: "certificates" }), calls("mcp_action77", {}));
  const sent = world.slack.mention("Rotate them");
  await world.ask(sent);
  const [first, second] = world.model.calls.map(({ body }) => body.tools.map((each) => each.function.name));
  expect([first, second.filter((name) => !first.includes(name))]).toEqual([
    ["refund", "ask_user", ...BUILT_IN, "search_tools"],
    ["mcp_action77"],
  ]);
  expect(JSON.stringify(world.model.calls[0].body.tools).match(/mcp_action\d+/g)).toHaveLength(120);
  expect(world.mcp.calls).toEqual([]);
  await world.ask(world.slack.click(openCards(world.slack, sent)[0], "Approve"));
  expect([world.lastPrompt().endsWith("ran 77"), offered(world).includes("mcp_action77")]).toEqual([true, true]);
});

test("a tool can be called by its name alone, but a search never finds what a rule has removed", async ({ start }) => {
  const world = await connected(start, { toolRules: { mcp_action77: false } });
  world.model.script = inTurn(calls("mcp_action5", {}), calls("search_tools", { query: "certificates action77" }));
  await world.ask(world.slack.mention("Go"));
  expect(world.lastPrompt()).toMatch(/ran 5\n\{"tools":\[\]\}$/);
});

test("an agent's own toolSearch ranks its own deferred tools", async ({ start }) => {
  const tools = {
    find: toolSearch({ search: () => ["b"] }),
    a: recorded({ deferLoading: true }).tool,
    b: recorded({ deferLoading: true }).tool,
  };
  const world = await start({ agent: { tools, askUser: false } });
  world.model.script = inTurn(calls("find", { query: "a" }));
  await world.ask(world.slack.dm("Go"));
  expect(world.model.calls.map(({ body }) => body.tools.map((each) => each.function.name))).toEqual([
    ["find", ...BUILT_IN],
    ["find", "b", ...BUILT_IN],
  ]);
});
