import type { Settings } from "../../config/settings.ts";
import { isLasting } from "../../contract/errors.ts";
import type { Written } from "../../contract/message.ts";
import { bystanderFilter, isBlank } from "../../policy/bystanders.ts";
import type { Policy } from "../../policy/index.ts";
import { withoutLeftOut } from "../../policy/left-out.ts";
import { REST_LEFT_OUT } from "../../prompt/file-notes.ts";
import type { Database } from "../../store/postgres/index.ts";
import type { ContextMessage } from "../../store/records.ts";
import { clip } from "../../support/text.ts";
import { backoffMs, retrying, within } from "../../support/time.ts";
import type { Turn } from "../claim.ts";

const FETCH_WITHIN_MS = 5000;
const NAMES_WITHIN_MS = 1000;
const JUDGE_WITHIN_MS = 3000;
/** For all the messages together. Each may have an equal share, and what the shorter ones leave of theirs. */
const MAX_CHARS = 120_000;
const MAX_MESSAGE_CHARS = 40_000;

function mostChars(messages: Written[]): number {
  let [room, left] = [MAX_CHARS, messages.length];
  for (const length of messages.map(({ text }) => text.length).sort((one, other) => one - other)) {
    if (length > room / left) break;
    room -= length;
    left--;
  }
  return Math.min(MAX_MESSAGE_CHARS, left ? Math.floor(room / left) : Infinity);
}

export interface EarlierParts {
  settings: Pick<Settings, "threadContext" | "handlers">;
  policy: Policy;
  running: { stores: { db: Database } };
}

const note = (id: string, text: string): ContextMessage => ({
  ...{ id, text, position: "0", sentAt: 0 },
  ...{ author: { userId: "" }, attachments: [], quotes: [] },
});

/** Those that the access policy lets the model read. */
async function readable(policy: Policy, { platform, question, log }: Turn, messages: Written[]): Promise<Written[]> {
  const { screened } = bystanderFilter(policy.access(platform), question, JUDGE_WITHIN_MS, log);
  const unrefused = messages.filter((message) => !isBlank(message));
  return (await Promise.all(unrefused.map(screened))).filter((message) => message !== undefined);
}

/** What was said in a thread before the mention that made the bot follow it. The turn goes on without if need be. */
export async function fetchEarlier({ settings, policy, running }: EarlierParts, turn: Turn): Promise<ContextMessage[]> {
  const { platform, claim, question, people, log } = turn;
  if (question.given?.earlier) return question.given.earlier;
  const { maxMessages } = settings.threadContext;
  const { earlier } = platform.adapter.history ?? {};
  // Where replies are not stored, each mention finds the thread as unknown as the first did.
  const isUnknown = question.opens || (question.kind === "mention" && settings.handlers.subscribed === false);
  if (!isUnknown || !question.inThread || question.isDM || !maxMessages || !earlier) return [];
  try {
    const fetching = retrying(
      () => earlier.call(platform.adapter.history, question, maxMessages),
      (error, failures) => (failures > 1 || isLasting(error) ? undefined : backoffMs(failures)),
    );
    const { messages, hasGap } = await within(FETCH_WITHIN_MS, "Reading the thread", fetching);
    const naming = Promise.all(messages.map(({ author }) => people.learn(author)));
    const remembered = new Set(claim.history.map(({ id }) => id));
    const unknown = messages.filter(({ id }) => !remembered.has(id));
    const channelIds = [question.channelId, claim.conversation.channelId];
    const fresh = claim.hasPast
      ? await withoutLeftOut(
          running.stores.db,
          platform,
          question,
          { channelIds, conversation: question.threadId },
          unknown,
        )
      : unknown;
    const [allowed] = await Promise.all([
      readable(policy, turn, fresh),
      within(NAMES_WITHIN_MS, "Looking up names", naming).catch(() => {}),
    ]);
    const most = mostChars(allowed);
    const context = allowed.map((message) => ({
      ...message,
      text: message.text.length > most ? clip(message.text, most) + REST_LEFT_OUT : message.text,
      author: people.named(message.author),
      gapAfter: hasGap && message.id === messages[0]?.id,
    }));
    if (allowed.length === fresh.length) return context;
    const text = "[Some earlier messages of this thread are withheld by the access rules. Say so if they matter.]";
    return [note("withheld", text), ...context];
  } catch (error) {
    log.warn("The thread's earlier messages could not be read", { error });
    return [note("unread", "[The earlier messages of this thread could not be read. Say so if they matter.]")];
  }
}
