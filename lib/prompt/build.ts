import type { SharedV4FileData } from "@ai-sdk/provider";
import type { AssistantModelMessage, FilePart, ModelMessage, SystemModelMessage, TextPart } from "ai";
import type { MediaOptions } from "../config/options.ts";
import type { Attachment } from "../contract/attachment.ts";
import type { Author } from "../contract/message.ts";
import type { Carrier } from "../files/contract.ts";
import { FILE_TOKENS } from "../policy/file-tokens.ts";
import type { Fact } from "../store/facts.ts";
import type { HistoryEntry } from "../store/records.ts";
import { clip, estimateTokens, joinLines } from "../support/text.ts";
import { fileTag } from "./file-tag.ts";
import { resultTags } from "./results.ts";
import { GAP, inert, messageTag, type NameOf, tag } from "./tags.ts";
import { timeIn, utcDay } from "./time.ts";

const CUT_MARK_TOKENS = 5;
const MAX_LINES = 200;
const JUST_NOW_MS = 600_000;

export type GivenFiles = Map<Attachment, { data: SharedV4FileData; mediaType: string }>;
type Parts = (TextPart | FilePart)[];
type Message = { role: "user"; content: Parts } | (AssistantModelMessage & { content: TextPart[] });

/** What a conversation gives a prompt. */
export interface Conversation {
  summary?: string | null | undefined;
  history: HistoryEntry[];
  /** Messages before `history` are left out, and no summary covers them. */
  hasGap?: boolean;
  /** No later prompt will read this history from the cache. */
  isFleeting?: boolean;
  facts?: Fact[];
  /** The thread's earlier messages, fetched for this turn, and then the turn's own. */
  current: HistoryEntry[];
  files?: GivenFiles | undefined;
}

export interface PromptInput extends Conversation {
  system: SystemModelMessage[];
  botName: string;
  maxTokens: number;
  mergeStrategy?: MediaOptions["mergeStrategy"];
  /** More for the model to know in this turn. */
  notes: string[];
  /** With what is known of them by now. */
  named(author: Author): Author;
  now?: number;
}

/** What a prompt was built from, and the messages that came of it. */
export interface Making {
  input: PromptInput & { now: number };
  messages: ModelMessage[];
  /** What it has of the sender, and of others whose messages lack their names. */
  people: Author[];
}

export interface Prompt {
  system: SystemModelMessage[];
  messages: ModelMessage[];
  /** The turn that each of the first messages belongs to, as far as the next turn's prompt will repeat them. */
  repeated: number[];
  /** No later turn will read any of its messages from the cache. */
  isFleeting?: boolean | undefined;
  /** It holds what tools returned to this person in earlier turns. */
  hasResults?: boolean | undefined;
  /** The ids of those results that it holds only the start of. */
  stubs: string[];
  /** Missing for the prompt of a run that has waited. */
  making?: Making;
}

const text = (words: string): TextPart => ({ type: "text", text: words });
const user = (content: Parts): Message => ({ role: "user", content });

/** A person's message, and then each of its files that has content. The other files are named inside the message. */
function piecesOf(entry: HistoryEntry, nameOf: NameOf, { files }: PromptInput, byLine = false): Parts[] {
  const attachments = (entry.attachments ?? []).filter(({ reading }) => reading?.kind !== "withheld");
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

function currentMessages(input: PromptInput, nameOf: NameOf): Message[] {
  const pieces = (role: HistoryEntry["role"], byLine: boolean) =>
    input.current.filter((entry) => entry.role === role).flatMap((entry) => piecesOf(entry, nameOf, input, byLine));
  const own = pieces("user", input.mergeStrategy === "per_line");
  return [...pieces("context", false), ...(input.mergeStrategy === "merge_all" ? [own.flat()] : own)].map(user);
}

/** One entry of the history as the model gets it. */
interface Rendered {
  messages: Message[];
  turnId: number;
  stubs?: string[];
}

function render(entry: HistoryEntry, nameOf: NameOf, input: PromptInput): Rendered {
  const { role, results, turnId = 0 } = entry;
  if (role !== "assistant") return { turnId, messages: [user(piecesOf(entry, nameOf, input).flat())] };
  const answer: Message = { role, content: [text(entry.text)] };
  if (!results?.length) return { turnId, messages: [answer] };
  // As text, because providers refuse tool calls whose tools or signatures are no longer there.
  const { text: tags, stubs } = resultTags(results);
  return { turnId, stubs, messages: [user([text(tags)]), answer] };
}

const tokensOf = (messages: Message[]): number =>
  messages
    .flatMap(({ content }): Parts => content)
    .reduce((sum, part) => sum + (part.type === "text" ? estimateTokens(part.text) : FILE_TOKENS), 0);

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

function newestThatFit(history: Rendered[], maxTokens: number): Rendered[] {
  let room = maxTokens;
  const lastTooOld = history.findLastIndex(({ messages }) => {
    room -= tokensOf(messages);
    return room < 0;
  });
  return history.slice(lastTooOld + 1);
}

/** A message's zone is the one that is stored with it, or else with its author's previous one, so it reads alike in every prompt. */
function withZones({ history, current, named }: PromptInput): Pick<Conversation, "history" | "current"> {
  const zones = new Map<string, string | undefined>();
  function zoned(entry: HistoryEntry, author = entry.author): HistoryEntry {
    if (!author || !entry.author) return entry;
    const timeZone = author.timeZone ?? zones.get(author.userId);
    zones.set(author.userId, timeZone);
    return { ...entry, author: { ...entry.author, timeZone } };
  }
  return {
    history: history.map((entry) => zoned(entry)),
    current: current.map((entry) =>
      zoned(entry, entry.role === "user" && entry.author ? named(entry.author) : entry.author),
    ),
  };
}

/** The newest message tells the time, unless it has waited or is another agent's task. */
function timeNotes(newest: HistoryEntry | undefined, now: number): string[] {
  if (!newest?.sentAt) return [`Today is ${utcDay(new Date(now))} (UTC).`];
  if (now - newest.sentAt < JUST_NOW_MS) return [];
  return [`The newest message has waited. It is now ${timeIn(now, newest.author?.timeZone).at}.`];
}

/** What changes least comes first, so that providers can cache it: instructions, summary, history, and then the rest. */
export function buildPrompt(given: PromptInput): Prompt {
  const input = { now: Date.now(), ...given, ...withZones(given) };
  const { system, summary, facts = [] } = input;
  const newest = input.current.at(-1);
  const notes = [...input.notes, ...timeNotes(newest, input.now)];
  const authors = [...input.history, ...input.current].flatMap(({ author }) => author ?? []);
  const names = new Map(authors.flatMap(({ userId, name }) => (name ? [[userId, name]] : [])));
  const people = new Map<string, Author>();
  function nameOf({ userId, isMe }: Author): string | undefined {
    if (isMe) return `${input.botName} (you)`;
    const name = names.get(userId) ?? input.named({ userId }).name;
    if (name && !names.has(userId)) people.set(userId, { userId, name });
    return name;
  }

  const head = summary ? [user([text(tag("summary", {}, inert(summary)))])] : [];
  const aside = joinLines([
    facts.length > 0 && tag("facts", {}, inert(facts.map((fact) => `${fact.id}: ${fact.text}`).join("\n"))),
    ...notes.map((note) => tag("note", {}, note)),
  ]);
  const tail = [...(aside ? [user([text(aside)])] : []), ...currentMessages(input, nameOf)];
  const renderAll = (entries: HistoryEntry[]) => entries.map((entry) => render(entry, nameOf, input));
  const room = system.reduce(
    (left, { content }) => left - estimateTokens(content),
    input.maxTokens - tokensOf([...head, ...tail]),
  );
  const whole = renderAll(input.history);
  const excess = tokensOf(whole.flatMap(({ messages }) => messages)) - room;
  const history = excess > 0 ? newestThatFit(renderAll(withShorterFiles(input.history, excess)), room) : whole;
  const isCut = input.hasGap || history.length < whole.length;
  // Some providers refuse a conversation that opens with the assistant.
  if (isCut || (history[0]?.messages[0]?.role === "assistant" && !summary)) head.push(user([text(GAP)]));
  const past = [{ turnId: 0, messages: head }, ...history];
  const all = [...past.flatMap(({ messages }) => messages), ...tail];
  const sender = newest?.author;
  if (sender) people.set(sender.userId, { userId: sender.userId, name: nameOf(sender), timeZone: sender.timeZone });
  return {
    system,
    messages: all,
    making: { input, messages: [...all], people: [...people.values()] },
    repeated: past.flatMap(({ turnId, messages }) => messages.map(() => turnId)),
    isFleeting: input.isFleeting || (excess > 0 && whole.length > 0),
    hasResults: history.some(({ stubs }) => stubs),
    stubs: history.flatMap(({ stubs = [] }) => stubs),
  };
}

/** Where a prompt comes from: the conversation as it is now, or a run that has waited. */
export interface PromptSource {
  /** Reads what the prompt needs, beside the look-up of tools. */
  gather(): Promise<void>;
  conversation(): Conversation | undefined;
  /** The prompt of a run that has waited. */
  stored(): Prompt | undefined;
}

/** Reads the files of new messages, and returns those that go to the model, with some of the earlier ones. */
export type ReadFiles = (fresh: Carrier[], earlier: Carrier[], refusesPdfs?: boolean) => Promise<GivenFiles>;
