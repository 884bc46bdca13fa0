import { handlerFor, type Settings } from "../config/settings.ts";
import { persist } from "../reply/persist.ts";
import type { ArrivalOf } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Turn } from "./claim.ts";

/** A person needs about this long to read their own message and reply to it. */
const OVERTAKEN_AFTER_MS = 2000;
const CATCH_UP_WITHIN_MS = 3_600_000;

export interface CatchUpParts {
  settings: Pick<Settings, "handlers">;
  store: Pick<Store, "accept">;
  arrivalOf: ArrivalOf;
}

/** Stores replies that were ignored because they arrived before the mention that they follow. */
export async function catchUp(
  { settings, store, arrivalOf }: CatchUpParts,
  turn: Turn,
  hasWaited = false,
): Promise<void> {
  const { platform, journal, question, log, signal } = turn;
  // By Postgres's clock, which also counts the time that storing took.
  const lateMs = question.storedAt - question.sentAt;
  const mayBeOvertaken = hasWaited || question.maybeOvertaken || lateMs > OVERTAKEN_AFTER_MS;
  // What followed an old message, or came before the edit that added the mention, was not written to the bot.
  if (!(question.opens || question.onlyCatchesUp) || !mayBeOvertaken || question.isDM || lateMs >= CATCH_UP_WITHIN_MS)
    return;
  if (journal.state.hasCaughtUp && !hasWaited) return;
  async function storeReplies(): Promise<void> {
    for (const message of (await platform.adapter.history?.later?.(question)) ?? []) {
      if (handlerFor(settings, message) === false || (question.isEdit && message.sentAt < question.sentAt)) continue;
      const arrival = await arrivalOf(platform, { ...message, isEdit: undefined });
      await store.accept({ ...arrival, isCurrent: true }, crypto.randomUUID());
    }
    journal.noteCaughtUp();
  }
  await persist(storeReplies, signal).catch((error: unknown) => {
    if (!signal.aborted) log.error("Replies to a late mention could not be fetched", { error });
  });
}
