import { expect } from "vitest";

function parse(content) {
  try {
    return JSON.parse(content);
  } catch {
    return content;
  }
}

/** Sends a message whose answer makes these `[name, input]` calls, and returns what the model got for each. */
export async function callTools(world, sent, calls, meanwhile = () => {}) {
  const first = world.model.calls.length;
  const toolCalls = calls.map(([name, input]) => ({ name, input }));
  world.model.script = (_, index) => (index === first ? { toolCalls } : { text: "Done." });
  await world.ask(sent);
  await meanwhile();
  world.model.script = {};
  const results = world.model.calls[first + 1].body.messages.filter(({ role }) => role === "tool");
  expect(results).toHaveLength(calls.length);
  return results.map(({ content }) => parse(content));
}

export const callTool = async (world, sent, name, input) => (await callTools(world, sent, [[name, input]]))[0];
