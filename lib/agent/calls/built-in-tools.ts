import type { Tool } from "ai";
import * as z from "zod";
import type { Agent } from "../../config/agents.ts";

const question = z.object({
  question: z.string().trim().min(1).max(1500),
  choices: z.array(z.string().trim().min(1).max(75)).max(10).default([]),
});

export const ASK_USER: Tool = {
  description:
    "Asks the person a question with a button for each choice, and waits. They may also type another answer. It cannot give approval.",
  inputSchema: question,
};

const task = z.object({
  task: z.string().min(1).describe("All that it needs to know. It cannot see the conversation."),
});

export const delegation = (agent: Agent | undefined): Tool => ({
  title: agent?.name,
  description: `Gives a task to the agent ${agent?.name}, and returns its answer. ${agent?.description ?? ""}`.trim(),
  inputSchema: task,
});

const place = z.object({ id: z.string(), offset: z.int().min(0).default(0).describe("In characters") });

export type ResultPlace = z.infer<typeof place>;

export const READ_RESULT_TOOL: Tool = {
  title: "Read an earlier result",
  description: "Gives a tool's result that was shortened, without running the tool again.",
  inputSchema: place,
  metadata: { readOnly: true },
};
