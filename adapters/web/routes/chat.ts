import * as z from "zod";
import type { Written } from "../../../lib/contract/message.ts";
import type { ReplyPart } from "../../../lib/contract/reply.ts";
import { PART_BYTES, partKeys } from "../../../lib/store/web/uploads.ts";
import { fromBase64 } from "../../../lib/support/base64.ts";
import { digest } from "../../../lib/support/digest.ts";
import { clip } from "../../../lib/support/text.ts";
import { type Answer, followAnswer } from "../answer.ts";
import { type ChatRequest, chatRequest, chatResponse, earlierOf, textOf, type UiMessage } from "../chat-request.ts";
import { beginUpload, fileStoreOf, wholeFiles } from "../files.ts";
import { eventStream, refusal } from "../http.ts";
import { type FileRef, id, LIMITS } from "../protocol.ts";
import { enter, type InChannel, param, route } from "../route.ts";
import { sendDecision, sendMessage } from "../send.ts";
import { randomId } from "../tokens.ts";
import { uiChunks } from "../ui-stream.ts";
import { readChannel } from "./channels.ts";

/** `useChat` sends every earlier message again, with its files. */
const MAX_BODY_BYTES = 20_000_000;
const MAX_EARLIER_CHARS = 12_000;

const shortHash = async (...parts: unknown[]) => (await digest(...parts)).slice(0, 32);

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
    const file = await beginUpload(web, viewer, site.bot.media.maxFileBytes, {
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

async function ask(
  call: InChannel,
  body: ChatRequest,
  message: string | UiMessage,
  clientId: string,
  conversationId: string,
) {
  const { agent, model, documentId, fileIds } = body;
  const { models } = call.site.bot;
  if (model && !models.has(model))
    throw refusal(400, `There is no model called "${model}". There are: ${[...models.keys()].join(", ")}.`);
  const text = typeof message === "string" ? message : textOf(message);
  if (text.length > LIMITS.maxTextChars) throw refusal(413, "A message has at most 100,000 characters.");
  const files = [
    ...(await wholeFiles(call.web, call.viewer, fileIds)),
    ...(typeof message === "string" ? [] : await storeFiles(call, message, clientId)),
  ];
  if (!text.trim() && !files.length) throw refusal(400, "The message is empty.");
  const earlier = earlierMessages(call, body, clientId);
  const given = { agent, model, ids: { conversationId, documentId }, earlier: earlier.length ? earlier : undefined };
  return sendMessage(call, clientId, text, files, given);
}

/** `useChat` gives its decisions by sending the assistant's message back. */
async function decide(call: InChannel, { parts }: UiMessage) {
  const decided = parts.filter(({ state }) => state === "approval-responded").slice(0, 20);
  if (!decided.length) throw refusal(400, "The last message must be the person's, or hold their decision on a tool.");
  const causes: string[] = [];
  for (const { approval } of decided) {
    const approve = approval?.approved === true;
    causes.push(await sendDecision(call, approval?.id ?? "", { approve, clientId: await shortHash(approval) }));
  }
  return { causes, awaited: decided.flatMap(({ toolCallId }) => toolCallId ?? []) };
}

const idsOf = ({ workspace, channel }: InChannel) => ({ workspaceId: workspace.id, channelId: channel.id });

function streamAnswer(call: InChannel, causes: string[], awaited: string[], conversationId: string) {
  const { workspaceId, channelId } = idsOf(call);
  const path = `/api/web/workspaces/${encodeURIComponent(workspaceId)}/channels/${channelId}`;
  async function* answers(signal: AbortSignal) {
    try {
      yield* followAnswer(call, causes, signal);
    } catch (error) {
      call.web.log.warn("An answer's stream ended early", { error });
    }
  }
  const metadata = { conversationId, workspaceId, channelId };
  return eventStream(call.site.host, (signal) => uiChunks(answers(signal), awaited, path, metadata), {
    "x-vercel-ai-ui-message-stream": "v1",
  });
}

async function wholeAnswer(call: InChannel, causes: string[], conversationId: string, beganAt: number) {
  const { host } = call.site;
  let last: Answer | undefined;
  const following = (async () => {
    for await (last of followAnswer(call, causes, host.signal));
  })();
  host.waitUntil(following.catch(() => {}));
  await following;
  if (!last?.isOver)
    throw refusal(
      504,
      "The answer is not finished yet. Send the same request again, with its clientId, to wait for it.",
    );
  if (last.refusal) throw refusal(429, last.refusal);

  const { reply, notices } = last;
  const text = [...notices, ...(reply ? [reply] : [])].sort((a, b) => a.position - b.position).map((each) => each.text);
  const closing: ReplyPart[] = reply?.text && reply.status !== "error" ? [{ type: "text", text: reply.text }] : [];
  const parts = reply?.parts.toSpliced(-1, 0, ...closing) ?? [];
  const { status = "completed", artifacts = [] } = reply ?? {};
  const { inputTokens = 0, outputTokens = 0 } = parts.find((part) => part.type === "context") ?? {};
  const toolCalls = parts
    .flatMap((part) => (part.type === "chain" ? part.steps : []))
    .filter(({ type }) => type === "tool");
  return {
    ...{ conversationId, ...idsOf(call), messageId: causes[0] },
    reply: { text: text.filter(Boolean).join("\n\n"), status, parts, artifacts },
    trace: reply && { reference: reply.reference, agent: reply.agent, status, parts, artifacts },
    statistics: { inputTokens, outputTokens, toolCalls: toolCalls.length, durationMs: Date.now() - beganAt },
  };
}

export const chatRoutes = [
  route(
    {
      method: "POST",
      path: "/api/chat",
      summary: "Sends a message, and answers as JSON or in the AI SDK's UI message stream",
      body: chatRequest,
      maxBodyBytes: MAX_BODY_BYTES,
      response: chatResponse,
      gives: "text/event-stream",
    },
    async (outside, { body }) => {
      const beganAt = Date.now();
      const message = body.message ?? body.messages?.at(-1) ?? "";
      const isAgain = body.trigger === "regenerate-message";
      const ownId = typeof message === "string" || isAgain ? undefined : message.id;
      // An edited message keeps its id, and is a new question.
      const clientId = body.clientId ?? (ownId ? await shortHash(ownId, textOf(message as UiMessage)) : randomId());
      const conversationId = body.conversationId ?? body.id ?? clientId;
      const wanted = {
        workspaceId: body.workspaceId,
        channelId: body.conversationId,
        ownName: conversationId,
        opens: true,
      };
      const call = (await enter(outside, wanted, true)) as InChannel;
      const { causes, awaited } =
        typeof message === "string" || message.role === "user"
          ? { causes: [await ask(call, body, message, clientId, conversationId)], awaited: [] }
          : await decide(call, message);
      return (body.stream ?? typeof message !== "string")
        ? streamAnswer(call, causes, awaited, conversationId)
        : wholeAnswer(call, causes, conversationId, beganAt);
    },
  ),

  route(
    {
      method: "GET",
      path: "/api/chat/:id/stream",
      summary: "The answer that is being written, from its start, for useChat's resume. 204 when there is none",
      query: z.object({ workspaceId: id.optional() }),
      gives: "text/event-stream",
    },
    async (outside, { query }) => {
      const call = await enter(outside, { ...query, ownName: param(outside, "id") });
      const cause = "channel" in call ? (await readChannel(call, { limit: 0 })).waiting.at(-1) : undefined;
      return cause && streamAnswer(call as InChannel, [cause], [], param(outside, "id"));
    },
  ),
];
