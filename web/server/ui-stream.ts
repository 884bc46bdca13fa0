import type { UIMessageChunk } from "ai";
import type { SourcePart } from "../../lib/contract/reply.ts";
import { flatParts, pageOf, sourceName, sourcesIn, stepsIn } from "../parts.ts";
import type { Answer, Reply } from "./answer.ts";

type Prose = { type: "text" | "reasoning"; text: string };
/** What an answer holds, by a key that stays the same as it grows. A list of chunks only ever gains more. */
type Blocks = Map<string, Prose | UIMessageChunk[]>;

const TOOL = { dynamic: true, providerExecuted: true };

/** A call shows its input only where a person must judge it. Otherwise it is fetched by the call's id. */
function toolBlocks(blocks: Blocks, reply: Reply, awaited: string[]) {
  const parts = flatParts(reply.parts);
  const steps = stepsIn(parts);
  const own = stepsIn(reply.parts);
  const earlier = own.slice(0, reply.earlier?.steps ?? 0);
  for (const step of steps) {
    if (step.type === "text") {
      const index = own.filter(({ type }) => type === "text").indexOf(step);
      if (index >= 0 && !earlier.includes(step)) blocks.set(`text-${index}`, step);
      continue;
    }
    const { id: toolCallId, toolName, displayName: title, status } = step;
    const asked = parts.find((part) => part.type === "confirmation" && part.id === toolCallId);
    const request = asked?.type === "confirmation" ? asked : undefined;
    const isAwaited = awaited.includes(toolCallId);
    if (!isAwaited && (request ? request.status !== "open" : earlier.includes(step) || !own.includes(step))) continue;
    const chunks: UIMessageChunk[] = [];
    if (!isAwaited) chunks.push({ type: "tool-input-available", toolCallId, toolName, title, input: {}, ...TOOL });
    if (request && !isAwaited) {
      chunks.push({ type: "tool-input-available", toolCallId, toolName, title, input: request.input, ...TOOL });
      chunks.push({ type: "tool-approval-request", toolCallId, approvalId: request.requestId });
    }
    if (status === "done")
      chunks.push({ type: "tool-output-available", toolCallId, output: { id: toolCallId }, ...TOOL });
    else if (request?.status === "denied") chunks.push({ type: "tool-output-denied", toolCallId });
    else if (status === "error")
      chunks.push({ type: "tool-output-error", toolCallId, errorText: "It did not succeed.", ...TOOL });
    blocks.set(`tool-${toolCallId}`, chunks);
  }
  return own.filter(({ type }) => type === "text").length;
}

function sourceChunk(source: SourcePart, index: number): UIMessageChunk {
  const { title, filename, mediaType = "application/octet-stream", isCited } = source;
  const common = { sourceId: `source-${index}`, providerMetadata: { threadline: { isCited } } };
  const url = pageOf(source)?.href;
  return url
    ? { type: "source-url", ...common, url, title }
    : { type: "source-document", ...common, title: sourceName(source), filename, mediaType };
}

function blocksOf({ reply, notices }: Answer, awaited: string[], channelPath: string): Blocks {
  const blocks: Blocks = new Map(notices.map(({ id, text }) => [id, { type: "text", text }]));
  if (!reply) return blocks;
  const reasonings = [...reply.parts.flatMap((part) => (part.type === "reasoning" ? part.text : [])), reply.thinking];
  for (const [index, text] of reasonings.entries()) {
    if (text && index >= (reply.earlier?.reasonings ?? 0))
      blocks.set(`reasoning-${index}`, { type: "reasoning", text });
  }
  // The text that is being written keeps its key when a tool call makes a step of it.
  const index = toolBlocks(blocks, reply, awaited);
  if (reply.text.trim() && reply.status !== "error") blocks.set(`text-${index}`, { type: "text", text: reply.text });
  for (const part of flatParts(reply.parts)) {
    if (part.type === "job" && part.status === "open")
      blocks.set(`job-${part.id}`, { type: "text", text: `Waiting for ${part.title}.` });
    if (part.type !== "ask_user_question" || part.status !== "open") continue;
    const text = [part.question, part.choices.map((choice) => `- ${choice}`).join("\n")].join("\n\n").trim();
    blocks.set(part.requestId, { type: "text", text });
  }
  for (const { id, name, mimeType: mediaType } of reply.artifacts) {
    blocks.set(id, [
      { type: "file", mediaType, filename: name, url: `${channelPath}/artifacts/${encodeURIComponent(id)}` },
    ]);
  }
  // A chunk cannot be changed, and only the ending settles what is cited. A client also keeps what it got before a wait.
  if (reply.status === "completed" || reply.status === "error")
    blocks.set("sources", sourcesIn(reply.parts).map(sourceChunk));
  return blocks;
}

const goesOn = (sent: Prose | UIMessageChunk[], now: Prose | UIMessageChunk[] | undefined) =>
  Array.isArray(sent) ? Array.isArray(now) : now && !Array.isArray(now) && now.text.startsWith(sent.text);

/**
 * An answer as the AI SDK's UI message stream, in one step. When the model starts a step again, `reset-step` takes back
 * what was sent. `awaited` names the calls whose approval the client has just decided, which it shows already.
 */
export async function* uiChunks(
  answers: AsyncIterable<Answer>,
  awaited: string[],
  channelPath: string,
  metadata: object,
) {
  yield* [{ type: "start", messageMetadata: metadata }, { type: "start-step" }] satisfies UIMessageChunk[];
  let sent: Blocks = new Map();
  let last: Answer | undefined;
  for await (last of answers) {
    const blocks = blocksOf(last, awaited, channelPath);
    if (![...sent].every(([key, block]) => goesOn(block, blocks.get(key)))) {
      sent = new Map();
      yield { type: "reset-step" } satisfies UIMessageChunk;
    }
    for (const [id, block] of blocks) {
      const before = sent.get(id);
      if (Array.isArray(block)) {
        yield* block.slice((before as unknown[] | undefined)?.length);
        continue;
      }
      if (!before) yield { type: `${block.type}-start`, id } satisfies UIMessageChunk;
      const delta = block.text.slice((before as Prose | undefined)?.text.length);
      if (delta) yield { type: `${block.type}-delta`, id, delta } satisfies UIMessageChunk;
    }
    sent = blocks;
  }
  for (const [id, block] of sent)
    if (!Array.isArray(block)) yield { type: `${block.type}-end`, id } satisfies UIMessageChunk;

  const { reply, isOver, refusal } = last ?? {};
  const errorText = isOver
    ? (refusal ?? (reply?.status === "error" && reply.text))
    : "The answer goes on. Connect again to get the rest.";
  const messageMetadata = { reference: reply?.reference, status: reply?.status };
  yield* (
    errorText
      ? [{ type: "error", errorText }]
      : [{ type: "finish-step" }, { type: "finish", finishReason: "stop", messageMetadata }]
  ) satisfies UIMessageChunk[];
  yield "[DONE]" as const;
}
