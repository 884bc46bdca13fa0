import type { JSONValue, Tool } from "ai";
import * as z from "zod";
import type { ToolContext } from "../../config/options.ts";
import { typeOfBytes } from "../../files/types.ts";
import { fromBase64, toBase64 } from "../../support/bytes.ts";
import { loose, looseList } from "../../support/fields.ts";
import { readJson } from "../../support/parse.ts";
import { joinLines } from "../../support/text.ts";
import { redacted } from "./account.ts";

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

/** Those that Anthropic, OpenAI and Google all take. */
const imageType = z.enum(["image/png", "image/jpeg", "image/webp"]);
const image = z.object({ mediaType: imageType, data: z.string() });
const illustrated = z.strictObject({ text: z.string(), images: z.array(image).min(1) });
const MAX_IMAGES = 8;
/** In base64 this is Anthropic's limit for one image. It holds for all of a result, which is stored with its run. */
const MAX_IMAGE_BYTES = 3.75 * 2 ** 20;

type Image = z.infer<typeof image>;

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

/** The type is read from the bytes, as a provider refuses an image that is not what it is said to be. */
function imageOf(bytes: Uint8Array, shown: Image[]): Image | undefined {
  const { data: mediaType } = imageType.safeParse(typeOfBytes(bytes, false));
  const total = shown.reduce((sum, { data }) => sum + data.length * 0.75, bytes.length);
  const fits = shown.length < MAX_IMAGES && total <= MAX_IMAGE_BYTES;
  return mediaType && fits ? { mediaType, data: toBase64(bytes) } : undefined;
}

/** Gives a file to the person, and adds it to `images` if the model can see it. Returns the model's note of it. */
async function attach({ type, data, resource, ...rest }: Block, number: number, context: ToolContext, images: Image[]) {
  const encoded = data ?? resource?.blob;
  if (encoded === undefined) return `[Content of type ${type} was left out.]`;
  const { uri, mimeType = "application/octet-stream" } = resource ?? rest;
  const name = fileName(uri, mimeType, `${resource ? "file" : type}-${number}`);
  try {
    const bytes = fromBase64(encoded);
    const seen = imageOf(bytes, images);
    if (seen) images.push(seen);
    await context.attach({ name, mimeType, data: bytes });
    const isUnseen = !seen && mimeType.startsWith("image/");
    return `[${name} (${mimeType}) is attached to the reply.${isUnseen ? " You cannot see it." : ""}]`;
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

/** A `tools/call` result as text, JSON, or text with images. Its files go to the person. */
export async function readResult(raw: unknown, secrets: string[], context: ToolContext): Promise<unknown> {
  const { content, structuredContent: data, isError } = result.parse(raw);
  if (isError) throw new Error(redacted(joinLines(content.map(textOf)) || "The tool failed.", secrets));

  const lines: string[] = [];
  const images: Image[] = [];
  let files = 0;
  for (const each of content) lines.push(textOf(each) ?? (await attach(each, ++files, context, images)));
  if (data === undefined || data === null) {
    const text = joinLines(lines) || "The tool returned nothing.";
    return images.length ? { text, images } : text;
  }
  const text = joinLines(lines.filter((line) => !saysTheSame(line, data)));
  if (images.length) return { text: joinLines([text, JSON.stringify(data)]), images };
  return text ? { text, data } : data;
}

export const toModelOutput: NonNullable<Tool["toModelOutput"]> = ({ output }) => {
  if (typeof output === "string") return { type: "text", value: output };
  const { data: found } = illustrated.safeParse(output);
  if (!found) return { type: "json", value: output as JSONValue };
  const files = found.images.map(
    ({ mediaType, data }) => ({ type: "file", mediaType, data: { type: "data", data } }) as const,
  );
  return { type: "content", value: [{ type: "text", text: found.text }, ...files] };
};
