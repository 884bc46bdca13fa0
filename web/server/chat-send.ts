// Turns the body of `POST /api/chat` into a stored message, or into decisions.
import * as z from "zod";
import { PART_BYTES, partKeys } from "../../lib/contract/files.ts";
import type { Written } from "../../lib/contract/message.ts";
import { fromBase64 } from "../../lib/support/bytes.ts";
import { digest } from "../../lib/support/crypto.ts";
import { clip } from "../../lib/support/text.ts";
import { type FileRef, LIMITS } from "../protocol.ts";
import { type ChatRequest, earlierOf, textOf, type UiMessage } from "./chat-request.ts";
import { beginUpload, fileStoreOf, wholeFiles } from "./files.ts";
import { refusal } from "./http.ts";
import type { InChannel } from "./route.ts";
import { sendDecision, sendMessage } from "./send.ts";

const MAX_EARLIER_CHARS = 12_000;

export const shortHash = async (...parts: unknown[]) => (await digest(...parts)).slice(0, 32);

/** Stores the files that a UI message holds as data URLs. */
async function storeFiles(call: InChannel, { parts }: UiMessage, clientId: string): Promise<FileRef[]> {
  const { web, site, viewer } = call;
  const given = parts.filter(({ type }) => type === "file");
  if (given.length > LIMITS.maxFiles) throw refusal(400, `A message has at most ${LIMITS.maxFiles} files.`);
  const files: FileRef[] = [];
  for (const { url = "", filename: name = "file", mediaType: mimeType = "" } of given) {
    const base64 = /^data:[^,]*;base64,/.exec(url) && url.slice(url.indexOf(",") + 1);
    if (!base64 || !z.base64().safeParse(base64).success)
      throw refusal(400, `${clip(name, 100)} must be a base64 data URL that is not empty.`);
    const bytes = fromBase64(base64);
    const id = await shortHash(viewer, clientId, await digest(url));
    const file = await beginUpload(web, viewer, site.bot.maxFileBytes, {
      id,
      name,
      mimeType,
      size: bytes.length,
    });
    for (const [part, key] of partKeys(file).entries()) {
      await fileStoreOf(web).put(key, bytes.slice(part * PART_BYTES, (part + 1) * PART_BYTES));
      await web.uploads.gotPart(id, part);
    }
    files.push(file);
  }
  return files;
}

function earlierMessages(call: InChannel, { context, messages = [] }: ChatRequest, clientId: string): Written[] {
  // Once a conversation has begun, its history is the stored one, and not what a client says it was.
  return (context ?? (call.channel.isEmpty ? earlierOf(messages) : [])).map(({ role, text }, index) => ({
    ...{
      id: `${call.caller.userId}~${clientId}~${index}`,
      position: String(index),
      sentAt: 0,
      attachments: [],
      quotes: [],
    },
    author: role === "user" ? call.caller.author : { userId: call.site.bot.id, isBot: true, isMe: true },
    text: clip(text, MAX_EARLIER_CHARS),
  }));
}

export async function ask(
  call: InChannel,
  body: ChatRequest,
  message: string | UiMessage,
  clientId: string,
  conversationId: string,
) {
  const { agent, model, documentId, fileIds } = body;
  const { models } = call.site.bot;
  if (model && !models.includes(model))
    throw refusal(400, `There is no model called "${model}". There are: ${models.join(", ")}.`);
  const text = typeof message === "string" ? message : textOf(message);
  if (text.length > LIMITS.maxTextChars) throw refusal(413, "A message has at most 100,000 characters.");
  const files = [
    ...(await wholeFiles(call.web, call.viewer, fileIds)),
    ...(typeof message === "string" ? [] : await storeFiles(call, message, clientId)),
  ];
  if (!text.trim() && !files.length) throw refusal(400, "The message is empty.");
  const earlier = earlierMessages(call, body, clientId);
  const given = { agent, model, ids: { conversationId, documentId }, earlier: earlier.length ? earlier : undefined };
  // useChat's ids do not lead to the stored message, so all of the conversation counts.
  const isAgain = body.trigger === "regenerate-message" || (body.messages && body.messageId);
  const tookEffect = isAgain ? await call.web.asked.tookEffect(call.channel.key) : undefined;
  return sendMessage(call, clientId, text, files, { ...given, tookEffect, timeZone: body.timeZone });
}

/** `useChat` gives its decisions by sending the assistant's message back. */
export async function decide(call: InChannel, { parts }: UiMessage) {
  const decided = parts.filter(({ state }) => state === "approval-responded").slice(0, 20);
  if (!decided.length) throw refusal(400, "The last message must be the person's, or hold their decision on a tool.");
  const causes: string[] = [];
  for (const { approval } of decided) {
    const approve = approval?.approved === true;
    causes.push(await sendDecision(call, approval?.id ?? "", { approve, clientId: await shortHash(approval) }));
  }
  return { causes, awaited: decided.flatMap(({ toolCallId }) => toolCallId ?? []) };
}
