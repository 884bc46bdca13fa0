// The body of `POST /api/chat`: its own fields, or what the AI SDK's `useChat` sends.
import * as z from "zod";
import { id, LIMITS, timeZone, trace } from "../protocol.ts";

const MAX_EARLIER = 50;

const text = z.string().max(LIMITS.maxTextChars);
const name = z.string().min(1).max(200);

const uiMessage = z.object({
  id: z.string().max(200).optional(),
  role: z.enum(["system", "user", "assistant"]),
  parts: z.array(
    z.object({
      type: z.string(),
      text: z.string().optional(),
      url: z.string().optional(),
      mediaType: z.string().optional(),
      filename: z.string().optional(),
      state: z.string().optional(),
      toolCallId: z.string().optional(),
      approval: z.object({ id: z.string().max(20), approved: z.boolean().optional() }).optional(),
    }),
  ),
});

export type UiMessage = z.infer<typeof uiMessage>;

// Not strict, as `useChat` apps add fields of their own.
export const chatRequest = z
  .object({
    message: z.union([text, uiMessage]).optional().describe("What to say"),
    clientId: id.optional().describe("Makes sending again safe: the same one gives the same reply"),
    conversationId: name.optional().describe("A channel's id, or any name for a conversation of the caller's own"),
    workspaceId: id.optional().describe("Default: the caller's first"),
    documentId: name.optional(),
    context: z
      .array(z.object({ role: z.enum(["user", "assistant"]), text }))
      .max(MAX_EARLIER)
      .optional()
      .describe("What was said before, oldest first"),
    fileIds: z.array(id).max(LIMITS.maxFiles).default([]),
    timeZone,
    agent: name.optional(),
    model: name.optional().describe("One of the session's models"),
    stream: z.boolean().optional().describe("Default: false, but true with messages"),
    id: name.optional().describe("useChat's name for its conversation"),
    messages: z.array(uiMessage).min(1).optional().describe("useChat's messages, of which the last is answered"),
    trigger: z.string().optional(),
    messageId: z.string().optional().describe("useChat's message that is edited or regenerated"),
  })
  .refine(({ message, messages }) => (message ?? messages) !== undefined, {
    path: ["message"],
    error: "is needed, or else messages.",
  });

export type ChatRequest = z.infer<typeof chatRequest>;

export const chatResponse = z.object({
  conversationId: z.string().describe("Send it with the next message to go on"),
  workspaceId: z.string(),
  channelId: z.string().describe("For the routes under /api/web"),
  messageId: z.string(),
  reply: trace.pick({ status: true, parts: true, artifacts: true }).extend({ text: z.string() }),
  trace: trace.optional().describe("Left out when no agent ran"),
  statistics: z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    cachedTokens: z.number().describe("How many of the input tokens the provider read from its cache"),
    toolCalls: z.number(),
    durationMs: z.number(),
  }),
});

export const textOf = ({ parts }: UiMessage): string =>
  parts.flatMap((part) => (part.type === "text" ? (part.text ?? []) : [])).join("\n\n");

/** The messages before the last. A client's system messages are not the bot's instructions, and are left out. */
export const earlierOf = (messages: UiMessage[]) =>
  messages
    .slice(0, -1)
    .flatMap((message) => (message.role === "system" ? [] : [{ role: message.role, text: textOf(message) }]))
    .filter(({ text }) => text)
    .slice(-MAX_EARLIER);
