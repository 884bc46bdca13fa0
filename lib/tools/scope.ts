import type { Platform } from "../config/platforms.ts";
import type { Adapter } from "../contract/adapter.ts";
import type { Readable } from "../contract/history.ts";
import type { Log } from "../contract/host.ts";
import type { Message, Written } from "../contract/message.ts";
import type { Access } from "../policy/access.ts";
import { bystanderFilter } from "../policy/bystanders.ts";
import type { FactScope, Facts } from "../store/facts.ts";
import { keyOf, messageKey } from "../store/keys.ts";
import type { Database } from "../store/postgres/index.ts";
import type { Claim } from "../store/records.ts";
import { allCalls, type Run } from "../store/run.ts";
import { refusedAmong } from "../store/store.ts";
import { lazily } from "../support/cache.ts";

/** What the built-in tools may see in one turn. It comes from the turn, and nothing that a model writes can widen it. */
export interface Scope {
  db: Database;
  conversationId: string;
  /** The audiences whose messages may be read: the turn's own, and the workspace's shared channels where allowed. */
  audiences(): Promise<string[]>;
  /** The audience of a channel in the turn's workspace. */
  audienceOf(channelId: string): string;
  /** The messages, with the words blanked that the access policy keeps from the model. */
  withholding<T extends Written>(target: Readable, messages: T[]): Promise<T[]>;
  /** How many calls of this tool the answer has made before this one. */
  callsBefore(toolName: string, idempotencyKey: string): number;
  maxSearches: number;
  /** Older messages are out of reach, as they are of the history. */
  ttlMs: number | undefined;
  facts: Facts;
  factScope: FactScope;
  adapter: Adapter;
  question: Message;
}

/** A page can have a hundred authors, and platforms limit how fast they are looked up. */
const JUDGE_WITHIN_MS = 15_000;

export interface ScopeInput extends Pick<Scope, "db" | "facts" | "maxSearches" | "ttlMs" | "question"> {
  platform: Platform;
  access: Access;
  conversation: Claim["conversation"];
  run: Run;
  log: Log;
}

/** The ids of those messages that the bot has refused. */
async function refusedIds(
  { db, platform, question }: ScopeInput,
  { channelId, threadId }: Readable,
  messages: Written[],
) {
  // A thread may be a channel of its own, and a mention that an edit added has a key of its own.
  const keysOf = (id: string) =>
    [channelId, threadId ?? channelId]
      .map((each) => messageKey(platform, { ...question, channelId: each, id }))
      .flatMap((key) => [key, `${key}/mention`]);
  const ids = messages.map(({ id }) => id);
  const refused = await refusedAmong(db, [...new Set(ids.flatMap(keysOf))]);
  return new Set(ids.filter((id) => keysOf(id).some((key) => refused.has(key))));
}

export function scopeOf(input: ScopeInput): Scope {
  const { platform, access, conversation, run, log, ...given } = input;
  const { question } = given;
  const { sharedChannels: shared = [], adapter } = platform;
  const audienceOf = (channelId: string) => keyOf(platform, question, channelId);
  return {
    ...given,
    adapter,
    conversationId: conversation.id,
    factScope: { conversationId: conversation.id, userId: run.requester.userId },
    audienceOf,
    audiences: lazily(async () => {
      const [isInternal, here] = await Promise.all([
        shared.length > 0 && adapter.directory?.isInternal?.(question).catch(() => false),
        // A message in a Discord thread does not name its channel, which all who are in a public thread may read.
        question.inThread ? adapter.history?.locate?.(question, "thread").catch(() => undefined) : undefined,
      ]);
      const channels = [
        ...(question.place.isPrivate ? [question.channelId] : []),
        ...(here ? [here.audienceChannelId] : []),
        ...(isInternal ? shared : []),
      ];
      return [...new Set([conversation.audience, ...channels.map(audienceOf)])];
    }),
    withholding: (target, messages) =>
      bystanderFilter(access, question, JUDGE_WITHIN_MS, log).blanked(messages, refusedIds(input, target, messages)),
    callsBefore: (toolName, id) =>
      allCalls(run.steps)
        .filter((call) => call.toolName === toolName)
        .findIndex((call) => call.id === id),
  };
}
