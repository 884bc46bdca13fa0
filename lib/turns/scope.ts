import { allCalls, type Run } from "../agent/state.ts";
import type { Author } from "../contract/message.ts";
import { type Scope, scopeOf } from "../memory/scope.ts";
import { type FactScope, OWNERS_AUDIENCE } from "../store/facts.ts";
import { lazily } from "../support/lazily.ts";
import { audienceOf, defaultResourceId } from "./arrival.ts";
import { requesterMessage } from "./thread.ts";
import type { Turn } from "./turn.ts";
import { withholding } from "./withheld.ts";

/** Facts follow the speaker, unless a resolver named an owner. That owner's one-to-one conversations then share them. */
export function factScopeOf({ channel, claim, question }: Turn, author: Author): FactScope {
  const { audience, hasOwner, resourceId } = claim.conversation;
  if (!hasOwner || !resourceId) return { audience, owner: defaultResourceId(channel, { ...question, author }) };
  return { audience: question.isDM ? OWNERS_AUDIENCE : audience, owner: resourceId };
}

type TurnScope = Scope & { turn: Turn };

/** The turn behind a built-in tool's context. */
export const turnOf = (context: unknown): Turn => (scopeOf(context) as TurnScope).turn;

export function scopeFor(turn: Turn, run: Run): TurnScope {
  const { bot, channel, claim } = turn;
  const question = requesterMessage(turn);
  const inWorkspace = (channelId: string) => audienceOf(bot, channel, question, channelId);
  return {
    turn,
    db: bot.stores.db,
    bot: bot.id,
    conversationId: claim.conversation.id,
    audiences: lazily(async () => {
      const { sharedChannels: shared = [], adapter } = channel;
      const [isInternal, here] = await Promise.all([
        shared.length > 0 && adapter.directory?.isInternal?.(question).catch(() => false),
        // A message in a Discord thread does not name its channel, which all who are in a public thread may read.
        question.inThread ? adapter.history?.locate?.(question, "thread").catch(() => undefined) : undefined,
      ]);
      const channels = [...(here ? [here.audienceChannelId] : []), ...(isInternal ? shared : [])];
      return [...new Set([claim.conversation.audience, ...channels.map(inWorkspace)])];
    }),
    audienceOf: inWorkspace,
    withholding: (target, messages) => withholding(bot, channel, question, target, messages),
    callsBefore: (toolName, id) =>
      allCalls(run.steps)
        .filter((call) => call.toolName === toolName)
        .findIndex((call) => call.id === id),
    maxSearches: bot.options.memory?.maxSearches ?? 5,
    ttlMs: bot.historyLimits.ttlMs,
    facts: bot.facts,
    factScope: factScopeOf(turn, run.requester),
    adapter: channel.adapter,
    question,
    knowledge: bot.options.knowledge,
  };
}
