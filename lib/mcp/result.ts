import * as z from "zod";
import type { ToolContext } from "../config/options.ts";
import { fromBase64 } from "../support/base64.ts";
import { loose, looseList } from "../support/fields.ts";
import { readJson } from "../support/parse.ts";
import { joinLines } from "../support/text.ts";
import { redacted } from "./redact.ts";

const word = loose(z.string());
const common = { text: word, uri: word, mimeType: word };
const block = z.object({
  ...common,
  type: z.string(),
  name: word,
  description: word,
  data: word,
  resource: loose(z.object({ ...common, blob: word })),
});
const result = z.object({
  content: looseList(block),
  structuredContent: z.unknown().optional(),
  isError: loose(z.boolean()),
});

type Block = z.infer<typeof block>;

const EXTENSIONS: Record<string, string> = { plain: "txt", mpeg: "mp3", "octet-stream": "bin", gzip: "gz" };

function fileName(uri: string | undefined, mimeType: string, fallback: string): string {
  const own = /([\w.-]{1,80}\.\w{1,8})(?:[?#]|$)/.exec(uri?.slice(-300).split("/").at(-1) ?? "")?.[1];
  const subtype = /\/(?:x-)?([\w-]{1,16})/.exec(mimeType)?.[1] ?? "octet-stream";
  return own ?? `${fallback}.${Object.hasOwn(EXTENSIONS, subtype) ? EXTENSIONS[subtype] : subtype}`;
}

function textOf({ type, text, resource, name, uri, description }: Block): string | undefined {
  if (type === "resource_link") return `[Link: ${[name, uri, description].filter(Boolean).join(", ")}]`;
  return text ?? resource?.text;
}

async function attach({ type, data, resource, ...rest }: Block, number: number, context: ToolContext) {
  const encoded = data ?? resource?.blob;
  if (encoded === undefined) return `[Content of type ${type} was left out.]`;
  const { uri, mimeType = "application/octet-stream" } = resource ?? rest;
  const name = fileName(uri, mimeType, `${resource ? "file" : type}-${number}`);
  try {
    await context.attach({ name, mimeType, data: fromBase64(encoded) });
    return `[${name} (${mimeType}) is attached to the reply.]`;
  } catch (error) {
    // The tool has run. An error here would invite the model to run it again.
    return `[${name} (${mimeType}) could not be attached: ${redacted(error, []).split("\n")[0]}]`;
  }
}

/** Servers repeat their structured result as text for older clients, or wrap their text in one field. */
function saysTheSame(text: string, data: unknown): boolean {
  const forms = [text, readJson(text)].map((form) => JSON.stringify(form));
  const values = Object.values(data ?? {});
  return [data, ...(values.length === 1 ? values : [])].some((value) => forms.includes(JSON.stringify(value)));
}

/** A `tools/call` result as text or JSON for the model. Files go to the person instead. */
export async function readResult(raw: unknown, secrets: string[], context: ToolContext): Promise<unknown> {
  const { content, structuredContent: data, isError } = result.parse(raw);
  if (isError) throw new Error(redacted(joinLines(content.map(textOf)) || "The tool failed.", secrets));

  const lines: string[] = [];
  let files = 0;
  for (const each of content) lines.push(textOf(each) ?? (await attach(each, ++files, context)));
  if (data === undefined || data === null) return joinLines(lines) || "The tool returned nothing.";
  const text = joinLines(lines.filter((line) => !saysTheSame(line, data)));
  return text ? { text, data } : data;
}
