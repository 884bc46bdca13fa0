import type { Tool } from "ai";
import * as z from "zod";
import { scopeOf } from "./scope.ts";

const fact = z.object({ fact: z.string().trim().min(1).max(300) });
const choice = z.object({ id: z.int().min(0).describe("From <facts>") });

// Both have the same effect when they run twice.

export const remember: Tool = {
  title: "Remember",
  description: "Keeps one lasting fact about the speaker, when they ask or it will clearly help later.",
  inputSchema: fact,
  metadata: { readOnly: true },
  async execute(input: z.infer<typeof fact>, { context }) {
    const { facts, factScope } = scopeOf(context);
    await facts.remember(factScope, input.fact.replace(/\s+/g, " "));
    return "Remembered.";
  },
};

export const forget: Tool = {
  title: "Forget",
  description: "Deletes a remembered fact.",
  inputSchema: choice,
  metadata: { readOnly: true },
  async execute({ id }: z.infer<typeof choice>, { context }) {
    const { facts, factScope } = scopeOf(context);
    return (await facts.forget(factScope, id)) ? "Forgotten." : "There is no such fact.";
  },
};
