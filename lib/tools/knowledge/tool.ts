import type { Tool } from "ai";
import * as z from "zod";

const inputSchema = z.object({ query: z.string().describe("Keywords, in the documents' language") });

export const searchKnowledge = (knowledge: Record<string, string>): Tool => ({
  title: "Search knowledge",
  description: "Searches the team's documents. Cite the path and heading of each section you use.",
  inputSchema,
  metadata: { readOnly: true },
  async execute({ query }: z.infer<typeof inputSchema>) {
    const { rankSections } = await import("./rank.ts");
    const results = rankSections(knowledge, query);
    return results.length
      ? { results, suggestion: "Cite the path and heading of each section you use." }
      : { results, suggestion: "Nothing matched. Try other words.", some_paths: Object.keys(knowledge).slice(0, 30) };
  },
});
