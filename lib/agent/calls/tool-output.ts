import { convertDataContentToBase64String, type Tool } from "ai";
import { hasFiles, outputText, type ToolOutput } from "../../store/run.ts";
import { clip } from "../../support/text.ts";

/** About 8,000 tokens. */
export const MAX_RESULT_CHARS = 32_000;
/** What 5 MB are in base64, which is the most that Anthropic takes of an image. */
const MAX_FILE_CHARS = 7_000_000;

type OutputPart = Extract<ToolOutput, { type: "content" }>["value"][number];

/** JSON cannot hold bytes or a `URL`, and a result has to be stored. */
function storable(part: OutputPart): OutputPart {
  if (part.type !== "file") return part;
  if (part.data.type === "url") return { type: "file-url", url: String(part.data.url), mediaType: part.mediaType };
  const given = typeof part.data === "object" && "type" in part.data ? part.data : { type: "data", data: part.data };
  if (!("data" in given)) return part;
  const data = convertDataContentToBase64String(given.data);
  if (data.length > MAX_FILE_CHARS)
    return { type: "text", text: `[A file (${part.mediaType}) was too large to show.]` };
  return { ...part, data: { type: "data", data } };
}

/** A tool's result as the model gets it. */
export async function toOutput(
  tool: Tool | undefined,
  { toolCallId, input, output }: { toolCallId: string; input: unknown; output: unknown },
): Promise<ToolOutput> {
  const own = await tool?.toModelOutput?.({ toolCallId, input, output });
  if (own) return own.type === "content" ? { ...own, value: own.value.map(storable) } : own;
  return typeof output === "string"
    ? { type: "text", value: output }
    : { type: "json", value: (output ?? null) as never };
}

export function cutForModel(output: ToolOutput): ToolOutput {
  const text = outputText(output);
  if (text.length <= MAX_RESULT_CHARS) return output;
  const value = `${clip(text, MAX_RESULT_CHARS)}\n[Cut: these are the first ${MAX_RESULT_CHARS} of ${text.length} characters.]`;
  if (output.type === "content" && hasFiles(output))
    return { ...output, value: [{ type: "text", text: value }, ...output.value.filter(({ type }) => type !== "text")] };
  return { type: output.type.startsWith("error") ? "error-text" : "text", value };
}
