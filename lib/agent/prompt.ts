import type { LanguageModelV4Message, LanguageModelV4Prompt, SharedV4FileData } from "@ai-sdk/provider";
import type { MediaOptions } from "../config/options.ts";
import type { Attachment, Author } from "../contract/message.ts";
import { FILE_TOKENS } from "../policy/file-tokens.ts";
import type { Fact } from "../store/facts.ts";
import type { HistoryEntry } from "../store/records.ts";
import { clip, estimateTokens, joinLines } from "../support/text.ts";
import { fileTag, GAP, HOW_TO_READ, inert, messageTag, type NameOf, tag } from "./tags.ts";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const CUT_MARK_TOKENS = 5;
const MAX_LINES = 200;
/** Anthropic caches a prefix only where it is marked. Other providers find it themselves. */
const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

export type GivenFiles = Map<Attachment, { data: SharedV4FileData; mediaType: string }>;
type UserMessage = Extract<LanguageModelV4Message, { role: "user" }>;
type Parts = UserMessage["content"];

export interface PromptInput {
  instructions: string;
  botName: string;
  /** Left out when the agent is not to be told where it is. */
  setting: { platform: string; channelId: string; isDM: boolean } | undefined;
  maxTokens: number;
  mergeStrategy?: MediaOptions["mergeStrategy"];
  summary?: string | null | undefined;
  history: HistoryEntry[];
  facts?: Fact[];
  /** More for the model to know in this turn. */
  notes: string[];
  /** The thread's earlier messages, fetched for this turn, and then the turn's own. */
  current: HistoryEntry[];
  files?: GivenFiles | undefined;
  nameOf(userId: string): string | undefined;
}

const text = (words: string) => ({ type: "text" as const, text: words });
const user = (content: Parts): UserMessage => ({ role: "user", content });

/** A person's message, and then each of its files that has content. The other files are named inside the message. */
function piecesOf(entry: HistoryEntry, nameOf: NameOf, { files }: PromptInput, byLine = false): Parts[] {
  const attachments = entry.attachments ?? [];
  const hasContent = (file: Attachment) => file.reading?.kind === "text" || files?.has(file);
  const named = attachments.filter((file) => !hasContent(file)).map((file) => fileTag(file, false));
  const lines = byLine ? entry.text.split("\n").filter((line) => line.trim()) : [];
  const leading = lines.slice(0, Math.min(lines.length, MAX_LINES) - 1);
  const rest = leading.length ? lines.slice(leading.length).join("\n") : entry.text;
  return [
    ...leading.map((line) => [text(messageTag({ ...entry, text: line, quotes: [] }, nameOf))]),
    [text(messageTag({ ...entry, text: rest }, nameOf, named))],
    ...attachments.filter(hasContent).map((file): Parts => {
      const given = files?.get(file);
      return [text(fileTag(file, true)), ...(given ? [{ type: "file" as const, filename: file.name, ...given }] : [])];
    }),
  ];
}

function currentMessages(input: PromptInput, nameOf: NameOf): UserMessage[] {
  const pieces = (role: HistoryEntry["role"], byLine: boolean) =>
    input.current.filter((entry) => entry.role === role).flatMap((entry) => piecesOf(entry, nameOf, input, byLine));
  const own = pieces("user", input.mergeStrategy === "per_line");
  return [...pieces("context", false), ...(input.mergeStrategy === "merge_all" ? [own.flat()] : own)].map(user);
}

const tokensOf = ({ content }: LanguageModelV4Message): number =>
  typeof content === "string"
    ? estimateTokens(content)
    : content.reduce((sum, part) => sum + (part.type === "text" ? estimateTokens(part.text) : FILE_TOKENS), 0);

const totalTokens = (messages: LanguageModelV4Message[]) => messages.reduce((sum, each) => sum + tokensOf(each), 0);

/** Files give way before any message does, the oldest first. */
function withShorterFiles(history: HistoryEntry[], excessTokens: number): HistoryEntry[] {
  let excess = excessTokens;
  function shorten(file: Attachment): Attachment {
    const { reading } = file;
    if (excess <= 0 || reading?.kind !== "text") return file;
    const tokens = estimateTokens(reading.text);
    // Text is not evenly dense, so a little more is cut than the sum asks for.
    const chars = Math.floor(reading.text.length * 0.9 * (1 - excess / tokens));
    const kept = chars > 0 ? clip(reading.text, chars) : "";
    excess -= tokens - estimateTokens(kept) - CUT_MARK_TOKENS;
    return { ...file, reading: { ...reading, text: kept, isCut: true } };
  }
  return history.map((entry) => ({ ...entry, attachments: entry.attachments?.map(shorten) }));
}

function newestThatFit(history: LanguageModelV4Message[], maxTokens: number): LanguageModelV4Message[] {
  let room = maxTokens;
  const lastTooOld = history.findLastIndex((message) => {
    room -= tokensOf(message);
    return room < 0;
  });
  return history.slice(lastTooOld + 1);
}

function systemText({ instructions, botName, setting }: PromptInput): string {
  const now = new Date();
  const place = setting?.isDM ? "a direct message" : "a channel that others can read";
  const facts = joinLines([
    `Your name is ${botName}. Today is ${WEEKDAYS[now.getUTCDay()]}, ${now.toISOString().slice(0, 10)} (UTC).`,
    setting && `You are on ${setting.platform}, in ${place} (id ${setting.channelId}).`,
    HOW_TO_READ,
  ]);
  return `${instructions}\n\n${facts}`;
}

/** What changes least comes first, so that providers can cache it: instructions, summary, history, and then the rest. */
export function buildPrompt(input: PromptInput): LanguageModelV4Prompt {
  const { summary, facts = [], notes } = input;
  const authors = [...input.history, ...input.current].flatMap(({ author }) => author ?? []);
  const names = new Map(authors.flatMap(({ userId, name }) => (name ? [[userId, name]] : [])));
  const nameOf = ({ userId, isMe }: Author) =>
    isMe ? `${input.botName} (you)` : (names.get(userId) ?? input.nameOf(userId));

  const head: LanguageModelV4Prompt = [{ role: "system", content: systemText(input), providerOptions: CACHED }];
  if (summary) head.push({ ...user([text(tag("summary", {}, inert(summary)))]), providerOptions: CACHED });
  const aside = joinLines([
    facts.length > 0 && tag("facts", {}, inert(facts.map((fact) => `${fact.id}: ${fact.text}`).join("\n"))),
    ...notes.map((note) => tag("note", {}, note)),
  ]);
  const tail = [...(aside ? [user([text(aside)])] : []), ...currentMessages(input, nameOf)];
  const toMessage = (entry: HistoryEntry): LanguageModelV4Message =>
    entry.role === "assistant"
      ? { role: "assistant", content: [text(entry.text)] }
      : user(piecesOf(entry, nameOf, input).flat());
  const room = input.maxTokens - totalTokens([...head, ...tail]);
  const whole = input.history.map(toMessage);
  const excess = totalTokens(whole) - room;
  const history = excess > 0 ? newestThatFit(withShorterFiles(input.history, excess).map(toMessage), room) : whole;
  const isCut = history.length < input.history.length;
  // Once the window slides, its history is never a prefix again, and marking it would only cost.
  const last = history.at(-1);
  if (last && !summary && !isCut) last.providerOptions = CACHED;
  // Some providers refuse a conversation that opens with the assistant.
  const opener = isCut || (history[0]?.role === "assistant" && !summary) ? [user([text(GAP)])] : [];
  return [...head, ...opener, ...history, ...tail];
}

/** A prompt that can be stored: files' bytes are left out. */
export const withoutFiles = (prompt: LanguageModelV4Prompt): LanguageModelV4Prompt =>
  prompt.map((message) =>
    message.role === "user"
      ? {
          ...message,
          content: message.content.map((part) => (part.type === "file" ? text("[You saw this file earlier.]") : part)),
        }
      : message,
  );
