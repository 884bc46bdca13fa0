import type { Author } from "../contract/message.ts";
import type { Turn } from "./claim.ts";

const RETRY_FAILED_AFTER_MS = 300_000;

const keyOf = ({ channel, question }: Turn, userId: string) => `${channel.name}/${question.workspaceId}/${userId}`;

export const knownName = (turn: Turn, userId: string): string | undefined =>
  turn.bot.names.get(keyOf(turn, userId)) || undefined;

export const named = (turn: Turn, author: Author): Author => ({
  ...author,
  name: author.name ?? knownName(turn, author.userId),
});

/** Fills the cache of names. A failure costs only the name. */
export async function learnName(turn: Turn, { userId, name, isBot }: Author): Promise<void> {
  const { bot, channel, log } = turn;
  const key = keyOf(turn, userId);
  if (name || isBot || !channel.adapter.directory?.userName || bot.names.has(key)) return;
  // Set at once, so that turns running side by side make one request.
  bot.names.set(key, "", { ttl: RETRY_FAILED_AFTER_MS });
  try {
    bot.names.set(key, (await channel.adapter.directory?.userName(userId, turn.question.workspaceId)) ?? "");
  } catch (error) {
    log.warn("A person's name could not be looked up", { error });
  }
}
