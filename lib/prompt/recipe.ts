// Takes a prompt apart for the store, and puts it together again from what is left.
import type { JSONSchema7 } from "@ai-sdk/provider";
import type { ModelMessage, SystemModelMessage } from "ai";
import type { Attachment } from "../contract/attachment.ts";
import { idOf } from "../files/id.ts";
import type { GivenPrompt, Recipe, Start } from "../store/prompts.ts";
import type { Claim, HistoryEntry, Ingredients, PromptEntry } from "../store/records.ts";
import { clip } from "../support/text.ts";
import { buildPrompt, type GivenFiles, type Making, type PromptInput } from "./build.ts";
import { olderFiles, withWayToRest } from "./file-tag.ts";
import type { Setting } from "./system.ts";

/** For all the messages that an agent's code wrote. Code that rewrites each one would else copy the history in every turn. */
const MAX_OWN_CHARS = 50_000;

export interface OfferedTool {
  name: string;
  description?: string | undefined;
  /** Missing for a tool that the provider runs. */
  schema?: JSONSchema7 | undefined;
}

/** What a run's first model call was given, and the tools of the later ones too. */
export interface FirstCall {
  model: string;
  making: Making | undefined;
  system: SystemModelMessage[];
  messages: ModelMessage[];
  tools: Map<string, OfferedTool>;
}

export interface Setup {
  setting: Setting;
  system?: string[] | undefined;
  tools: OfferedTool[];
}

interface Own {
  system?: string[] | undefined;
  /** A number stands for the built message in that place. */
  messages?: (number | { role: ModelMessage["role"]; text: string })[] | undefined;
  isCut?: boolean | undefined;
}

/** A file is only named. */
export function textOf({ content }: ModelMessage): string {
  if (typeof content === "string") return content;
  const texts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "tool-call") return `[${part.toolName}: ${JSON.stringify(part.input)}]`;
    if (part.type === "tool-result") return `[${part.toolName} returned ${JSON.stringify(part.output)}]`;
    return `[${[part.type, "filename" in part && part.filename].filter(Boolean).join(": ")}]`;
  });
  return texts.join("\n");
}

function sizeOf(messages: ModelMessage[]): Recipe["size"] {
  let chars = 0;
  for (const { content } of messages)
    for (const part of content) chars += (part as { text?: string }).text?.length ?? 0;
  return [messages.length, chars];
}

function startOf(history: HistoryEntry[]): Start | undefined {
  const first = history[0]?.turnId;
  return first === undefined ? undefined : [first, history.filter(({ turnId }) => turnId === first).length];
}

function from(history: PromptEntry[], start: Start | undefined): PromptEntry[] {
  if (!start) return [];
  const [first, count] = start;
  const later = history.filter(({ turnId = 0 }) => turnId > first);
  return [...history.filter(({ turnId }) => turnId === first).slice(-count), ...later];
}

/** Nothing, if the agent's code left the messages as they were built. */
function rewriting(built: ModelMessage[], sent: ModelMessage[]): Own | undefined {
  if (built.length === sent.length && built.every((message, place) => message === sent[place])) return undefined;
  const places = new Map(built.map((message, place) => [message.role + textOf(message), place]));
  let room = MAX_OWN_CHARS;
  const newestFirst = sent.toReversed().map((message) => {
    const [{ role }, text] = [message, textOf(message)];
    const place = places.get(role + text);
    if (place !== undefined) return place;
    const kept = room > 0 ? clip(text, room) : "…";
    room -= text.length;
    return { role, text: kept };
  });
  const messages = newestFirst.reverse();
  const isSame = messages.length === built.length && messages.every((each, place) => each === place);
  return isSame ? undefined : { messages, isCut: room < 0 };
}

/** The line that names older files is no message, and so has no id. */
function olderFileIdsIn([first]: HistoryEntry[], { olderFiles: older, history }: Claim): string[] {
  if (first?.role !== "context" || first.id) return [];
  const files = [...(older ?? []), ...history].flatMap(({ attachments }) => attachments ?? []);
  return files.map(idOf).filter((id) => first.text.includes(`(${id})`));
}

const some = <Item>(items: Item[]) => (items.length ? items : undefined);

/** `isFixed`: the instructions are the configuration's, so they repeat nobody's words. */
export function takeApart(call: FirstCall, claim: Claim, setting: Setting, isFixed: boolean): GivenPrompt | undefined {
  if (!call.making) return undefined;
  const { input, messages, people } = call.making;
  const system = call.system.map(({ content }) => content);
  const own: Own = { system: isFixed ? undefined : system, ...rewriting(messages, call.messages) };
  const hasOwn = own.system || own.messages;
  const results = input.history.flatMap((entry) => entry.results ?? []);
  return {
    recipe: {
      ...{ at: input.now, model: call.model, maxTokens: input.maxTokens, mergeStrategy: input.mergeStrategy },
      ...{ history: startOf(input.history), people, size: sizeOf(messages) },
      hasGap: input.hasGap || undefined,
      hasContext: input.current.some(({ role, id }) => role === "context" && id) || undefined,
      summaryUpTo: (input.summary && claim.conversation.summaryUpTo) || undefined,
      factIds: some(input.facts?.map(({ id }) => id) ?? []),
      resultsOf: some([...new Set(results.map(({ toolName }) => toolName))]),
      fileIds: some([...(input.files?.keys() ?? [])].map(idOf)),
      olderFileIds: some(olderFileIdsIn(input.current, claim)),
      notes: some(input.notes),
      own: hasOwn && { system: Boolean(own.system), messages: Boolean(own.messages) },
    },
    setup: JSON.stringify({ setting, system: isFixed ? system : undefined, tools: [...call.tools.values()] } as Setup),
    own: hasOwn && JSON.stringify(own),
  };
}

export interface Rebuilt {
  /** Missing, as the instructions may be, once it has expired. */
  setup: Setup | undefined;
  system: string[] | undefined;
  messages: ModelMessage[];
  /** What the person wrote while the run was under way. */
  joined: ModelMessage[];
  /** Something in it has been edited, deleted or pruned since. */
  hasChanged: boolean;
  /** The agent's code changed the messages, and not all of that is stored. */
  lacksRewriting: boolean;
}

/** The files that went to the model as they are, each with its message's id. */
export const givenFilesOf = ({ recipe, history, messages }: Ingredients): [Attachment, messageId: string][] =>
  [...from(history, recipe.history), ...messages].flatMap(({ id, attachments }) =>
    (attachments ?? []).flatMap((file): [Attachment, string][] =>
      recipe.fileIds?.includes(idOf(file)) ? [[file, id ?? ""]] : [],
    ),
  );

/** `files` holds content for those of `givenFilesOf`. */
export function putTogether(ingredients: Ingredients, files: GivenFiles): Rebuilt {
  const { recipe, summary, facts } = ingredients;
  const setup: Setup | undefined = JSON.parse(ingredients.setup ?? "null") ?? undefined;
  const own: Own = JSON.parse(ingredients.own ?? "{}");
  const system = own.system ?? setup?.system;
  const held = from(ingredients.history, recipe.history);
  const personOf = (userId: string) => recipe.people.find((person) => person.userId === userId);
  const asked = ingredients.messages
    .filter(({ role }) => role === "user")
    .map(({ author: { name, timeZone, ...author }, ...message }) => ({
      ...message,
      author: { ...author, ...personOf(author.userId) },
    }));
  const current = [
    ...olderFiles([{ attachments: ingredients.files.filter((file) => recipe.olderFileIds?.includes(idOf(file))) }]),
    ...ingredients.messages.filter(({ role }) => role === "context" && recipe.hasContext),
    ...asked.filter(({ correction }) => !correction),
  ];
  const input: PromptInput = {
    ...{ summary, facts, files, current, now: recipe.at, hasGap: recipe.hasGap, maxTokens: recipe.maxTokens },
    history: held.map((entry) =>
      withWayToRest({
        ...entry,
        results: entry.results?.filter(({ toolName }) => recipe.resultsOf?.includes(toolName)),
      }),
    ),
    system: (system ?? []).map((content) => ({ role: "system", content })),
    botName: setup?.setting.botName ?? "",
    mergeStrategy: recipe.mergeStrategy as PromptInput["mergeStrategy"],
    notes: recipe.notes ?? [],
    named: (author) => ({ ...personOf(author.userId), ...author }),
  };
  const built = buildPrompt(input).messages;
  const later = asked.filter(({ correction }) => correction === "passed");
  const [count, chars] = sizeOf(built);
  const rewritten = count === recipe.size[0] ? own.messages : undefined;
  return {
    ...{ setup, system },
    messages:
      rewritten?.map((each) =>
        typeof each === "number"
          ? (built[each] as ModelMessage)
          : ({ role: each.role === "tool" ? "user" : each.role, content: each.text } as ModelMessage),
      ) ?? built,
    joined: later.length
      ? buildPrompt({ ...input, summary: null, facts: [], history: [], hasGap: false, notes: [], current: later })
          .messages
      : [],
    hasChanged:
      chars !== recipe.size[1] ||
      [...held, ...ingredients.messages].some(({ editedAt }) => (editedAt ?? 0) > recipe.at),
    lacksRewriting: Boolean(recipe.own?.messages && (!rewritten || own.isCut)),
  };
}
