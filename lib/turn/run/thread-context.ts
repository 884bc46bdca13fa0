import { isLasting } from "../../contract/errors.ts";
import type { Written } from "../../contract/message.ts";
import { hearsayFor } from "../../policy/bystanders.ts";
import { persist } from "../../reply/persist.ts";
import type { ContextMessage } from "../../store/records.ts";
import { clip } from "../../support/text.ts";
import { backoffMs, retrying, within } from "../../support/time.ts";
import { arrivalOf, handlerFor } from "../../inbox/arrival.ts";
import { learnName, named } from "../names.ts";
import type { Turn } from "../claim.ts";

const FETCH_WITHIN_MS = 5000;
const NAMES_WITHIN_MS = 1000;
const JUDGE_WITHIN_MS = 3000;
const MAX_MESSAGE_CHARS = 12_000;
/** A person needs about this long to read their own message and reply to it. */
const OVERTAKEN_AFTER_MS = 2000;
const CATCH_UP_WITHIN_MS = 3_600_000;

const note = (id: string, text: string): ContextMessage => ({
  ...{ id, text, position: "0", sentAt: 0 },
  ...{ author: { userId: "" }, attachments: [], quotes: [] },
});

/** Those that the access policy lets the model read. */
async function readable({ bot, channel, claim, question }: Turn, messages: Written[]): Promise<Written[]> {
  const { screened } = hearsayFor(bot, channel, question, JUDGE_WITHIN_MS);
  const unrefused = messages.filter(({ id }) => !claim.refusedIds?.includes(id));
  return (await Promise.all(unrefused.map(screened))).filter((message) => message !== undefined);
}

/** What was said in a thread before the mention that made the bot follow it. The turn goes on without if need be. */
export async function fetchEarlier(turn: Turn): Promise<ContextMessage[]> {
  const { bot, channel, claim, question, log } = turn;
  if (question.given?.earlier) return question.given.earlier;
  const { maxMessages } = bot.threadContext;
  const { earlier } = channel.adapter.history ?? {};
  // Where replies are not stored, each mention finds the thread as unknown as the first did.
  const isUnknown = question.opens || (question.kind === "mention" && bot.handlers.subscribed === false);
  if (!isUnknown || !question.inThread || question.isDM || !maxMessages || !earlier) return [];
  try {
    const fetching = retrying(
      () => earlier.call(channel.adapter.history, question, maxMessages),
      (error, failures) => (failures > 1 || isLasting(error) ? undefined : backoffMs(failures)),
    );
    const { messages, hasGap } = await within(FETCH_WITHIN_MS, "Reading the thread", fetching);
    const naming = Promise.all(messages.map(({ author }) => learnName(turn, author)));
    const remembered = new Set(claim.history.map(({ id }) => id));
    const fresh = messages.filter(({ id }) => !remembered.has(id));
    const [allowed] = await Promise.all([
      readable(turn, fresh),
      within(NAMES_WITHIN_MS, "Looking up names", naming).catch(() => {}),
    ]);
    const context = allowed.map((message) => ({
      ...message,
      text: clip(message.text, MAX_MESSAGE_CHARS),
      author: named(turn, message.author),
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

/** Stores replies that were ignored because they arrived before the mention that they follow. */
export async function catchUp({ bot, channel, claim, question, log, signal }: Turn): Promise<void> {
  // By Postgres's clock, which also counts the time that storing took.
  const lateMs = claim.turn.startedAt - question.sentAt;
  const mayBeOvertaken = question.maybeOvertaken || lateMs > OVERTAKEN_AFTER_MS;
  // What followed an old or edited message was not written to the bot.
  const isRecent = !question.isEdit && lateMs < CATCH_UP_WITHIN_MS;
  if (!question.opens || !mayBeOvertaken || question.isDM || !isRecent) return;
  async function storeReplies(): Promise<void> {
    for (const message of (await channel.adapter.history?.later?.(question)) ?? []) {
      if (handlerFor(bot, message) === false) continue;
      await bot.store.accept(await arrivalOf(bot, channel, { ...message, isEdit: undefined }), crypto.randomUUID());
    }
  }
  await persist(storeReplies, signal).catch((error: unknown) => {
    if (!signal.aborted) log.error("Replies to a late mention could not be fetched", { error });
  });
}
