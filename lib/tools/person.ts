import type { Tool } from "ai";
import * as z from "zod";
import { clip } from "../support/text.ts";
import { isInternal } from "./reach.ts";
import type { Scope } from "./scope.ts";

const MAX_PEOPLE = 10;

const inputSchema = z.object({ who: z.string().trim().min(1).max(200).describe("A name, a handle or a mention") });

export const lookUpPerson = (scope: Scope): Tool => ({
  title: "Look up a person",
  description: "Finds people in this workspace, with their profiles.",
  inputSchema,
  metadata: { readOnly: true },
  async execute({ who }: z.infer<typeof inputSchema>) {
    const { adapter, question, mayBeRead } = scope;
    if (!(await isInternal(scope, question))) return "People cannot be looked up from this conversation.";
    const wanted = /<@!?(\w+)[|>]/.exec(who)?.[1] ?? who.replace(/^@/, "").trim();
    const found = wanted ? ((await adapter.directory?.people?.(question, wanted, MAX_PEOPLE + 1)) ?? []) : [];
    if (!found.length) return "Nobody of that name is in this workspace.";
    const people = found.slice(0, MAX_PEOPLE).map(async ({ userId, title, status, ...person }) => ({
      mention: `<@${userId}>`,
      ...person,
      // These are the person's own words.
      ...((title || status) &&
        (await mayBeRead({ userId, isBot: person.isBot, isExternal: false })) && {
          title: title && clip(title, 200),
          status: status && clip(status, 200),
        }),
    }));
    return { people: await Promise.all(people), has_more: found.length > MAX_PEOPLE || undefined };
  },
});
