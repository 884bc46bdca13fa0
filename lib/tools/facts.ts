import type { Tool } from "ai";
import * as z from "zod";
import type { Scope } from "./scope.ts";

export const factInput = z.object({ fact: z.string().trim().min(1).max(300) });
export const forgetInput = z.object({ id: z.int().min(0).describe("From <facts>") });

// Both have the same effect when they run twice.

export const remember = ({ facts, factScope }: Scope): Tool => ({
  title: "Remember",
  description: "Keeps one lasting fact about the speaker, when they ask or it will clearly help later.",
  inputSchema: factInput,
  metadata: { readOnly: true },
  async execute(input: z.infer<typeof factInput>) {
    await facts.remember(factScope, input.fact.replace(/\s+/g, " "));
    return "Remembered.";
  },
});

export const forget = ({ facts, factScope }: Scope): Tool => ({
  title: "Forget",
  description: "Deletes a remembered fact.",
  inputSchema: forgetInput,
  metadata: { readOnly: true },
  async execute({ id }: z.infer<typeof forgetInput>) {
    return (await facts.forget(factScope, id)) ? "Forgotten." : "There is no such fact.";
  },
});
