import type { Tool } from "ai";
import * as z from "zod";
import { scopeOf } from "../scope.ts";

const inputSchema = z.object({ query: z.string().describe("Keywords, in the documents' language") });

export const searchKnowledge: Tool = {
  title: "Search knowledge",
  description: "Searches the team's documents. Cite the path and heading of each section you use.",
  inputSchema,
  metadata: { readOnly: true },
  async execute({ query }: z.infer<typeof inputSchema>, { context }) {
    const { rankSections } = await import("./rank.ts");
    const { knowledge = {} } = scopeOf(context);
    const results = rankSections(knowledge, query);
    return results.length
      ? { results, suggestion: "Cite the path and heading of each section you use." }
      : { results, suggestion: "Nothing matched. Try other words.", some_paths: Object.keys(knowledge).slice(0, 30) };
  },
};
