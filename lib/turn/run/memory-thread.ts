import type { Context } from "../../config/options.ts";
import { defaultResourceId } from "../../inbox/arrival.ts";
import { messageOf, threadOf } from "./thread.ts";
import type { Turn } from "../claim.ts";

function checked(resolver: string, id: unknown): string {
  if (typeof id === "string" && id && id.length <= 500) return id;
  throw new TypeError(`${resolver} must return a string of 1 to 500 characters.`);
}

/** Runs the configured resolvers for a new conversation, and stores what they picked. */
export async function resolveMemory(turn: Turn): Promise<Context["memory"]> {
  const { bot, channel, claim, question, log } = turn;
  const input = { platform: channel.name, thread: threadOf(turn, "resolver"), message: messageOf(turn) };
  const fallback = defaultResourceId(channel, question);
  const resourceId = bot.resolveResourceId
    ? checked("resolveResourceId", await bot.resolveResourceId({ ...input, defaultResourceId: fallback }))
    : fallback;
  const defaultThreadId = crypto.randomUUID();
  const threadId = bot.resolveThreadId
    ? checked("resolveThreadId", await bot.resolveThreadId({ ...input, resourceId, defaultThreadId }))
    : defaultThreadId;

  // In a DM the default counts too, so that a resolver can link one platform's account to another's.
  // A command can be used in a DM between two people, where the owner's facts must not show.
  const isCommand = Boolean(question.place.secret);
  const hasOwner = question.isDM ? Boolean(bot.resolveResourceId) && !isCommand : resourceId !== fallback;
  Object.assign(claim.conversation, { hasOwner, resourceId });

  const isFree = await bot.store.nameMemoryThread(claim, threadId, resourceId, hasOwner);
  if (!isFree) {
    log.warn("resolveThreadId returned an id that is taken, so a generated one is used", { threadId });
    await bot.store.nameMemoryThread(claim, defaultThreadId, resourceId, hasOwner);
  }
  const scope = { conversationId: claim.conversation.id, userId: question.author.userId };
  if (hasOwner) claim.facts = await bot.facts.list(scope);
  return { threadId: isFree ? threadId : defaultThreadId, resourceId };
}
