import { allCalls, type Run } from "../store/run.ts";
import { type Scope, scopeOf } from "../tools/scope.ts";
import { lazily } from "../support/lazily.ts";
import { audienceOf } from "../inbox/arrival.ts";
import { requesterMessage } from "./run/thread.ts";
import type { Turn } from "./claim.ts";
import { withholding } from "./withheld.ts";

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
    factScope: { conversationId: claim.conversation.id, userId: run.requester.userId },
    adapter: channel.adapter,
    question,
    knowledge: bot.options.knowledge,
  };
}
