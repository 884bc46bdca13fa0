import * as z from "zod";
import type { ReplyPart } from "../../../lib/contract/reply.ts";
import { baseOf } from "../../../lib/support/mount.ts";
import { stepsIn } from "../../parts.ts";
import { id } from "../../protocol.ts";
import { type Answer, followAnswer } from "../answer.ts";
import { readChannel } from "../channel.ts";
import { chatRequest, chatResponse, textOf, type UiMessage } from "../chat-request.ts";
import { ask, decide, shortHash } from "../chat-send.ts";
import { eventStream, isRefusal, refusal } from "../http.ts";
import { enter, type InChannel, param, route } from "../route.ts";
import { randomId } from "../tokens.ts";
import { uiChunks } from "../ui-stream.ts";

/** `useChat` sends every earlier message again, with its files. */
const MAX_BODY_BYTES = 20_000_000;

const idsOf = ({ workspace, channel }: InChannel) => ({ workspaceId: workspace.id, channelId: channel.id });

function streamAnswer(call: InChannel, causes: string[], awaited: string[], conversationId: string) {
  const { workspaceId, channelId } = idsOf(call);
  const path = `${baseOf(call.c.req.raw)}/api/web/workspaces/${encodeURIComponent(workspaceId)}/channels/${channelId}`;
  async function* answers(signal: AbortSignal) {
    let last: Answer = { reply: undefined, notices: [], isOver: false };
    try {
      for await (last of followAnswer(call, causes, signal)) yield last;
    } catch (error) {
      if (isRefusal(error)) yield { ...last, isOver: true, refusal: error.message };
      else call.web.log.warn("An answer's stream ended early", { error });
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
  const { inputTokens = 0, outputTokens = 0, cachedTokens = 0 } = parts.find((part) => part.type === "context") ?? {};
  const toolCalls = stepsIn(parts).filter(({ type }) => type === "tool");
  return {
    ...{ conversationId, ...idsOf(call), messageId: causes[0] },
    reply: { text: text.filter(Boolean).join("\n\n"), status, parts, artifacts },
    trace: reply && { reference: reply.reference, agent: reply.agent, status, parts, artifacts },
    statistics: {
      inputTokens,
      outputTokens,
      cachedTokens,
      toolCalls: toolCalls.length,
      durationMs: Date.now() - beganAt,
    },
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
      const isQuestion = typeof message === "string" || message.role === "user";
      // Files and decisions take effect without the check that the store makes of a message.
      const mayTrust =
        isQuestion && (typeof message === "string" || !message.parts.some(({ type }) => type === "file"));
      const call = (await enter(outside, wanted, mayTrust)) as InChannel;
      const { causes, awaited } = isQuestion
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
