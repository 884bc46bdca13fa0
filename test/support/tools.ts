import { tool } from "ai";
import * as z from "zod";

export const STRANGER = { slack: "U0STRANGER", discord: "1200000000000000009" };
export const ROLE = { slack: "SOPS", discord: "1200000000000000077" };

/** How each platform's default approver clicks. */
export const AS_APPROVER = { slack: {}, discord: { manager: true } };

/** A tool that records its runs. */
export function recorded(options = {}, result = ({ order }) => `refunded ${order}`) {
  const runs = [];
  const execute = (input, { context }) => {
    runs.push({ ...input, context });
    return result(input, context);
  };
  return { runs, tool: tool({ inputSchema: z.object({ order: z.string() }), execute, ...options }) };
}

export const calls = (name, ...inputs) => ({ text: "", toolCalls: inputs.map((input) => ({ name, input })) });

const isOvertaken = (result) => result?.includes("has written again");

/** What a model says that stands by its last calls, if a newer message has overtaken them. */
export function callAgain(messages) {
  if (!isOvertaken(messages.findLast(({ role }) => role === "tool")?.content)) return undefined;
  const made = messages.findLast((message) => message.tool_calls).tool_calls.map((call) => call.function);
  return { text: "", toolCalls: made.map(({ name, arguments: input }) => ({ name, input: JSON.parse(input) })) };
}

/** A model that makes these calls for each new message that says "call", and then repeats the tools' results. */
export const callThenReport =
  (script) =>
  ({ body: { messages } }) => {
    const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const again = callAgain(messages);
    if (again) return again;
    if (results.length) return { text: `Result: ${results.filter((each) => !isOvertaken(each)).join(" | ")}` };
    return messages.at(-1).content.includes("call") ? script : { text: "Just talk." };
  };

export const openCards = (platform, where) => platform.botMessages(where).filter(({ buttons }) => buttons.length);

/** What every agent is offered by default, after its own tools and `ask_user`. */
export const BUILT_IN = ["remember", "forget", "search_history", "read_conversation", "schedule"];

export const offered = (world) => world.model.calls.at(-1).body.tools?.map((each) => each.function.name);
