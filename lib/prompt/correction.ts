import type { Author } from "../contract/message.ts";
import type { Unread } from "../store/corrections.ts";
import type { HistoryEntry } from "../store/records.ts";
import { buildPrompt, type GivenFiles, type Prompt } from "./build.ts";
import { inert } from "./tags.ts";

const JOINED =
  "They wrote this while you were working. It may change what they want. Go on, and answer all of it at once.";
const APART =
  "They wrote this while you were waiting. It may change what they want. It is answered separately, so do not answer it again.";

/** What a run's model is given of messages that came after its question: all of them `joined`, or all `apart`. */
export function correctionPrompt(messages: Unread[], files: GivenFiles, named: (author: Author) => Author): Prompt {
  const [first] = messages;
  const answers = new Set(messages.flatMap(({ state, answer }) => (state === "apart" && answer) || []));
  return buildPrompt({
    ...{ system: [], history: [], botName: "", maxTokens: Infinity, files, named },
    current: messages.map((message): HistoryEntry => ({ ...message, role: "user" })),
    notes: [
      first?.state === "apart" ? APART : JOINED,
      ...[...answers].map((text) => `You answered it: ${inert(text)}`),
    ],
  });
}
