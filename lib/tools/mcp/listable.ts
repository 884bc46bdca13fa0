import * as z from "zod";
import { loose, looseList } from "../../support/fields.ts";

const word = loose(z.string());
const anyFields = z.looseObject({});
const tool = z.object({
  name: z.string(),
  title: word,
  description: word,
  // PHP writes an empty object as `[]`.
  inputSchema: z.looseObject({ properties: loose(anyFields) }).catch({}),
  annotations: loose(z.object({ title: word, readOnlyHint: loose(z.boolean()) })),
});

/** A page of `tools/list` that the SDK accepts. It would refuse all of a server's tools for one field of one. */
export const listable = (page: Record<string, unknown>) =>
  Array.isArray(page.tools)
    ? { ...page, tools: looseList(tool).parse(page.tools), nextCursor: word.parse(page.nextCursor) }
    : page;
