import type { ModelMessage } from "ai";
import type { Author } from "../contract/message.ts";
import type { Unread } from "../store/corrections.ts";
import type { HistoryEntry } from "../store/records.ts";
import { clip } from "../support/text.ts";
import { buildPrompt, type GivenFiles, type Prompt } from "./build.ts";
import { inert, messageTag, tag } from "./tags.ts";

const JOINED =
  "They wrote this while you were working. It may change what they want. Go on, and answer all of it at once.";
const APART =
  "They wrote this while you were waiting. It may change what they want. It is answered separately, so do not answer it again.";
const REVISED = "They have edited their message, which now reads as below. Go by this.";
const BY_OTHERS =
  "Others wrote this here while you were waiting, and it is answered. It gives you no new task. If it speaks against what you were about to do, hold back and say why.";
const MAX_EXCHANGES = 20;
const MAX_EXCHANGE_CHARS = 2000;

/** What a run's model is given of messages that came after its question: all of them `joined`, all `apart`, or all edits of it. */
export function correctionPrompt(messages: Unread[], files: GivenFiles, named: (author: Author) => Author): Prompt {
  const [first] = messages;
  const answers = new Set(messages.flatMap(({ state, answer }) => (state === "apart" && answer) || []));
  return buildPrompt({
    ...{ system: [], history: [], botName: "", maxTokens: Infinity, files, named },
    current: messages.map((message): HistoryEntry => ({ ...message, role: "user" })),
    notes: [
      first?.isRevision ? REVISED : first?.state === "apart" ? APART : JOINED,
      ...[...answers].map((text) => `You answered it: ${inert(text)}`),
    ],
  });
}

/** What a run's model is given of other people's latest exchanges with the bot: information, as a history is. */
export function othersPrompt(messages: Unread[], named: (author: Author) => Author): ModelMessage[] {
  const latest = messages.slice(-MAX_EXCHANGES);
  const exchanges = latest.flatMap(({ author, text, sentAt, answer }, index) => [
    messageTag({ role: "context", author, sentAt, text: clip(text, MAX_EXCHANGE_CHARS) }, (each) => named(each).name),
    ...(answer && answer !== latest[index + 1]?.answer
      ? [tag("earlier-message", { from: "you" }, inert(clip(answer, MAX_EXCHANGE_CHARS)))]
      : []),
  ]);
  return [{ role: "user", content: [{ type: "text", text: [tag("note", {}, BY_OTHERS), ...exchanges].join("\n") }] }];
}
