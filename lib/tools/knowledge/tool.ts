import type { Tool } from "ai";
import * as z from "zod";
import type { BotOptions } from "../../config/options.ts";
import { httpUrl } from "../../support/fields.ts";
import type { Section } from "./sections.ts";

const inputSchema = z.object({ query: z.string().describe("A few keywords, in the documents' language") });

const HOW_TO_CITE =
  "Link to the url of each section you use. One without a url cannot be opened: name its heading, and make up no link.";
const NOTHING_FITS = "No section fits. Try fewer or other words, or say that the documents do not cover it.";

export interface Library {
  knowledge: Record<string, string>;
  knowledgeUrl?: BotOptions["knowledgeUrl"];
}

/** Where people can open a section, if anywhere. */
function urlOf({ path, url: own, anchor }: Section, { knowledgeUrl }: Library): string | undefined {
  const given = httpUrl.safeParse(own).data ?? httpUrl.safeParse(knowledgeUrl?.(path)).data;
  if (!given) return undefined;
  const url = new URL(given);
  url.hash ||= anchor;
  // A bracket would end a Markdown link.
  return url.href.replaceAll("(", "%28").replaceAll(")", "%29");
}

/** Nothing of a document outside `paths` is searched or named. */
export const searchKnowledge = (library: Library, paths: Set<string>): Tool => ({
  title: "Search knowledge",
  description: "Searches the team's documents. Cite the sections you use.",
  inputSchema,
  metadata: { readOnly: true },
  async execute({ query }: z.infer<typeof inputSchema>) {
    const { rankSections } = await import("./rank.ts");
    const results = rankSections(library.knowledge, paths, query).map((section) => {
      const { path, heading, text } = section;
      return { path, heading, url: urlOf(section, library), text };
    });
    return results.length
      ? { results, suggestion: HOW_TO_CITE }
      : { results, suggestion: NOTHING_FITS, some_paths: [...paths].slice(0, 30) };
  },
});
